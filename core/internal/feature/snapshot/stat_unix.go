//go:build unix

package snapshot

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// A handle is an open folder. Looking names up in it spares the system a walk
// along the whole path for each.
type handle int

func openFolder(path string) (handle, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	return handle(fd), err
}

func (h handle) close() { _ = unix.Close(int(h)) }

// lstat returns the stamp of a file, link or folder. Nothing else counts as there.
func lstat(path string) (stamp, bool) { return handle(unix.AT_FDCWD).lstat(path) }

func (h handle) lstat(name string) (stamp, bool) {
	var st unix.Stat_t
	err := error(unix.EINTR)
	for err == unix.EINTR { //nolint:errorlint // a bare errno
		err = unix.Fstatat(int(h), name, &st, unix.AT_SYMLINK_NOFOLLOW)
	}
	s := stamp{fs.FileMode(st.Mode) & fs.ModePerm, st.Size, st.Mtim.Nano(), st.Ctim.Nano(), st.Ino}
	for i, mode := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if st.Mode&(unix.S_ISVTX<<i) != 0 {
			s.Mode |= mode
		}
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		s.Mode |= fs.ModeDir
	case unix.S_IFLNK:
		s.Mode = fs.ModeSymlink
	default:
		return stamp{}, false
	}
	return s, err == nil
}
