//go:build unix

package search

import (
	"errors"
	"io"
	"syscall"
)

// A descriptor is an open file. An os.File would spend about a tenth of a
// search on offering each file to the poller and on its finalizer.
type descriptor int

// open neither waits nor follows, in case the file has become a pipe or a link
// since its folder was listed.
func open(path string) (io.ReadCloser, error) {
	for {
		fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
		if !errors.Is(err, syscall.EINTR) {
			return descriptor(fd), err
		}
	}
}

func (d descriptor) Read(p []byte) (int, error) {
	n, err := syscall.Read(int(d), p)
	switch {
	case errors.Is(err, syscall.EINTR):
		return 0, nil
	case n == 0 && len(p) > 0:
		return 0, io.EOF
	}
	return max(n, 0), err
}

func (d descriptor) Close() error { return syscall.Close(int(d)) }
