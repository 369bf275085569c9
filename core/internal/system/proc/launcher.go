// Package proc starts commands in process groups of their own, or on Windows in
// job objects, and sees to it that none outlives vtcode.
package proc

import (
	"errors"
	"os"
	"syscall"
)

var errShuttingDown = errors.New("no command can start, as vtcode is shutting down")

// A Launcher starts programs, either on the host or in a sandbox. It is safe
// for concurrent use.
type Launcher interface {
	// Launch starts a program as the leader of a new session and process
	// group. The caller may close the files in the spec once it returns.
	Launch(Spec) (Child, error)

	// Close kills every group that is still alive. The same happens if vtcode
	// dies without calling it.
	Close() error
}

// Spec describes a program to start.
type Spec struct {
	// Argv[0] is an absolute path.
	Argv []string
	Dir  string
	// Env is the whole environment.
	Env []string
	// Stdin is nil for the null device.
	Stdin *os.File
	// Output takes both stdout and stderr.
	Output *os.File
	// Errors, if set, takes stderr instead. Only the host's launcher heeds it.
	Errors *os.File
	// TTY says that Stdin is a terminal, to become the controlling one.
	TTY bool
	// Aside marks a look that vtcode takes for itself. Until anything else has
	// run, the host keeps no process once it has ended.
	Aside bool

	// console is the terminal on Windows, where that is not a file.
	console uintptr //nolint:unused,nolintlint // it is used on Windows
}

// A Child is a started program.
type Child interface {
	// Signal sends sig to the program's whole process group. It may be called
	// after Wait, to reach what the program left running. Signal 0 sends
	// nothing, and fails if nothing is left.
	Signal(sig syscall.Signal) error

	// Wait is called once. It returns when the program itself has exited,
	// whatever it left running.
	Wait() (Exit, error)
}

// Exit is how a program ended.
type Exit struct {
	// Code is the exit status, or 128 plus Signal.
	Code int
	// Signal is the signal that killed the program, or 0.
	Signal syscall.Signal
	// Note is something that the launcher must tell the model and the user
	// about this run, such as a change that the sandbox undid.
	Note string
}
