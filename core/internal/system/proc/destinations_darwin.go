package proc

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Destinations returns the path of a file, if it has one. It does not follow a pipe.
func Destinations(file *os.File) []string {
	path := new([unix.PathMax]byte)
	var pin runtime.Pinner // the address travels as a number
	pin.Pin(path)
	defer pin.Unpin()
	if _, err := unix.FcntlInt(file.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(path)))); err != nil {
		return nil
	}
	return []string{unix.ByteSliceToString(path[:])}
}
