//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// OutputPipe returns a pipe for a program to write to. Our end takes deadlines.
func OutputPipe() (ours, theirs *os.File, err error) { return os.Pipe() }

// InputPipe returns a pipe for a program to read from. Our end takes deadlines.
func InputPipe() (ours, theirs *os.File, err error) {
	theirs, ours, err = os.Pipe()
	return ours, theirs, err
}

// openTerminal gives spec a new terminal.
func openTerminal(spec *Spec) (link, error) {
	master, theirs, err := pty.Open()
	if err != nil {
		return link{}, fmt.Errorf("open a terminal: %w", err)
	}
	defer master.Close()
	_ = pty.Setsize(master, &pty.Winsize{Rows: terminalRows, Cols: terminalColumns})
	// The library leaves its file blocking, and only a new one joins the poller.
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		theirs.Close()
		return link{}, fmt.Errorf("open a terminal: %w", err)
	}
	_ = unix.SetNonblock(fd, true)
	ours := os.NewFile(uintptr(fd), "terminal")
	theirs.Fd() // makes it blocking, as programs expect
	spec.Stdin, spec.Output = theirs, theirs
	return link{output: ours, input: ours, hangUp: func() { theirs.Close() }, linger: pipeLinger}, nil
}

// keystrokes returns what types text.
func keystrokes(text string) string { return text }

// waiting reads what a file holds now, and ends where the file would block.
type waiting struct{ file *os.File }

func (w waiting) Read(p []byte) (n int, err error) {
	withDescriptor(w.file, func(fd uintptr) { n, _ = unix.Read(int(fd), p) })
	if n <= 0 {
		return 0, io.EOF
	}
	return n, nil
}
