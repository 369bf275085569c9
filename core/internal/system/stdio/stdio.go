// Package stdio runs the programs that vtcode talks to over their standard
// streams: hooks, MCP servers and other agents.
package stdio

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/environ"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
)

// linger is how long stderr may be held open by what a program left in the background.
const linger = time.Second

// A Program is a job with a pipe for each of its three streams.
type Program struct {
	*proc.Job
	// Stdin is the caller's to close.
	Stdin   *os.File
	drained chan struct{}
}

// Start is [proc.Start] on the host's launcher, with stderr kept apart.
func Start(ctx context.Context, host proc.Launcher, spec proc.Spec, stdout, stderr io.Writer) (_ *Program, err error) {
	p := &Program{drained: make(chan struct{})}
	var complaints *os.File
	if complaints, spec.Errors, err = proc.OutputPipe(); err != nil {
		return nil, err
	}
	defer spec.Errors.Close()
	go func() { // ends with the last process that holds the pipe
		defer crash.Recover(ctx)
		defer close(p.drained)
		defer complaints.Close()
		_, _ = io.Copy(stderr, complaints)
	}()
	if p.Stdin, spec.Stdin, err = proc.InputPipe(); err != nil {
		return nil, err
	}
	defer spec.Stdin.Close()
	if p.Job, err = proc.Start(ctx, host, spec, stdout); err != nil {
		p.Stdin.Close()
		return nil, err
	}
	return p, nil
}

// Feed sends the program all its input, which it need not read, and does not wait.
func (p *Program) Feed(ctx context.Context, input string) {
	go func() { // ends with the last process that holds the pipe
		defer crash.Recover(ctx)
		defer p.Stdin.Close()
		_, _ = io.WriteString(p.Stdin, input)
	}()
}

// Drain waits for the rest of stderr, once the program has exited.
func (p *Program) Drain() { within(linger, p.drained) }

// Exits reports whether the program exits within a time.
func (p *Program) Exits(timeout time.Duration) bool { return within(timeout, p.Done()) }

func within(timeout time.Duration, event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-time.After(timeout):
		return false
	}
}

// Environment returns inherited with own laid over it.
func Environment(inherited []string, own map[string]string) []string {
	var entries []string
	for name, value := range own {
		entries = append(entries, name+"="+value)
	}
	return environ.With(inherited, entries...)
}
