package proc

import (
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/system/environ"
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
	path func() string
	env  []string
}

// NewShell returns the shell for an environment. It is looked for on first use.
func NewShell(env []string) Shell {
	return Shell{
		path: sync.OnceValue(func() string { return findShell(env) }),
		// Through BASH_ENV, bash would load a profile.
		env: environ.With(environ.Without(env, "BASH_ENV"), quiet...),
	}
}

// Spec describes a run of script in the folder dir.
func (s Shell) Spec(script, dir string) Spec {
	return withScript(Spec{Dir: dir, Env: s.env}, s.path(), script)
}

// TerminalSpec is [Shell.Spec] for a run on a terminal of its own.
func (s Shell) TerminalSpec(script, dir string) Spec {
	return withScript(Spec{Dir: dir, Env: s.env, TTY: true}, s.path(), script)
}
