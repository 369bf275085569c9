package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/skills"
)

// A kind is one of the events at which hooks run.
type kind struct {
	// key is its name in the settings, and name that which a hook is told.
	key, name string
	groups    []config.HookGroup
	// guards says that a hook which times out refuses, speaks that plain output
	// is for the model, and watches that there is nothing to refuse.
	guards, speaks, watches bool
}

const (
	sessionStart = iota
	sessionEnd
	promptSubmit
	preToolUse
	postToolUse
	preCompact
	stop
)

func kinds(l config.Lifecycle) []kind {
	return []kind{
		sessionStart: {key: "session_start", name: "SessionStart", groups: l.SessionStart, speaks: true, watches: true},
		sessionEnd:   {key: "session_end", name: "SessionEnd", groups: l.SessionEnd, watches: true},
		promptSubmit: {key: "user_prompt_submit", name: "UserPromptSubmit", groups: l.UserPromptSubmit, guards: true, speaks: true},
		preToolUse:   {key: "pre_tool_use", name: "PreToolUse", groups: l.PreToolUse, guards: true},
		postToolUse:  {key: "post_tool_use", name: "PostToolUse", groups: l.PostToolUse},
		preCompact:   {key: "pre_compact", name: "PreCompact", groups: l.PreCompact, watches: true},
		stop:         {key: "stop", name: "Stop", groups: l.Stop},
	}
}

// input is what a hook reads on stdin.
type input struct {
	SessionID  string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Event      string `json:"hook_event_name"`

	Prompt       *string         `json:"prompt,omitempty"`
	ToolName     string          `json:"tool_name,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	ToolInput    json.RawMessage `json:"tool_input,omitempty"`
	ToolResponse *response       `json:"tool_response,omitempty"`
	Trigger      string          `json:"trigger,omitempty"`
	Source       string          `json:"source,omitempty"`
	Reason       string          `json:"reason,omitempty"`
	StopActive   *bool           `json:"stop_hook_active,omitempty"`
	LastMessage  string          `json:"last_assistant_message,omitempty"`

	effect event.Effect
}

// response is the result of a call, as a hook is told it.
type response struct {
	Status       string   `json:"status"`
	Output       string   `json:"output"`
	ExitCode     *int     `json:"exit_code,omitempty"`
	ChangedFiles []string `json:"changed_files,omitempty"`
}

// Check returns an error that names the first hook which could never run.
func Check(l config.Lifecycle) error {
	for _, k := range kinds(l) {
		for _, group := range k.groups {
			if _, err := matches(group.Matcher, ""); err != nil {
				return fmt.Errorf("hooks.lifecycle.%s: mend the matcher %q: %w", k.key, group.Matcher, err)
			}
			incomplete := len(group.Hooks) == 0
			for _, hook := range group.Hooks {
				incomplete = incomplete || strings.TrimSpace(hook.Command) == ""
			}
			if incomplete {
				return fmt.Errorf(`hooks.lifecycle.%s: an entry has no command; write hooks = [{command = "..."}]`, k.key)
			}
		}
	}
	return nil
}

// A firing is one run of a hook.
type firing struct {
	config.Hook
	in input
}

// matching returns the runs that are due for a value. A matcher that a reload has
// broken matches everything, so that a slip does not turn a guard off.
func (k kind) matching(value string, in input) (due []firing) {
	for _, group := range k.groups {
		inputs := []input{in}
		if ok, err := matches(group.Matcher, value); !ok && err == nil {
			inputs = in.forClaude(group.Matcher)
		}
		for _, in := range inputs {
			for _, hook := range group.Hooks {
				due = append(due, firing{hook, in})
			}
		}
	}
	return due
}

// forClaude returns nothing unless a matcher fits Claude Code's name for the tool.
// Its hook would look in vain for that program's fields, so it is told the call in
// those terms, once for each file.
func (in input) forClaude(matcher string) (inputs []input) {
	names := skills.ClaudeNames(in.ToolName)
	i := slices.IndexFunc(names, func(name string) bool { ok, _ := matches(matcher, name); return ok })
	if i < 0 {
		return nil
	}
	in.ToolName = names[i]
	field, values := "file_path", in.effect.Writes
	switch in.ToolName {
	case "Bash":
		field, values = "command", []string{cmp.Or(in.effect.Input, in.effect.Command)}
	case "Read":
		values = in.effect.Reads
	}
	args := map[string]json.RawMessage{}
	if json.Unmarshal(in.ToolInput, &args) != nil || args == nil || len(values) == 0 {
		return []input{in}
	}
	for _, value := range values {
		args[field] = encode(value)
		in.ToolInput = encode(args)
		inputs = append(inputs, in)
	}
	return inputs
}

// encode returns a line of JSON in which a hook can look for && or > with grep.
func encode(v any) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // it holds only text, and JSON that was parsed
	return line.Bytes()
}

func matches(matcher, value string) (bool, error) {
	if matcher == "" || matcher == "*" {
		return true, nil
	}
	// Compiled alone first, since the brackets around it could pair with its own.
	if _, err := regexp.Compile(matcher); err != nil {
		return false, err
	}
	return regexp.MatchString(`^(?s:`+matcher+`)$`, value)
}
