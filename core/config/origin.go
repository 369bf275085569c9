package config

import "slices"

// loadOrigin adds the restrictions of the workspace that a worktree was made from.
// They are often in uncommitted or ignored files, which the worktree does not have.
func (l *Loaded) loadOrigin(s Sources) error {
	if s.Origin == "" {
		return nil
	}
	s.Workspace, s.Origin = s.Origin, ""
	origin, err := Load(s)
	if err != nil {
		return err
	}
	l.addRulesOf(origin, "deny", l.Settings.Permissions.Deny)
	l.addRulesOf(origin, "ask", l.Settings.Permissions.Ask)
	l.addLimitsOf(origin, layer{name: "workspace", file: s.workspaceFile()})
	return nil
}

// addRulesOf adds the rules that origin has in one list, except those in known.
func (l *Loaded) addRulesOf(origin Loaded, list string, known []string) {
	path := []string{"permissions", list}
	for _, added := range origin.added {
		if !slices.Equal(added.path, path) {
			continue
		}
		for _, rule := range added.value.Seq2() {
			if !slices.Contains(known, rule.String()) {
				l.merge(added.from, []setting{listOf(rule.String(), path)})
			}
		}
	}
}

// addLimitsOf takes each limit that one of origin's layers sets, if it is stricter.
func (l *Loaded) addLimitsOf(origin Loaded, from layer) {
	for _, set := range schema().leaves(nil, origin.root()) {
		isLimit := set.key.Workspace == Tighten || set.key.Workspace == Lower
		if isLimit && slices.Contains(origin.origins[formatPath(set.path)], from) && !l.loosens(set) {
			l.merge(from, []setting{set})
		}
	}
}
