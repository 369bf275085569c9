package permit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
)

// A family is the sort of effect that a rule is about, whichever tool has it.
type family int

const (
	other family = iota
	running
	typing
	reading
	editing
	fetching
	leaving
)

const (
	commandTool = "exec_command"
	fetchTool   = "web_fetch"
	// leaveRule is no tool, but the argument with which a command asks to leave the sandbox.
	leaveRule = "escalate"
)

func familyOf(tool string) family {
	switch tool {
	case commandTool:
		return running
	case "read_file":
		return reading
	case "apply_patch", "edit_file", "write_file":
		return editing
	case fetchTool:
		return fetching
	case leaveRule:
		return leaving
	}
	return other
}

// wordBreak joins words for matching. No word holds it, so an argument with a
// space in it cannot pass for two.
const wordBreak = "\x00"

// A rule is TOOL or TOOL(PATTERN).
type rule struct {
	text   string
	tool   string
	family family
	// At most one of these is set.
	command string
	host    string
	path    *fspath.Pattern
}

// CheckRule returns an error that names the rule if it is malformed.
func CheckRule(rule string) error {
	_, err := parseRule(rule, Config{Workspace: "/", Home: "/"})
	return err
}

func parseRules(texts []string, c Config) (rules, error) {
	list := make(rules, len(texts))
	for i, text := range texts {
		var err error
		if list[i], err = parseRule(text, c); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func parseRule(text string, c Config) (r rule, err error) {
	r.text = strings.TrimSpace(text)
	tool, pattern, open := strings.Cut(r.text, "(")
	pattern, closed := strings.CutSuffix(pattern, ")")
	pattern = strings.TrimSpace(pattern)
	r.tool, r.family = tool, familyOf(tool)
	switch {
	case !isToolName(tool) || open != closed:
		err = errors.New("write TOOL or TOOL(PATTERN), such as exec_command(git commit *)")
	case r.family == leaving && pattern == "":
		err = errors.New("name the commands, as in escalate(git push *)")
	case !open:
	case pattern == "":
		err = errors.New("give a pattern, or leave out the brackets to match every call")
	case r.family == other:
		err = errors.New("only exec_command, escalate, read_file, apply_patch, edit_file, write_file and web_fetch take a pattern")
	case r.family == fetching:
		r.host, err = parseHost(pattern)
	case r.family == running || r.family == leaving:
		words, ok := shell.Words(pattern)
		r.command = strings.Join(words, wordBreak)
		if !ok || r.command == "" {
			err = errors.New("the pattern must be one simple command; give each part of a compound its own rule")
		}
	default:
		r.path, err = parsePath(pattern, c)
	}
	if err != nil {
		return rule{}, fmt.Errorf("bad rule %q: %w", text, err)
	}
	return r, nil
}

func isToolName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("_-.*", c)
	})
}

func (r rule) bare() bool { return r.command == "" && r.host == "" && r.path == nil }

// rules is a list whose methods return the first rule that matches, or nil.
type rules []rule

func (list rules) find(matches func(rule) bool) *rule {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return &list[i]
	}
	return nil
}

// forCall finds a rule without a pattern that covers a whole call.
func (list rules) forCall(tool string, e event.Effect) *rule {
	return list.find(func(r rule) bool {
		return r.bare() && (wildcard(r.tool, tool) ||
			r.family == running && (e.Command != "" || e.Input != "") ||
			r.family == editing && len(e.Writes) > 0 && e.Command == "")
	})
}

// forFamily finds a rule without a pattern that covers a whole family.
func (list rules) forFamily(f family) *rule {
	return list.find(func(r rule) bool { return r.bare() && (r.family == f || r.tool == "*") })
}

func (list rules) forPath(f family, path string) *rule {
	return list.find(func(r rule) bool { return r.family == f && r.path != nil && r.path.Covers(path) })
}

// forWords finds a rule for a simple command. A final " *" also matches no
// arguments, and a final ":*" means that too, as it does for other agents.
func (list rules) forWords(f family, words []string) *rule {
	if len(list) == 0 {
		return nil
	}
	command := strings.Join(words, wordBreak)
	return list.find(func(r rule) bool {
		if r.family != f || r.command == "" {
			return false
		}
		prefix, open := strings.CutSuffix(r.command, wordBreak+"*")
		if !open {
			prefix, open = strings.CutSuffix(r.command, ":*")
		}
		return wildcard(r.command, command) || open && (wildcard(prefix, command) || wildcard(prefix+wordBreak+"*", command))
	})
}

func (list rules) restrictReads() bool {
	return list.find(func(r rule) bool { return r.family == reading && !r.bare() }) != nil
}

func (list rules) restrictCommands() bool {
	return list.find(func(r rule) bool { return r.command != "" || r.path != nil }) != nil
}

// wildcard matches text against a pattern in which * stands for any text at
// all. Unlike in path.Match, slashes, brackets and backslashes are ordinary.
func wildcard(pattern, text string) bool {
	start, pattern, starred := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, start)
	if !starred {
		return ok && text == ""
	}
	for ok {
		var piece string
		piece, pattern, starred = strings.Cut(pattern, "*")
		if !starred {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}
