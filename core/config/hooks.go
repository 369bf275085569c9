package config

import "slices"

// Hooks holds the commands that run at points in a session's life.
type Hooks struct {
	Lifecycle Lifecycle `toml:"lifecycle" doc:"The hooks of each event. Those of every layer run, the user's first."`
}

// Lifecycle lists the hooks of each event.
type Lifecycle struct {
	SessionStart       []HookGroup `toml:"session_start" merge:"add" doc:"Hooks before the first message."`
	SessionEnd         []HookGroup `toml:"session_end" merge:"add" doc:"Hooks when a session closes."`
	UserPromptSubmit   []HookGroup `toml:"user_prompt_submit" merge:"add" doc:"Hooks before each message."`
	PreToolUse         []HookGroup `toml:"pre_tool_use" merge:"add" doc:"Hooks before a tool call."`
	PostToolUse        []HookGroup `toml:"post_tool_use" merge:"add" doc:"Hooks after a tool call."`
	PostToolUseFailure []HookGroup `toml:"post_tool_use_failure" merge:"add" doc:"Hooks after a failed tool call."`
	PreCompact         []HookGroup `toml:"pre_compact" merge:"add" doc:"Hooks before a compaction."`
	Stop               []HookGroup `toml:"stop" merge:"add" doc:"Hooks before a turn completes."`
}

// A HookGroup is commands that run when their matcher fits.
type HookGroup struct {
	Matcher string `toml:"matcher" doc:"Names separated by | or commas, or a regular expression for any part of a name. Empty or * matches all."`
	Format  string `toml:"format" oneof:"vtcode claude" doc:"With claude, hooks get Claude Code's names and fields."`
	Hooks   []Hook `toml:"hooks" doc:"The commands, which run in order."`
}

// ClaudeFormat is the [HookGroup.Format] of hooks written for Claude Code.
const ClaudeFormat = "claude"

// A Hook is one command.
type Hook struct {
	Command        string `toml:"command" doc:"A shell command. It runs outside the sandbox."`
	TimeoutSeconds int    `toml:"timeout_seconds" default:"60" min:"1" max:"86400" doc:"How long it may take."`
	If             string `toml:"if" doc:"Run only for calls that this permission rule covers, such as exec_command(git *)."`
	Background     bool   `toml:"background" doc:"Do not wait for the hook, and ignore its output."`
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
