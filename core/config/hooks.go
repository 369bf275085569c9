package config

import "slices"

// Hooks holds the commands that run at points in a session's life.
type Hooks struct {
	Lifecycle Lifecycle `toml:"lifecycle" doc:"The hooks of each event. Those of every layer run, the user's first."`
}

// Lifecycle lists the hooks of each event.
type Lifecycle struct {
	SessionStart       []HookGroup `toml:"session_start" merge:"add" doc:"Run before a session's first message. They match startup or resume."`
	SessionEnd         []HookGroup `toml:"session_end" merge:"add" doc:"Run when a session closes. They match exit."`
	UserPromptSubmit   []HookGroup `toml:"user_prompt_submit" merge:"add" doc:"Run before the model reads a message, which they match and can refuse."`
	PreToolUse         []HookGroup `toml:"pre_tool_use" merge:"add" doc:"Run before a call, which they can refuse. They match the tool's name."`
	PostToolUse        []HookGroup `toml:"post_tool_use" merge:"add" doc:"Run after a call. They match the tool's name."`
	PostToolUseFailure []HookGroup `toml:"post_tool_use_failure" merge:"add" doc:"Run after a call that failed. They match the tool's name."`
	PreCompact         []HookGroup `toml:"pre_compact" merge:"add" doc:"Run before history is compacted. They match auto or manual."`
	Stop               []HookGroup `toml:"stop" merge:"add" doc:"Run when a turn would complete, and can send the model back to work."`
}

// A HookGroup is commands that run when their matcher fits.
type HookGroup struct {
	Matcher string `toml:"matcher" doc:"Names with | or a comma between them, or a regular expression. Empty or * matches all."`
	Format  string `toml:"format" oneof:"vtcode claude" doc:"With claude, the hooks are told of tools and events in Claude Code's terms."`
	Hooks   []Hook `toml:"hooks" doc:"The commands, which run in order."`
}

// ClaudeFormat is the [HookGroup.Format] of hooks written for Claude Code.
const ClaudeFormat = "claude"

// A Hook is one command.
type Hook struct {
	Command        string `toml:"command" doc:"What sh runs in the workspace, outside the sandbox, with JSON on stdin."`
	TimeoutSeconds int    `toml:"timeout_seconds" default:"60" min:"1" max:"86400" doc:"How long it may take."`
	If             string `toml:"if" doc:"A permission rule. The hook runs only for the calls that it covers."`
	Background     bool   `toml:"background" doc:"Whether the session goes on without waiting for the hook, and ignores its answer."`
}

// Commands returns the command of every hook.
func (l Lifecycle) Commands() (commands []string) {
	for _, group := range slices.Concat(l.SessionStart, l.SessionEnd, l.UserPromptSubmit, l.PreToolUse, l.PostToolUse, l.PostToolUseFailure, l.PreCompact, l.Stop) {
		for _, hook := range group.Hooks {
			commands = append(commands, hook.Command)
		}
	}
	return commands
}
