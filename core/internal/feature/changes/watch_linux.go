package changes

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

// A watcher learns from inotify which folders have changed. The kernel queues an
// event before the system call that causes it returns, so draining the queue after
// a command has ended gives all that it did. That needs no goroutine, and is why
// fsnotify, which delivers events later, does not serve.
type watcher struct {
	fd int

	mu      sync.Mutex
	folders map[int32]string
}

const watchedEvents = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE |
	unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW

// newWatcher returns nil if the system has none to give.
func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, folders: map[int32]string{}}
}

// add reports whether changes in the folder dir, which h has open, will be told.
func (w *watcher) add(h handle, dir string) bool {
	if !isLocal(h) {
		return false
	}
	id, err := unix.InotifyAddWatch(w.fd, dir, watchedEvents)
	if err != nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders[int32(id)] = dir
	return true
}

// isLocal reports whether every write to a folder passes through this kernel. On
// a network file system, or one shared with a virtual machine's host, it does not.
func isLocal(h handle) bool {
	const zfsMagic = 0x2fc12fc1
	var fs unix.Statfs_t
	if unix.Fstatfs(int(h), &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC,
		unix.OVERLAYFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.BCACHEFS_SUPER_MAGIC, zfsMagic:
		return true
	}
	return false
}

// drain adds the folders that have changed to stale. It returns false if events were lost.
func (w *watcher) drain(stale staleFolders) (complete bool) {
	var buffer [16 << 10]byte
	complete = true
	for {
		n, err := unix.Read(w.fd, buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return complete && errors.Is(err, unix.EAGAIN)
		}
		for events := buffer[:n]; len(events) >= unix.SizeofInotifyEvent; {
			id := int32(binary.NativeEndian.Uint32(events))
			mask := binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
			events = events[end:]
			complete = complete && mask&unix.IN_Q_OVERFLOW == 0
			w.note(stale, id, mask, name)
		}
	}
}

func (w *watcher) note(stale staleFolders, id int32, mask uint32, name []byte) {
	dir, known := w.folders[id]
	switch {
	case !known:
	case len(name) == 0: // the folder itself has moved, gone or got a new mode
		stale.addWithSubfolders(dir)
	case mask&unix.IN_ISDIR != 0:
		stale.add(dir)
		stale.addWithSubfolders(join(dir, string(name)))
	default:
		stale.add(dir)
	}
	if mask&unix.IN_IGNORED != 0 {
		delete(w.folders, id)
	}
}

func (w *watcher) close() { _ = unix.Close(w.fd) }
