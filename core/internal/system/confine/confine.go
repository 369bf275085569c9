// Package confine starts each of a session's commands under the limits that
// hold at that moment, since a reload or a change of mode can alter them while
// earlier commands still run.
package confine

import (
	"errors"
	"reflect"
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

// A Launcher is a [proc.Launcher] whose limits can change.
type Launcher struct {
	// Host starts commands unconfined.
	Host proc.Launcher

	mu      sync.Mutex
	current *cell
	cells   []*cell
}

// A cell is one set of limits, and the sandbox that enforces them if one is on.
type cell struct {
	config sandbox.Config
	limits sandbox.Limits
	box    *sandbox.Sandbox
}

// New returns a launcher, which confines nothing until [Launcher.Use] is called.
func New() *Launcher { return &Launcher{Host: proc.NewHost(), current: &cell{}} }

// Use sets the limits of later commands, which are enforced if on is set.
func (l *Launcher) Use(config sandbox.Config, on bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.cells {
		if (c.box != nil) == on && reflect.DeepEqual(c.config, config) {
			l.current = c
			return
		}
	}
	l.current = &cell{config: config, limits: sandbox.NewLimits(config)}
	if on {
		l.current.box = sandbox.New(l.current.limits)
	}
	l.cells = append(l.cells, l.current)
}

func (l *Launcher) cell() *cell {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current
}

// Limits returns the limits in use.
func (l *Launcher) Limits() sandbox.Limits { return l.cell().limits }

// Report says what is enforced, once the sandbox has started. With the sandbox
// off it is the zero Report.
func (l *Launcher) Report() sandbox.Report { return l.cell().report() }

func (c *cell) report() sandbox.Report {
	if c.box == nil {
		return sandbox.Report{}
	}
	return c.box.Report()
}

// Launch implements [proc.Launcher]. Where nothing is enforced the command runs
// on the host, so the permission policy must have been told the same Report.
func (l *Launcher) Launch(spec proc.Spec) (proc.Child, error) {
	if c := l.cell(); c.report().Enforced {
		return c.box.Launch(spec)
	}
	return l.Host.Launch(spec)
}

// Explain says why the sandbox stopped a failed command, or returns "".
func (l *Launcher) Explain(output string) string {
	if c := l.cell(); c.report().Enforced {
		return c.box.Explain(output)
	}
	return ""
}

// News tells what the sandboxes have refused since the last exit or call.
func (l *Launcher) News() (notes []string) {
	for _, box := range l.boxes() {
		notes = append(notes, box.News())
	}
	return notes
}

// Servers returns the ports on which confined commands listen, under any limits.
func (l *Launcher) Servers() (servers []sandbox.Server) {
	for _, box := range l.boxes() {
		servers = append(servers, box.Servers()...)
	}
	return servers
}

func (l *Launcher) boxes() (boxes []*sandbox.Sandbox) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.cells {
		if c.box != nil {
			boxes = append(boxes, c.box)
		}
	}
	return boxes
}

// Close implements [proc.Launcher].
func (l *Launcher) Close() error {
	errs := []error{l.Host.Close()}
	for _, box := range l.boxes() {
		errs = append(errs, box.Close())
	}
	return errors.Join(errs...)
}
