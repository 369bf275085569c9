package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// How programs report what the sandbox does to them, in lower case.
const (
	mountErrors = "read-only file system|erofs|resource busy|ebusy|isn't writable|not writable"
	denials     = "permission denied|operation not permitted|eacces|eperm"
	absences    = "no such file|enoent|can only add regular files|cannot connect|connection refused"
	noNetwork   = "network is unreachable|enetunreach|could not resolve|couldn't resolve|failure in name resolution|" +
		"name or service not known|nodename nor servname|eai_again|enotfound|no such host|tcp: lookup|failed to lookup address|unknownhostexception"
	signing = "failed to sign|couldn't load public key|couldn't sign|signing failed|couldn't get agent socket"
)

const (
	// maxExplained is how much is searched, at each end of the output.
	maxExplained = 16 << 10
	// maxShown keeps an explanation within 300 characters.
	maxShown = 120
)

// Explain returns, for the output of a failed command, a short account of what the
// sandbox stopped and how to go on, or "" if it is not the likely cause.
func (s *Sandbox) Explain(output string) string {
	<-s.ready
	if s.jail == nil {
		return ""
	}
	return s.limits.explain(output, s.jail.Mounts)
}

func (l Limits) explain(output string, mounts bool) string {
	if len(output) > 2*maxExplained {
		output = output[:maxExplained] + "\n" + output[len(output)-maxExplained:]
	}
	if mentions(output, signing) {
		return "The sandbox hides signing keys and their agents, so nothing can be signed in it. Do not turn signing off unasked. " + l.wayOut("")
	}
	v := l.look()
	for line := range strings.Lines(output) {
		refused := mentions(line, mountErrors) || !mounts && mentions(line, denials)
		if !refused && !mentions(line, denials) && !mentions(line, absences) {
			continue
		}
		for _, path := range v.pathsIn(line) {
			if text := v.explainPath(path, refused); text != "" {
				return text
			}
		}
	}
	switch {
	case mentions(output, "read-only file system"):
		return "The sandbox blocked a write outside its writable folders. " + l.wayOut("allow a folder with --add-dir")
	case l.network:
	case mentions(output, noNetwork):
		return "The sandbox has no DNS and reaches other hosts only through the proxy in $HTTPS_PROXY, which this program did not use. Point it there. " +
			l.wayOut("set sandbox.network = true")
	}
	return ""
}

// wayOut says how to get past the sandbox. remedy, if set, is what the user can do
// short of letting the command out.
func (l Limits) wayOut(remedy string) string {
	switch {
	case l.escalation && remedy == "":
		return "If the task needs it, rerun with escalate."
	case l.escalation:
		return "Rerun with escalate, or the user can " + remedy + "."
	case remedy == "":
		return "If the task needs it, leave that step to the user and say so."
	}
	return "If the task needs it, tell the user, who can " + remedy + "."
}

// mentions reports whether a word of text starts with one of the phrases. Inside a
// word it would find ENOTFOUND in ModuleNotFoundError.
func mentions(text, phrases string) bool {
	text = strings.ToLower(text)
	for phrase := range strings.SplitSeq(phrases, "|") {
		before, after, found := strings.Cut(text, phrase)
		for ; found; before, after, found = strings.Cut(after, phrase) {
			if previous, _ := utf8.DecodeLastRuneInString(before); !unicode.IsLetter(previous) {
				return true
			}
		}
	}
	return false
}

// pathsIn resolves what looks like a path in a line of errors, starting with what is
// quoted. It skips the opening word, which tends to be the program that speaks.
func (v *view) pathsIn(line string) (paths []string) {
	const quotes = "'\"`‘’"
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(quotes, r) })
	words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, ":") || word[0] == ' ' })
	bare := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(quotes+":,()", r) })
	for i, word := range slices.Concat(words, bare[min(1, len(bare)):]) {
		if rest, ok := strings.CutPrefix(word, "~/"); ok {
			word = v.limits.env.path("$HOME/" + rest)
		}
		if i < len(words) || strings.ContainsAny(word, "/.") {
			paths = append(paths, v.ResolveFrom(v.limits.workspace, strings.TrimSpace(word)))
		}
	}
	return paths
}

// explainPath says what the sandbox has against a path, if anything. refused says
// that the error is the one that a blocked write gives.
func (v *view) explainPath(path string, refused bool) string {
	shown := v.limits.show(path)
	info, err := os.Lstat(path)
	switch {
	case v.limits.Hidden(path) && (err == nil || refused):
		return "The sandbox hides " + shown + ". " + v.limits.wayOut("")
	case err == nil && info.Mode().Type() == fs.ModeSocket:
		return "The sandbox cannot reach sockets opened outside it, such as " + shown + ". " + v.limits.wayOut("")
	case !refused:
		return ""
	case deepest(v.protected, path) > 0 || slices.Contains(v.gitDirs, path):
		return "The sandbox protects " + shown + " from changes. " + v.limits.wayOut("")
	case v.access(path).Writable():
		return ""
	case deepest(v.limits.projects, path) > 0:
		return "The sandbox is read-only here, and blocked a write to " + shown + ". " + v.limits.wayOut("")
	}
	return "The sandbox blocked a write to " + shown + ". " + v.limits.wayOut("allow its folder with --add-dir")
}

// show spells a path for a note: short, printable, and relative in the workspace.
func (l Limits) show(path string) string {
	if rel, err := filepath.Rel(l.workspace, path); err == nil && rel != "." && fspath.Within(path, l.workspace) {
		path = rel
	}
	runes := slices.DeleteFunc([]rune(path), unicode.IsControl)
	if len(runes) > maxShown {
		return "…" + string(runes[len(runes)-maxShown:])
	}
	return string(runes)
}
