package sandbox

import (
	"path"
	"slices"
	"strings"
)

// harmlessSettings name no program, no file to load and no other place to write.
// A * stands for any key of a section that holds nothing else.
const harmlessSettings = `core.repositoryformatversion core.filemode core.logallrefupdates core.ignorecase core.precomposeunicode
core.symlinks core.autocrlf core.eol core.safecrlf core.quotepath core.longpaths core.whitespace core.abbrev core.commentchar
core.sparsecheckout core.sparsecheckoutcone core.untrackedcache core.commitgraph index.sparse index.version
extensions.objectformat extensions.refstorage extensions.relativeworktrees extensions.worktreeconfig extensions.partialclone
user.name user.email author.name author.email committer.name committer.email commit.gpgsign commit.verbose tag.gpgsign tag.sort
remote.url remote.pushurl remote.fetch remote.tagopt remote.prune remote.promisor remote.partialclonefilter remote.pushdefault remote.gh-resolved
branch.remote branch.pushremote branch.merge branch.rebase branch.description branch.sort branch.autosetupmerge branch.autosetuprebase
branch.vscode-merge-base branch.gh-merge-base submodule.url submodule.active submodule.branch submodule.recurse
init.defaultbranch pull.rebase pull.ff push.default push.autosetupremote push.followtags fetch.prune fetch.prunetags
merge.ff merge.conflictstyle rebase.autostash rebase.autosquash rebase.updaterefs rerere.enabled rerere.autoupdate
diff.algorithm diff.renames diff.colormoved status.showuntrackedfiles log.date gc.auto maintenance.auto
lfs.repositoryformatversion lfs.access lfs.locksverify advice.* color.*`

// placingSettings say where the checkout is. A new repository needs them, but to
// change them would have the user's Git write somewhere else.
const placingSettings = "core.bare core.worktree"

// A setting is one line of a Git config file.
type setting struct {
	line string
	// header is the one that it stands under, as written.
	header string
	// name is "section.key" in lower case, with no subsection. It is "" for a
	// blank line, a comment or a header, and "?" for a line that Git might read
	// otherwise than we do.
	name  string
	value string
}

func readSettings(path string) []setting { return parseSettings(readSmall(path)) }

// parseSettings understands the lines that git config writes. Everything under a
// header that it does not understand is doubtful too.
func parseSettings(text string) (settings []setting) {
	header, section, continued := "", "", false
	for line := range strings.Lines(text) {
		s := setting{line: line, header: header}
		line = strings.Trim(line, " \t\r\n\ufeff")
		switch {
		case continued:
			s.name = "?"
			if strings.HasPrefix(line, "[") {
				section = ""
			}
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[':
			header, section = line, sectionOf(line)
			if section == "" {
				s.name = "?"
			}
		case section == "" || strings.HasSuffix(line, `\`):
			s.name = "?"
		default:
			key, value, _ := strings.Cut(line, "=")
			s.name = section + "." + strings.ToLower(strings.TrimSpace(key))
			s.value = strings.Trim(strings.TrimSpace(value), `"`)
		}
		continued = s.name == "?" && strings.HasSuffix(line, `\`)
		settings = append(settings, s)
	}
	return settings
}

// sectionOf returns the section of a header that is alone on its line, or "".
func sectionOf(header string) string {
	inside, rest, closed := strings.Cut(header[1:], "]")
	if !closed || rest != "" {
		return ""
	}
	section, _, _ := strings.Cut(inside, " ")
	return strings.ToLower(section)
}

func (s setting) harmless() bool {
	// An address of the form HELPER::REST names a program.
	helper, _, found := strings.Cut(strings.ReplaceAll(s.value, `"`, ""), "::")
	if (strings.HasSuffix(s.name, "url") || strings.HasSuffix(s.name, "remote")) && found && !strings.Contains(helper, "[") {
		return false
	}
	return s.name == "" || slices.ContainsFunc(strings.Fields(harmlessSettings), func(pattern string) bool {
		matched, _ := path.Match(pattern, s.name)
		return matched
	})
}

func (s setting) places() bool { return slices.Contains(strings.Fields(placingSettings), s.name) }

// keep returns a config file with only its harmless lines, and those that also passes.
func keep(text string, also func(setting) bool) string {
	var kept strings.Builder
	for _, s := range parseSettings(text) {
		if s.harmless() || also(s) {
			kept.WriteString(s.line)
		}
	}
	return kept.String()
}

// risks returns the lines of a config file that are not known to be harmless.
func risks(text string) []setting {
	settings := slices.DeleteFunc(parseSettings(text), setting.harmless)
	for i := range settings {
		settings[i].line = strings.TrimSuffix(settings[i].line, "\n") // which Git adds to a last line
	}
	return settings
}

// riskyChange names a setting that is not harmless and differs between two config
// files, or returns "".
func riskyChange(before, after string) string {
	old, changed := risks(before), risks(after)
	for len(old) > 0 && len(changed) > 0 && old[0] == changed[0] {
		old, changed = old[1:], changed[1:]
	}
	differing := slices.Concat(changed, old)
	if len(differing) == 0 {
		return ""
	}
	// What is in both has only moved, because of what was added or removed.
	i := slices.IndexFunc(differing, func(s setting) bool { return !slices.Contains(old, s) || !slices.Contains(changed, s) })
	if s := differing[max(i, 0)]; s.name != "?" {
		return s.name
	}
	return "a line that it cannot read"
}

// keepHarmlessChanges returns after without its risky changes, or before if they
// cannot be told from the others.
func keepHarmlessChanges(before, after string) string {
	old := risks(before)
	kept := keep(after, func(s setting) bool {
		s.line = strings.TrimSuffix(s.line, "\n")
		return slices.Contains(old, s)
	})
	if riskyChange(before, kept) != "" {
		return before
	}
	return kept
}
