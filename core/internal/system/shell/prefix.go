package shell

import (
	"slices"
	"strings"
)

const (
	// taskRunners are programs whose first operand says what they will do.
	taskRunners = "git gh go cargo npm pnpm yarn bun deno make just gradle gradlew mvn mvnw dotnet mix swift " +
		"uv poetry pip bundle ruff golangci-lint"
	// taskGroups are operands that need the next one to say it.
	taskGroups = "mod pr issue pip stash remote worktree"
	// openTasks run whatever follows them, or decide what later commands run.
	openTasks = "run exec x dlx eval repl node shell tool workspace workspaces do config env alias api " +
		"bisect submodule rebase difftool mergetool filter-branch"
)

// taskPrefix returns the start of args that names one task, such as "git commit"
// or a script of the project's. Unlisted programs have none: to allow every
// "python", "cp" or "curl" is to allow everything.
func taskPrefix(args []string) []string {
	name, n := program(args), 2
	switch {
	case !listed(taskRunners, name):
		if !strings.HasPrefix(args[0], "./") || strings.Contains(args[0], "..") || strings.Contains(args[0], "bin/") {
			return nil
		}
		n = 1
	case len(args) < 2:
		return nil
	case listed(taskGroups, args[1]), args[1] == "run" && listed("npm pnpm", name):
		n = 3
	case listed(openTasks, args[1]) && !listed("make just", name):
		return nil
	}
	if len(args) < n || slices.ContainsFunc(args[:n], isFlag) {
		return nil
	}
	return plain(args[:n])
}

// plain returns words if none needs quoting or could be read as a wildcard.
func plain(words []string) []string {
	if slices.ContainsFunc(words, func(w string) bool { return w == "" || strings.Trim(w, plainBytes) != "" }) {
		return nil
	}
	return words
}
