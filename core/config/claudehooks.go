package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/vtcode-go/vtcode/core/internal/text/claude"
)

// claudeHookSeconds is how long a hook may take in Claude Code unless it says otherwise.
const claudeHookSeconds = 600

// claudeEvents gives the key in hooks.lifecycle for each event that vtcode has.
var claudeEvents = map[string]string{
	"SessionStart": "session_start", "SessionEnd": "session_end", "UserPromptSubmit": "user_prompt_submit",
	"PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use", "PostToolUseFailure": "post_tool_use_failure",
	"PreCompact": "pre_compact", "Stop": "stop",
}

type claudeHookGroup struct {
	Matcher string
	Hooks   []json.RawMessage
}

type claudeHook struct {
	Type, Command, If string
	// Args, if not nil, make Command a program and not a script.
	Args    []string
	Timeout float64
	Async   bool
	// These change nothing in what a hook of a settings file does.
	StatusMessage string
	Once          bool
}

// addHooks takes hooks in Claude Code's form, which Codex shares.
func (r *foreignReader) addHooks(events map[string][]claudeHookGroup) {
	for _, event := range slices.Sorted(maps.Keys(events)) {
		for _, group := range events[event] {
			if _, ok := claudeEvents[event]; !ok {
				r.unread = append(r.unread, "hooks."+event)
				continue
			}
			r.addHookGroup(event, group)
		}
	}
}

func (r *foreignReader) addHookGroup(event string, group claudeHookGroup) {
	matcher := group.Matcher
	if event == "UserPromptSubmit" || event == "Stop" { // which Claude Code does not match
		matcher = ""
	}
	if _, err := regexp.Compile(matcher); err != nil && matcher != "*" {
		r.warn(r.path, fmt.Sprintf("the %s matcher %s is not an RE2 expression, so its hooks run every time", event, shorten(quote(matcher))))
		matcher = ""
	}
	if strings.Contains(event, "ToolUse") && onlyMissingTools(matcher) {
		r.unread = append(r.unread, "the "+event+" hooks for "+matcher)
	}
	if len(group.Hooks) == 0 {
		r.unread = append(r.unread, "a "+event+` entry with no "hooks"`)
	}
	for _, raw := range group.Hooks {
		hook, err := r.hook(event, raw)
		if err != nil {
			r.warn(r.path, fmt.Sprintf("a %s hook does not run: %v", event, err))
			continue
		}
		r.loosen(HookGroup{Matcher: matcher, Format: ClaudeFormat, Hooks: []Hook{hook}}, "hooks", "lifecycle", claudeEvents[event])
	}
}

// onlyMissingTools reports whether a matcher lists only tools of Claude Code's whose
// job none of vtcode's does, so that its hooks never run.
func onlyMissingTools(matcher string) bool {
	names := strings.FieldsFunc(matcher, func(r rune) bool { return strings.ContainsRune("|, ", r) })
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		isTheirs := unicode.IsUpper(rune(name[0])) && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
		return !isTheirs || claude.OwnTools(name) != nil
	})
}

func (r *foreignReader) hook(event string, raw json.RawMessage) (Hook, error) {
	var h claudeHook
	unread, err := decodeJSON(raw, &h)
	switch {
	case err != nil:
		return Hook{}, errors.New(jsonProblem(err))
	case h.Type != "command" && h.Type != "":
		return Hook{}, fmt.Errorf("its type is %s, and vtcode runs only commands", shorten(quote(h.Type)))
	case strings.TrimSpace(h.Command) == "":
		return Hook{}, errors.New("it has no command")
	}
	for _, key := range unread {
		r.unread = append(r.unread, "hooks."+event+"."+key)
	}
	seconds := math.Ceil(cmp.Or(max(h.Timeout, 0), claudeHookSeconds))
	hook := Hook{Command: h.Command, TimeoutSeconds: int(min(seconds, 86400)), Background: h.Async}
	if h.Args != nil {
		hook.Command = commandLine(append([]string{h.Command}, h.Args...))
	}
	if h.If != "" {
		own, err := r.translate(claude.ParseRule(h.If), claude.Allow)
		if err != nil {
			return Hook{}, fmt.Errorf("its condition %s cannot be checked: %s", shorten(quote(h.If)), escape(err.Error()))
		}
		hook.If = own[0]
	}
	return hook, nil
}

// commandLine quotes a program and its arguments for sh. The one variable that
// Claude Code fills in there is left for the shell to fill in.
func commandLine(words []string) string {
	quoted := make([]string, len(words))
	escapes := strings.NewReplacer("${CLAUDE_PROJECT_DIR}", "${CLAUDE_PROJECT_DIR}", `\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
	for i, word := range words {
		quoted[i] = `"` + escapes.Replace(word) + `"`
	}
	return strings.Join(quoted, " ")
}
