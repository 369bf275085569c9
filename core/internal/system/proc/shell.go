package proc

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// quiet keeps programs from waiting for a person at a pager, an editor or a
// password prompt, and from drawing screens.
var quiet = []string{
	"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat",
	"GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_TERMINAL_PROMPT=0",
	"TERM=dumb",
}

// A Shell runs scripts that no person attends.
type Shell struct {
	path string
	env  []string
}

// NewShell finds the shell for an environment.
func NewShell(env []string) Shell { return Shell{path: findShell(env), env: unattended(env)} }

// Spec describes a run of script in the folder dir.
func (s Shell) Spec(script, dir string) Spec {
	argv := []string{s.path, "-c", "--", script}
	if filepath.Base(s.path) == "bash" {
		// Even with -c, bash reads ~/.bashrc when it finds itself under sshd.
		argv = slices.Insert(argv, 1, "--norc")
	}
	return Spec{Argv: argv, Dir: dir, Env: s.env}
}

// unattended returns env with the quiet settings, and without the variable
// through which bash would load a profile.
func unattended(env []string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name := entry[:strings.IndexByte(entry, '=')+1]
		return name == "BASH_ENV=" || slices.ContainsFunc(quiet, func(q string) bool { return strings.HasPrefix(q, name) })
	})
	return append(env, quiet...)
}

// findShell returns the path of bash, or else of sh. It passes over relative
// folders in PATH, through which a repository could supply the shell.
func findShell(env []string) string {
	var folders []string
	for _, entry := range env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			folders = filepath.SplitList(path)
		}
	}
	for _, name := range []string{"bash", "sh"} {
		for _, folder := range folders {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) {
				return path
			}
		}
	}
	return "/bin/sh"
}
