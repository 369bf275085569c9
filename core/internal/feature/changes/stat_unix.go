//go:build unix

package changes

import (
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"
)

// gitRecordsCtime says that Git's index has the same ctime as a stamp.
const gitRecordsCtime = true

// storedMode returns the mode that a file has once it is given this one.
func storedMode(mode fs.FileMode) fs.FileMode { return mode }

// A handle is an open folder. Looking names up in it spares the system a walk
// along the whole path for each.
type handle int

func openFolder(path string) (handle, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	return handle(fd), err
}

func (h handle) close() { _ = unix.Close(int(h)) }

// names lists the folder, in order.
func (h handle) names() (names []string, err error) {
	var buffer [8 << 10]byte
	for {
		n, err := unix.ReadDirent(int(h), buffer[:])
		switch {
		case err == unix.EINTR:
		case err != nil || n <= 0:
			slices.Sort(names)
			return names, err
		default:
			_, _, names = unix.ParseDirent(buffer[:n], -1, names)
		}
	}
}

// lstat returns the stamp of a file, link or folder. Nothing else counts as there.
func lstat(path string) (stamp, bool) { return handle(unix.AT_FDCWD).lstat(path) }

func (h handle) lstat(name string) (stamp, bool) {
	var st unix.Stat_t
	err := error(unix.EINTR)
	for err == unix.EINTR { //nolint:errorlint // a bare errno
		err = unix.Fstatat(int(h), name, &st, unix.AT_SYMLINK_NOFOLLOW)
	}
	s := stamp{mode: fs.FileMode(st.Mode) & fs.ModePerm, size: st.Size, mtime: st.Mtim.Nano(), ctime: st.Ctim.Nano(), inode: st.Ino}
	for i, mode := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if st.Mode&(unix.S_ISVTX<<i) != 0 {
			s.mode |= mode
		}
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		s.linked = st.Nlink > 1
	case unix.S_IFDIR:
		s.mode |= fs.ModeDir
	case unix.S_IFLNK:
		s.mode = fs.ModeSymlink
	default:
		return stamp{}, false
	}
	return s, err == nil
}
