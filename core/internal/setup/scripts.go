package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/tool"
)

// ProjectVariables tell a hook the workspace, by vtcode's name and by Claude Code's.
var ProjectVariables = [...]string{"VT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"}

// interpreters run the script that their first operand names.
var interpreters = []string{
	".", "source", "sh", "bash", "dash", "zsh", "python", "python3", "node", "deno", "bun", "tsx", "ruby", "perl", "php", "uv",
	"cmd", "powershell", "pwsh", "py",
}

// hostScripts lists the workspace's files that a hook, an MCP server or the
// status line runs outside the sandbox. Whoever can change one has left it.
func (s *Setup) hostScripts() (scripts []string) {
	settings, ws := s.Config.Settings, tool.Workspace(s.Sources.Workspace)
	var programs [][]string
	for _, server := range settings.MCP.Providers {
		programs = append(programs, append([]string{server.Command}, server.Args...))
	}
	dialect := proc.Dialect(s.Options.Env)
	for _, command := range append(settings.Hooks.Lifecycle.Commands(), settings.UI.StatusLine.Command) {
		for _, part := range dialect.Analyze(command, "").Parts {
			programs = slices.Concat(programs, part.Forms, part.Behind)
		}
	}

	expand := func(word string) string {
		return os.Expand(strings.ReplaceAll(word, "$env:", "$"), func(name string) string {
			if name, _, _ = strings.Cut(name, ":"); slices.Contains(ProjectVariables[:], name) {
				return "."
			}
			return "$" + name
		})
	}
	for _, argv := range programs {
		candidates := argv[:min(len(argv), 1)]
		if len(argv) > 1 && slices.Contains(interpreters, strings.TrimSuffix(fspath.Fold(filepath.Base(argv[0])), ".exe")) {
			candidates = argv[1:]
		}
		for _, word := range candidates {
			file := ws.Abs(expand(word))
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && ws.Contains(file) {
				scripts = append(scripts, file)
				break
			}
		}
	}
	return scripts
}
