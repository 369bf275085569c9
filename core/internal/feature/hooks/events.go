package hooks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/tools/permit"
	"github.com/vtcode-go/vtcode/core/policy"
)

// A kind is one of the events at which hooks run.
type kind struct {
	// key is its name in the settings, and name that which a hook is told.
	key, name string
	groups    []config.HookGroup
	// guards says that a hook which times out refuses, speaks that plain output
	// is for the model, and watches that there is nothing to refuse.
	guards, speaks, watches bool
	// prose says that a matcher is for a whole message, and not for a name.
	prose bool
}

const (
	sessionStart = iota
	sessionEnd
	promptSubmit
	preToolUse
	postToolUse
	postToolUseFailure
	preCompact
	stop
)

func kinds(l config.Lifecycle) []kind {
	return []kind{
		sessionStart:       {key: "session_start", name: "SessionStart", groups: l.SessionStart, speaks: true, watches: true},
		sessionEnd:         {key: "session_end", name: "SessionEnd", groups: l.SessionEnd, watches: true},
		promptSubmit:       {key: "user_prompt_submit", name: "UserPromptSubmit", groups: l.UserPromptSubmit, guards: true, speaks: true, prose: true},
		preToolUse:         {key: "pre_tool_use", name: "PreToolUse", groups: l.PreToolUse, guards: true},
		postToolUse:        {key: "post_tool_use", name: "PostToolUse", groups: l.PostToolUse},
		postToolUseFailure: {key: "post_tool_use_failure", name: "PostToolUseFailure", groups: l.PostToolUseFailure},
		preCompact:         {key: "pre_compact", name: "PreCompact", groups: l.PreCompact, watches: true},
		stop:               {key: "stop", name: "Stop", groups: l.Stop},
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
	Error        string          `json:"error,omitempty"`
	Trigger      string          `json:"trigger,omitempty"`
	Source       string          `json:"source,omitempty"`
	Reason       string          `json:"reason,omitempty"`
	StopActive   *bool           `json:"stop_hook_active,omitempty"`
	LastMessage  string          `json:"last_assistant_message,omitempty"`

	// call is the one that the hook is about, as vtcode knows it.
	call policy.BeforeCall
	// failed says that the call has run, and failed.
	failed bool
}

// response is the result of a call, as a hook is told it.
type response struct {
	Status       string   `json:"status"`
	Output       string   `json:"output"`
	ExitCode     *int     `json:"exit_code,omitempty"`
	ChangedFiles []string `json:"changed_files,omitempty"`
	// These are for hooks written for Claude Code.
	Stdout   *string `json:"stdout,omitempty"`
	FilePath string  `json:"filePath,omitempty"`
}

// Check returns an error that names the first hook which could never run.
func Check(l config.Lifecycle) error {
	for _, k := range kinds(l) {
		for _, group := range k.groups {
			if _, err := k.matches(group.Matcher, ""); err != nil {
				return fmt.Errorf("hooks.lifecycle.%s: mend the matcher %q: %w", k.key, group.Matcher, err)
			}
			incomplete := len(group.Hooks) == 0
			for _, hook := range group.Hooks {
				incomplete = incomplete || strings.TrimSpace(hook.Command) == ""
				if hook.If == "" {
					continue
				}
				if err := permit.CheckRule(hook.If); err != nil {
					return fmt.Errorf("hooks.lifecycle.%s: if: %w", k.key, err)
				}
			}
			if incomplete {
				return fmt.Errorf(`hooks.lifecycle.%s: an entry has no command; write hooks = [{command = "..."}]`, k.key)
			}
		}
	}
	return nil
}

// encode returns a line of JSON in which a hook can look for && or > with grep.
func encode(v any) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // it holds only text, and JSON that was parsed
	return line.Bytes()
}
