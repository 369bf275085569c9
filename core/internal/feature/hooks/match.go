package hooks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
)

// A firing is one run of a hook.
type firing struct {
	config.Hook
	in input
}

// matching returns the runs that are due for a value.
func (k kind) matching(value string, in input) (due []firing) {
	for _, group := range k.groups {
		for _, in := range k.inputs(group, value, in) {
			for _, hook := range group.Hooks {
				due = append(due, firing{hook, in})
			}
		}
	}
	return due
}

// inputs returns what each of a group's hooks is told, once for each run. A
// group that fits only Claude Code's name for the value, or that was written
// for that program, is told in its terms.
func (k kind) inputs(group config.HookGroup, value string, in input) []input {
	// A matcher that a reload has broken fits everything, so that a slip does not turn a guard off.
	fits := func(name string) bool {
		ok, err := k.matches(group.Matcher, name)
		return ok || err != nil
	}
	forClaude := group.Format == config.ClaudeFormat
	if forClaude && in.failed && in.Error == "" { // there, only PostToolUseFailure follows a failure
		return nil
	}
	if !forClaude && in.Source == compactSource {
		return nil
	}
	names := in.claudeNames()
	i := slices.IndexFunc(names, fits)
	switch {
	case i >= 0 && (forClaude || !fits(value)):
		return in.forClaude(names[i])
	case fits(value):
		return []input{in}
	}
	return nil
}

// matches takes plain names with | or a comma between them for an exact list,
// and any other matcher for an expression that may fit a part of the name.
func (k kind) matches(matcher, value string) (bool, error) {
	switch {
	case matcher == "" || matcher == "*":
		return true, nil
	case k.prose:
		// Compiled alone first, since the brackets around it could pair with its own.
		if _, err := regexp.Compile(matcher); err != nil {
			return false, err
		}
		return regexp.MatchString(`^(?s:`+matcher+`)$`, value)
	case strings.ContainsFunc(matcher, isOperator):
		return regexp.MatchString(matcher, value)
	}
	names := strings.FieldsFunc(matcher, func(r rune) bool { return r == '|' || r == ',' })
	return slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(name) == value }), nil
}

// isOperator reports whether r has no place in a list of names.
func isOperator(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_- ,|", r)
}
