package proc

import (
	"fmt"
	"os"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// NewHost returns a launcher that confines nothing beyond what confines the
// calling process.
//
// Each program starts in a job object that its descendants cannot leave. Windows
// kills them all when the object's handle closes, as it does however vtcode ends.
func NewHost() Launcher { return &host{children: map[*child]bool{}} }

type host struct {
	mu       sync.Mutex
	children map[*child]bool // those whose job object is open
	closed   bool
}

func (h *host) Launch(spec Spec) (Child, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errShuttingDown
	}
	for earlier := range h.children {
		if earlier.processCount() == 0 {
			h.release(earlier)
		}
	}
	job, err := newJobObject()
	if err != nil {
		return nil, fmt.Errorf("make a job object: %w", err)
	}
	process, err := start(spec, job)
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, &os.PathError{Op: "start", Path: spec.Argv[0], Err: err}
	}
	c := &child{host: h, job: job, process: process}
	h.children[c] = true
	return c, nil
}

func newJobObject() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// The second flag keeps a crashed program from waiting at a dialog.
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
		return 0, err
	}
	return job, nil
}

// release closes a child's job object. The caller holds h.mu.
func (h *host) release(c *child) {
	_ = windows.CloseHandle(c.job)
	delete(h.children, c)
}

func (h *host) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	for c := range h.children {
		_ = c.terminate(syscall.SIGKILL) // closing the job would kill it too, but with exit code 0
		h.release(c)
	}
	return nil
}

// A child's job and signal are guarded by its host's mutex.
type child struct {
	host         *host
	job, process windows.Handle
	signal       syscall.Signal // the first that was sent
}

// jobAccounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type jobAccounting struct {
	_               [4]int64
	_, _            uint32
	activeProcesses uint32
	_               uint32
}

// processCount returns how many processes the job has, and 1 if that is not known.
func (c *child) processCount() uint32 {
	var counts jobAccounting
	err := windows.QueryInformationJobObject(c.job, windows.JobObjectBasicAccountingInformation, uintptr(unsafe.Pointer(&counts)), uint32(unsafe.Sizeof(counts)), nil)
	if err != nil {
		return 1
	}
	return counts.activeProcesses
}

// Signal kills the program and its descendants, whatever the signal. Windows can
// send Ctrl+C only to the programs that share the sender's console.
func (c *child) Signal(sig syscall.Signal) error {
	c.host.mu.Lock()
	defer c.host.mu.Unlock()
	alive := c.host.children[c] && c.processCount() > 0
	switch {
	case sig == 0 && !alive:
		return os.ErrProcessDone
	case sig == 0 || !alive:
		return nil
	}
	return c.terminate(sig)
}

func (c *child) terminate(sig syscall.Signal) error {
	if c.signal == 0 {
		c.signal = sig
	}
	return windows.TerminateJobObject(c.job, 128+uint32(c.signal))
}

func (c *child) Wait() (Exit, error) {
	defer windows.CloseHandle(c.process) //nolint:errcheck // the process has ended
	if _, err := windows.WaitForSingleObject(c.process, windows.INFINITE); err != nil {
		return Exit{}, err
	}
	var code uint32
	if err := windows.GetExitCodeProcess(c.process, &code); err != nil {
		return Exit{}, err
	}
	c.host.mu.Lock()
	defer c.host.mu.Unlock()
	if c.signal != 0 && code == 128+uint32(c.signal) {
		return Exit{Code: int(code), Signal: c.signal}, nil
	}
	return Exit{Code: int(code)}, nil
}
