package bridge

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/environ"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/llm"
)

// DefaultModel leaves the choice of model to the program.
const DefaultModel = "default"

// A Program is an agent that speaks JSON-RPC on its standard streams.
type Program struct {
	// Name is the provider's, and Setting the key that holds Command.
	Name, Setting string
	Command       string
	Args          []string
	// Unset names the variables that it must not inherit.
	Unset []string
	// Framed says that messages have Content-Length headers, and are not lines.
	Framed bool
	// Requests are the methods that it may call. Any other is refused.
	Requests []string
	// Timeout is how long it may take to greet, or to answer after a silence.
	Timeout time.Duration
	// Tools names those of vtcode's that it is offered.
	Tools []string
	// Edits says that it can change files with tools of its own.
	Edits bool
	// Independent says that it works with a prompt and a sandbox of its own, and
	// asks about only some of its calls.
	Independent bool
	// Greet begins the protocol with a new child, and fails if nobody is logged in.
	Greet func(context.Context, *Child) (Peer, error)
	Host
}

// Host is where a program runs, and for whom.
type Host struct {
	Workspace string
	Env       []string
	Version   string
	// Hidden returns the paths and globs that the model must not read.
	Hidden func() []string
}

// Getenv looks a variable up in Env.
func (h Host) Getenv(name string) string { return environ.Get(h.Env, name) }

// Find returns the path of the program, which is never taken from a folder
// named relative to the workspace.
func (p Program) Find() (string, error) {
	if path := environ.FindProgram(p.Command, p.Getenv("PATH")); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("cannot find the program %q: install it, or set %s to its absolute path", p.Command, p.Setting)
}

func (p Program) spec() (proc.Spec, error) {
	path, err := p.Find()
	env := environ.Without(p.Env, p.Unset...)
	return proc.Spec{Argv: append([]string{path}, p.Args...), Dir: p.Workspace, Env: env}, err
}

// Attach runs the program on the given streams until it exits or ctx ends, and
// returns its exit code.
func (p Program) Attach(ctx context.Context, stdin, stdout, stderr *os.File) (int, error) {
	spec, err := p.spec()
	if err != nil {
		return 0, err
	}
	spec.Stdin, spec.Output, spec.Errors = stdin, stdout, stderr
	host := proc.NewHost()
	defer host.Close()
	child, err := host.Launch(spec)
	if err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", spec.Argv[0], err)
	}
	defer context.AfterFunc(ctx, func() { host.Close() })()
	exit, err := child.Wait()
	return exit.Code, err
}

// window stands in for the model's, which the program manages by itself.
const window = 128_000

// Describe returns what is known of any model of a program.
func (p Program) Describe(model string) llm.Info {
	return llm.Info{Source: event.Source{Provider: p.Name, Model: model}, Window: window, Tools: true, Images: true, Patches: true}
}

// Open returns a model of the program, and fails only if that is not installed.
func (p Program) Open(model, effort string) (llm.Model, error) {
	if _, err := p.Find(); err != nil {
		return nil, err
	}
	m := &Model{Program: p, info: p.Describe(model)}
	m.info.Effort = effort
	return m, nil
}

// Visit starts the program, checks its login, and stops it when do returns.
func (p Program) Visit(ctx context.Context, do func(Peer) error) error {
	m := &Model{Program: p}
	defer m.Close()
	_, peer, err := m.connect(ctx)
	if err != nil {
		return err
	}
	return do(peer)
}
