//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// openTerminal returns the two ends of a new terminal. Ours takes deadlines.
func openTerminal() (ours, theirs *os.File, err error) {
	master, theirs, err := pty.Open()
	if err != nil {
		return nil, nil, fmt.Errorf("open a terminal: %w", err)
	}
	defer master.Close()
	_ = pty.Setsize(master, &pty.Winsize{Rows: 40, Cols: 160})
	// The library leaves its file blocking, and only a new one joins the poller.
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		theirs.Close()
		return nil, nil, fmt.Errorf("open a terminal: %w", err)
	}
	_ = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), "terminal"), theirs, nil
}

// waiting reads what a file holds now, and ends where the file would block.
type waiting struct{ file *os.File }

func (w waiting) Read(p []byte) (n int, err error) {
	withDescriptor(w.file, func(fd uintptr) { n, _ = unix.Read(int(fd), p) })
	if n <= 0 {
		return 0, io.EOF
	}
	return n, nil
}

// withDescriptor is file.Fd without the switch to blocking mode.
func withDescriptor(file *os.File, use func(fd uintptr)) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(use)
	}
}
