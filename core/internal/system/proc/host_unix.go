//go:build unix

package proc

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// sweepEvery is how often a group that has lost its leader is checked on. Its
// id is free for reuse once it empties, so it has to be forgotten well before
// the system's process ids can wrap around.
const sweepEvery = 500 * time.Millisecond

// lastWords is how long Close lets what is left in the background tidy up.
const lastWords = 250 * time.Millisecond

// NewHost returns a launcher that confines nothing beyond what confines the
// calling process. It starts nothing until it is first used.
//
// It adds one variable, VTCODE_COMMAND, to each program's environment. On Linux
// that is how it finds descendants that left the group, as timeout(1), shells
// with job control and daemons do.
func NewHost() Launcher {
	return &host{reaper: reaper{mark: "VTCODE_COMMAND=" + rand.Text()}, groups: map[int]*child{}}
}

type host struct {
	mu       sync.Mutex
	reaper   reaper
	groups   map[int]*child // by id, for as long as they have members
	launched int
	working  bool // something other than an aside has been launched
	closed   bool
}

func (h *host) Launch(spec Spec) (Child, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errShuttingDown
	}
	if h.reaper.process == nil {
		if err := h.report(); err != nil {
			return nil, err
		}
	}
	h.launched++
	h.working = h.working || !spec.Aside
	mark := fmt.Sprintf("%s.%d", h.reaper.mark, h.launched)
	spec.Env = append(slices.Clip(spec.Env), mark)
	process, err := start(spec)
	if err != nil {
		return nil, err
	}
	c := &child{host: h, process: process, group: process.Pid, mark: mark, started: time.Now()}
	h.groups[c.group] = c
	_ = h.report() // the next report makes up for a lost one
	return c, nil
}

// start runs a program as the leader of a new session. It sets no parent-death
// signal, which would also fire when the thread that forked happens to end.
func start(spec Spec) (*os.Process, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	files := []*os.File{spec.Stdin, spec.Output, cmp.Or(spec.Errors, spec.Output)}
	for i := range files {
		if files[i] == nil {
			files[i] = null
		}
	}
	return os.StartProcess(spec.Argv[0], spec.Argv, &os.ProcAttr{
		Dir:   spec.Dir,
		Env:   append([]string{}, spec.Env...), // nil would mean our own
		Files: files,
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: spec.TTY},
	})
}

func (h *host) report() error { return h.reaper.watch(slices.Collect(maps.Keys(h.groups))) }

// sweep forgets a group whose leader has exited, now or once it is empty.
func (h *host) sweep(c *child) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.groups[c.group] != c:
	case syscall.Kill(-c.group, 0) == nil:
		time.AfterFunc(sweepEvery, func() { h.sweep(c) })
	default:
		delete(h.groups, c.group)
		if _ = h.report(); len(h.groups) == 0 && !h.working {
			h.reaper.release()
		}
	}
}

func (h *host) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	h.signal(syscall.SIGTERM)
	for deadline := time.Now().Add(lastWords); len(h.groups) > 0 && time.Now().Before(deadline); h.signal(0) {
		time.Sleep(lastWords / 50)
	}
	h.signal(syscall.SIGKILL)
	clear(h.groups)
	_ = h.reaper.send(nil)
	h.reaper.release()
	return nil
}

// signal sends sig to every group, and forgets those that are empty.
func (h *host) signal(sig syscall.Signal) {
	maps.DeleteFunc(h.groups, func(group int, _ *child) bool { return syscall.Kill(-group, sig) != nil })
}

type child struct {
	host    *host
	process *os.Process
	group   int
	mark    string
	started time.Time
}

func (c *child) alive() bool {
	c.host.mu.Lock()
	grouped := c.host.groups[c.group] == c
	c.host.mu.Unlock()
	candidates := processes()
	if time.Since(c.started) < sweepEvery { // too soon for the ids to have wrapped around
		candidates = processesAfter(c.group - 1)
	}
	return grouped && inhabited(c.group) || len(marked(c.mark, candidates)) > 0
}

func (c *child) Signal(sig syscall.Signal) error {
	if sig == 0 && !c.alive() {
		return os.ErrProcessDone
	} else if sig == 0 {
		return nil
	}
	// A descendant's group holds only descendants, as the command has a session of
	// its own. Signalling the group also reaches what forks during the search.
	signalled := map[int]bool{c.group: true}
	for _, pid := range marked(c.mark, processes()) {
		if group, err := syscall.Getpgid(pid); err == nil && group > 1 && !signalled[group] {
			signalled[group] = true
			_ = syscall.Kill(-group, sig)
		}
	}
	c.host.mu.Lock()
	defer c.host.mu.Unlock()
	if c.host.groups[c.group] != c {
		return nil
	}
	if err := syscall.Kill(-c.group, sig); err != nil && !errors.Is(err, syscall.ESRCH) {
		return fmt.Errorf("signal process group %d: %w", c.group, err)
	}
	return nil
}

func (c *child) Wait() (Exit, error) {
	state, err := c.process.Wait()
	c.host.sweep(c)
	if err != nil {
		return Exit{}, err
	}
	status := state.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: status.Signal()}, nil
	}
	return Exit{Code: status.ExitStatus()}, nil
}
