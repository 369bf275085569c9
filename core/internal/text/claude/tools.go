// Package claude translates Claude Code's names for tools, and its permission
// rules, into vtcode's.
package claude

import "strings"

// tools pairs each of Claude Code's tools with those that do its job.
var tools = [...]struct{ theirs, ours string }{
	{"Read", "read_file"}, {"NotebookRead", "read_file"},
	{"Grep", "code_search"}, {"Glob", "code_search"}, {"LS", "code_search"},
	{"Bash", "exec_command"}, {"Bash", "write_stdin"}, {"BashOutput", "write_stdin"}, {"KillBash", "write_stdin"},
	{"Edit", "edit_file"}, {"Edit", "apply_patch"}, {"MultiEdit", "edit_file"}, {"MultiEdit", "apply_patch"},
	{"Write", "write_file"}, {"Write", "apply_patch"},
	{"WebFetch", "web_fetch"}, {"WebSearch", "web_search"},
	{"Agent", "agent"}, {"Task", "agent"},
	{"TodoWrite", "task_tracker"}, {"AskUserQuestion", "request_user_input"},
}

// OwnTools returns the tools that do the job of one of Claude Code's, or nil.
func OwnTools(name string) (own []string) {
	for _, pair := range tools {
		if strings.EqualFold(pair.theirs, name) {
			own = append(own, pair.ours)
		}
	}
	return own
}

// Names returns the names of Claude Code's tools whose job a tool does, the
// closest first.
func Names(tool string) (names []string) {
	for _, pair := range tools {
		if pair.ours == tool {
			names = append(names, pair.theirs)
		}
	}
	return names
}

// AgentType returns vtcode's name for a type of subagent.
func AgentType(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	switch name {
	case "explore":
		return "explorer"
	case "general-purpose":
		return "default"
	}
	return name
}
