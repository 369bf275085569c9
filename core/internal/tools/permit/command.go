package permit

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/tool"
)

// interrupt is what Ctrl-C types.
const interrupt = "\x03"

// A run is a command with the files that it names, as absolute paths both as
// typed and with links resolved.
type run struct {
	shell.Command
	dir           string
	about         subject
	paths, writes []string
}

func (j *judgement) analyze(e event.Effect, about subject) run {
	r := run{Command: j.Dialect.Analyze(e.Command, ""), dir: e.Dir, about: about}
	r.writes = j.locate(e.Dir, r.Writes)
	// Resolving costs system calls, which the usual command in a sandbox is spared.
	if j.Sandbox != Enforced || j.deny.restrictReads() || j.ask.restrictReads() {
		r.paths = j.locate(e.Dir, append(r.Paths, "."))
	}
	return r
}

func (s *settings) locate(dir string, names []string) (paths []string) {
	base := tool.Workspace(s.Workspace.Abs(dir))
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			continue
		}
		seen[name] = true
		if name == "~" || strings.HasPrefix(name, "~/") {
			name = s.Home + name[1:]
		}
		paths = append(paths, base.Abs(name), base.Resolve(name))
	}
	return slices.Compact(paths)
}

// command judges a command that a call starts.
func (j *judgement) command(e event.Effect) {
	r := j.analyze(e, subjectOf(j.tool, e))
	j.restrictRun(r)
	if r.Unparsed && (j.deny.restrictCommands() || j.ask.restrictCommands()) {
		j.insist(r.about, "this command cannot be parsed, so the permission rules cannot be checked")
	}
	if j.Sandbox == Unenforced {
		// No allow rule applies, as it was written for a sandbox that is not there.
		j.insist(r.about, "this system cannot enforce the sandbox, so the command would run unconfined")
	}
	doubt := j.doubt()
	if j.Sandbox != Enforced && (doubt != "" || e.Class == event.Inspection) {
		j.guardCredentials(r)
	}
	gitDoubt := j.gitDoubt(r)
	if e.Class == event.Inspection && doubt != "" {
		doubt = gitDoubt
	}
	if doubt == "" || j.allow.forCall(j.tool, e) != nil {
		return
	}
	if allowed, grants := j.allowsRun(r, gitDoubt != ""); !allowed {
		j.suggest(r.about, doubt, grants)
	}
}

// input judges typing into a running command as that command, and what is
// typed by the rules that restrict commands, since a shell may be reading it.
func (j *judgement) input(e event.Effect) {
	if e.Input == interrupt {
		return
	}
	fed, known := j.memory.sessions[e.Session]
	typed := event.Effect{Command: strings.ReplaceAll(e.Input, "\r", "\n"), Dir: fed.Dir}
	j.restrictRun(j.analyze(typed, subjectOf(j.tool, e)))
	switch {
	case fed.Escalate != "":
		j.insist(subjectOf(j.tool, fed), "this types into a command that runs outside the sandbox")
	case known:
		j.command(fed)
	case j.doubt() != "" || j.Sandbox == Unenforced:
		j.insist(subjectOf(j.tool, e), "this types into an unknown command")
	}
}

// restrictRun applies the deny and ask rules to every command and file in a run.
func (j *judgement) restrictRun(r run) {
	for _, part := range r.Parts {
		for _, words := range slices.Concat(part.Forms, part.Behind) {
			j.restrict(r.about, "this command", func(list rules) *rule { return list.forWords(running, words) })
		}
	}
	for _, path := range r.paths {
		j.restrictPath(r.about, reading, path)
	}
	for _, path := range r.writes {
		j.restrictPath(r.about, editing, path)
		j.restrict(r.about, "changing "+j.show(path), func(list rules) *rule {
			if !j.Workspace.Contains(path) {
				return nil
			}
			return list.forFamily(editing)
		})
		if reason := j.protection(path); reason != "" {
			j.insist(r.about, reason)
		}
	}
}

// doubt says why a command that is not an inspection needs approval, or returns "".
func (s *settings) doubt() string {
	switch {
	case s.Sandbox == Off && s.wary():
		return untrusted + " and the sandbox is off"
	case s.wary():
		return untrusted
	case s.Sandbox == Off && !s.Auto && !s.Unattended:
		return "the sandbox is off"
	}
	return ""
}

// gitDoubt says why even Git's inspections need approval, or returns "". A
// repository's config can name programs for git status and git diff to run.
func (s *settings) gitDoubt(r run) string {
	outside := func(dir string) bool { return !s.Workspace.Contains(dir) }
	doubtful := func(part shell.Part) bool {
		// The first folder counts too, as a cd may fail.
		return isGit(part) && (!s.Trusted || part.Dir == "" || slices.ContainsFunc(s.locate(r.dir, []string{".", part.Dir}), outside))
	}
	if s.Sandbox != Off || !slices.ContainsFunc(r.Parts, doubtful) {
		return ""
	}
	return "the sandbox is off, and Git can run programs that an untrusted repository names"
}

func isGit(part shell.Part) bool { return part.Program() == "git" }

// guardCredentials stands in for the sandbox, which would hide credentials: it
// asks about a run that names some, or that may sweep them up from the home folder.
func (j *judgement) guardCredentials(r run) {
	searches := slices.ContainsFunc(r.Parts, func(part shell.Part) bool {
		return slices.Contains([]string{"grep", "egrep", "fgrep", "rg"}, part.Program())
	})
	for _, path := range r.paths {
		glob := strings.ContainsAny(path, "*?[{") && tool.Workspace(j.Home).Contains(path)
		sweeps := glob || searches && tool.Workspace(path).Contains(j.Home)
		if j.Hidden(path) || sweeps && j.Home != "" && !j.Workspace.Contains(path) {
			j.insist(r.about, j.show(path)+" may hold credentials, and no sandbox hides them")
		}
	}
}

// allowsRun reports whether the allow rules and the session's grants cover all
// of a run. If not, it returns the rules that would, where there are safe ones.
func (j *judgement) allowsRun(r run, doubtGit bool) (allowed bool, grants []string) {
	if r.Opaque || slices.ContainsFunc(r.writes, func(path string) bool { return !j.allowsEdit(path) }) {
		return false, nil
	}
	for _, part := range r.Parts {
		switch {
		case slices.ContainsFunc(part.Forms, func(words []string) bool { return j.allowsWords(running, words) }):
			allowed = true
		case part.Harmless && (!doubtGit || !isGit(part)):
		case part.Prefix == nil:
			return false, nil
		default:
			if grant := commandTool + "(" + strings.Join(part.Prefix, " ") + " *)"; !slices.Contains(grants, grant) {
				grants = append(grants, grant)
			}
		}
	}
	return allowed && grants == nil, grants
}

func (j *judgement) allowsWords(f family, words []string) bool {
	return j.allow.forWords(f, words) != nil || j.memory.granted.forWords(f, words) != nil
}
