//go:build unix

package proc

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/environ"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
)

const systemShell = "/bin/sh"

// findShell returns the path of bash, or else of sh.
func findShell(env []string) string {
	folders := environ.Get(env, "PATH")
	if bash := environ.FindProgram("bash", folders); bash != "" {
		return bash
	}
	return cmp.Or(environ.FindProgram("sh", folders), systemShell)
}

// Dialect returns the language of the [Shell] for an environment.
func Dialect([]string) shell.Dialect { return shell.Bash }

// withScript makes spec run a script in the shell at path.
func withScript(spec Spec, path, script string) Spec {
	spec.Argv = []string{path, "-c", "--", script}
	if filepath.Base(path) == "bash" {
		// Even with -c, bash reads ~/.bashrc when it finds itself under sshd.
		spec.Argv = slices.Insert(spec.Argv, 1, "--norc")
	}
	return spec
}

// UserCommand describes a run of a command from the user's settings, such as a hook.
func UserCommand(command, dir string, env []string) Spec {
	return Spec{Argv: []string{systemShell, "-c", command}, Dir: dir, Env: env}
}

// POSIXScript describes a run of a script for sh, with arguments.
func POSIXScript(script string, args []string, dir string, env []string) (Spec, error) {
	return Spec{Argv: append([]string{systemShell, "-c", "--", script, "sh"}, args...), Dir: dir, Env: env}, nil
}

// Program describes a run of argv, whose program is looked up in the PATH of env.
func Program(argv []string, dir string, env []string) (Spec, error) {
	return POSIXScript(`exec "$@"`, argv, dir, env)
}

// WithoutErrors returns arguments that run argv with nothing of its stderr in
// [Spec.Output], even in the sandbox, which has one stream for both.
func WithoutErrors(argv []string) []string {
	return append([]string{systemShell, "-c", `exec "$@" 2>/dev/null`, "sh"}, argv...)
}
