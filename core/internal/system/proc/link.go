package proc

import (
	"os"
	"time"
)

// The size of a job's terminal.
const terminalRows, terminalColumns = 40, 160

// pipeLinger allows for what is still on its way through something like `exec > >(tee log)`.
const pipeLinger = 100 * time.Millisecond

// A link is our side of a program's pipe or terminal. Its files take deadlines.
type link struct {
	output *os.File
	// input is nil for a pipe.
	input *os.File
	// hangUp closes our hold on the program's side.
	hangUp func()
	// linger is how long the output stays open after the program exits.
	linger time.Duration
}

// openPipe gives spec a new pipe for its output.
func openPipe(spec *Spec) (link, error) {
	ours, theirs, err := OutputPipe()
	if err != nil {
		return link{}, err
	}
	theirs.Fd() // makes it blocking, as programs expect
	spec.Output = theirs
	return link{output: ours, hangUp: func() { theirs.Close() }, linger: pipeLinger}, nil
}

// withDescriptor is file.Fd without the switch to blocking mode.
func withDescriptor(file *os.File, use func(fd uintptr)) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(use)
	}
}
