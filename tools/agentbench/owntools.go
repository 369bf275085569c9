package main

import (
	"fmt"
	"strings"
)

// An ownTool is a way to do a command's work without the shell.
type ownTool struct {
	// names are those that agents give the tool.
	names []string
	// arguments has each argument under all its names. A call gets those that the tool's schema has.
	arguments map[string]any
}

// start returns the call that begins a command, with the agent's own tool for it if it has one.
func (c *command) start(tools []tool, shell *tool) call {
	own := findTool(tools, c.own.names...)
	if own == nil {
		return c.call(shell, shell.shellArguments(c.line))
	}
	arguments := map[string]any{}
	for name := range own.Parameters.Properties {
		if value, ok := c.own.arguments[name]; ok {
			arguments[name] = value
		}
	}
	return c.call(own, encode(arguments))
}

func holding(want string) func(string) bool {
	return func(output string) bool { return strings.Contains(output, want) }
}

// goCommand names the program in full, as a login shell may have another PATH.
func goCommand(goRoot, arguments, want string) *command {
	return &command{line: goRoot + "/bin/go -C " + billFolder + " " + arguments, accepts: holding(want)}
}

func searchFor(word, folder, want string) *command {
	return &command{line: "grep -rn " + word + " " + folder, accepts: holding(want), own: ownTool{
		[]string{"code_search", "Grep", "grep", "grep_search"},
		map[string]any{"query": word, "pattern": word, "path": folder, "dir_path": folder, "output_mode": "content", "-n": true},
	}}
}

func readLines(path string, first, count int, want string) *command {
	return &command{line: fmt.Sprintf("sed -n '%d,%dp' %s", first, first+count-1, path), accepts: holding(want), own: ownTool{
		[]string{"read_file", "Read", "read", "view"},
		map[string]any{"path": path, "file_path": path, "filePath": path, "offset": first, "limit": count, "start_line": first, "end_line": first + count - 1},
	}}
}

// editLine takes any result, since the steps after it show whether it worked.
func editLine(path, from, to string) *command {
	patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch", path, from, to)
	return &command{line: "apply_patch <<'EOF'\n" + patch + "\nEOF", accepts: holding(""), own: ownTool{
		[]string{"edit_file", "Edit", "edit"},
		map[string]any{
			"path": path, "file_path": path, "filePath": path, "old_string": from, "new_string": to, "oldString": from, "newString": to,
			"edits": []map[string]string{{"oldText": from, "newText": to}},
		},
	}}
}
