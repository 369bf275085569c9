// Package sandbox confines the commands that a model runs.
//
// [Limits] say what may be read and written, and a [Sandbox] has the system hold
// commands to them. A program that uses one calls [Main] first.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/sandbox/internal/jail"
)

// Main must be the first call in main, or in TestMain. The sandbox's helper is the
// program itself, run again: in such a process Main does the helper's work and
// exits, and in any other it returns at once.
func Main() { jail.Main() }

// pollEvery is how often the end of leftover processes is looked for.
const pollEvery = 2 * time.Second

// A Sandbox launches confined commands. It is safe for concurrent use.
type Sandbox struct {
	limits    Limits
	doorway   *doorway
	checkouts checkouts
	// protected are the paths that were so at the last launch.
	protected atomic.Pointer[[]string]

	ready  chan struct{} // closed once the next three are set
	needed []string
	jail   *jail.Jail
	err    error

	mu       sync.Mutex
	baseline baseline
	notes    []string // on what happened in the background, for the next exit
	running  int
	poll     *time.Timer // calls outlast
	closed   bool
}

// An owner is a sandbox as its jail sees it.
type owner struct {
	*doorway
	sandbox *Sandbox
}

// New returns a sandbox at once, and starts its helper in the background. The
// caller must close it.
func New(limits Limits) *Sandbox {
	s := &Sandbox{limits: limits, ready: make(chan struct{}), doorway: &doorway{gate: limits.gate, env: limits.env}}
	s.poll = time.AfterFunc(math.MaxInt64, s.outlast)
	go func() {
		defer crash.Recover(context.Background())
		defer close(s.ready)
		s.needed = limits.needed()
		create(s.needed)
		s.jail, s.err = jail.Open(limits.look().plan(), owner{s.doorway, s})
	}()
	return s
}

// Report says what a sandbox enforces on this system.
type Report struct {
	// Method is "namespaces", "bubblewrap", "landlock", "sandbox-exec" or "none".
	Method string
	// Enforced says that commands are confined. If not, Launch fails.
	Enforced bool
	// Lines say what is and is not enforced, or else why nothing is.
	Lines []string
}

// Report waits for the helper to start, and says what it enforces.
func (s *Sandbox) Report() Report {
	<-s.ready
	if s.err != nil {
		return Report{Method: "none", Lines: []string{"no sandbox: " + s.err.Error()}}
	}
	return Report{Method: s.jail.Name, Enforced: true, Lines: s.jail.Lines}
}

// Launch starts a confined program, or fails: it never starts an unconfined one.
// What the program does to protected paths that the system could not prevent is
// undone when it exits, and told in [proc.Exit.Note].
func (s *Sandbox) Launch(spec proc.Spec) (proc.Child, error) {
	<-s.ready
	if s.err != nil {
		return nil, fmt.Errorf("no sandbox (%w); to run commands unconfined, use --sandbox off", s.err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errors.New("no command can start, as the sandbox is closed")
	}
	if s.busy() {
		s.notes = append(s.notes, s.baseline.undo(false)...)
	}
	create(s.needed)
	spec.Env = append(withhold(spec.Env, s.limits.passEnv), s.limits.env.spareHomes()...)
	view := s.limits.look()
	plan, baseline := view.plan(), view.record(s.jail.Nests)
	s.protected.Store(&view.protected)
	started, err := s.jail.Launch(plan, spec)
	if err != nil {
		return nil, err
	}
	s.baseline = baseline
	s.running++
	return &child{started, s}, nil
}

// busy reports whether a command, or what one left behind, may have made changes
// that no exit has dealt with.
func (s *Sandbox) busy() bool {
	lingered, _ := s.jail.Lingered()
	return lingered || s.running > 0
}

// outlast settles what leftover processes did as soon as they have gone, so that
// the user's later changes are not put down to them.
func (s *Sandbox) outlast() {
	defer crash.Recover(context.Background())
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.running > 0 {
		return
	}
	switch was, is := s.jail.Lingered(); {
	case is:
		s.poll.Reset(pollEvery)
	case was:
		s.notes = append(s.notes, s.baseline.undo(false)...)
	}
}

// Close kills whatever still runs in the sandbox. Its error tells of changes that
// this made to protected paths.
func (s *Sandbox) Close() error {
	<-s.ready
	s.mu.Lock()
	defer s.mu.Unlock()
	s.poll.Stop()
	if s.closed || s.err != nil {
		return nil
	}
	s.closed = true
	busy := s.busy()
	s.jail.Close()
	if busy {
		s.notes = append(s.notes, s.baseline.undo(false)...)
	}
	if len(s.notes) > 0 {
		return errors.New(strings.Join(s.notes, "\n"))
	}
	return nil
}

type child struct {
	proc.Child
	sandbox *Sandbox
}

func (c *child) Wait() (proc.Exit, error) {
	exit, err := c.Child.Wait()
	s := c.sandbox
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
	if s.closed {
		exit.Note = "" // the helper was meant to end
	}
	s.poll.Reset(pollEvery)
	notes := slices.Concat([]string{exit.Note, s.doorway.note()}, s.notes, s.checkouts.finish(s.baseline, true), s.baseline.undo(true))
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	exit.Note, s.notes = strings.Join(notes, "\n"), nil
	if s.checkouts.failed() && exit.Code == 0 {
		exit.Code = 1 // as Git should have said
	}
	return exit, err
}
