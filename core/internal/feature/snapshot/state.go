// Package snapshot finds what changed in a workspace, keeps what was there
// before, and puts it back.
//
// A [Tree] remembers the files as it last saw them, a [Store] keeps the earlier
// side of the changes that are worth undoing, and [Tree.Restore] undoes them. Git is
// never needed, and is only ever read.
package snapshot

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// maxFile is the size of the largest file that is read. A larger one is known
// only by its stamp, and cannot be restored.
const maxFile = 64 << 20

// State is what stands at a path. The zero State is nothing.
type State struct {
	Mode fs.FileMode `json:"mode,omitempty"`
	// Sum identifies a file's bytes or a link's target.
	Sum string `json:"sum,omitempty"`
}

func (s State) hasContent() bool { return s.Sum != "" }

// A version is a state, and the place where its content can still be had.
type version struct {
	State
	// At is where the pack has it, unless that is 0. Lent says that Git has it.
	At    int64  `json:"at,omitempty"`
	Lent  bool   `json:"lent,omitempty"`
	held  []byte // the content itself, if not nil
	inode uint64
}

// A Change is a difference at one absolute path.
type Change struct {
	Path string
	// Veiled says that ignore rules match the path, but did not when it was first seen.
	Veiled bool
	before version
	after  State
	// moved says that the new content is older than the change, so it came from another path.
	moved bool
}

// Kind says what happened to the file at the path. It is empty where only a
// folder came or went.
func (c Change) Kind() event.ChangeKind {
	switch was, is := c.before.hasContent(), c.after.hasContent(); {
	case was && is, c.before.Mode.IsDir() && c.after.Mode.IsDir():
		return event.FileUpdated
	case was:
		return event.FileDeleted
	case is:
		return event.FileAdded
	}
	return ""
}

// A stamp is what the system says of a file without it being read. No program
// can put Ctime back.
type stamp struct {
	Mode         fs.FileMode
	Size         int64
	Mtime, Ctime int64
	Inode        uint64
}

// coarsestTick is the step in which the least exact file systems tell the time.
const coarsestTick = 2 * time.Second

// racy reports whether the file could change after now and keep its stamp,
// because the clock that stamps files has yet to tick.
func (s stamp) racy(now time.Time) bool {
	tick := 25 * time.Millisecond
	if s.Ctime%int64(time.Second) == 0 {
		tick = coarsestTick
	}
	return now.Sub(time.Unix(0, s.Ctime)).Abs() <= tick || s.Ctime > now.UnixNano() && s.Ctime < time.Now().Add(tick).UnixNano()
}

// unreadMark starts the sum of a file that is not read.
const unreadMark = "unread"

// unread returns the state of a file that is not read: any new stamp is a change.
func (s stamp) unread() State {
	if s.Mode.IsDir() {
		return State{Mode: s.Mode}
	}
	return State{s.Mode, fmt.Sprintf("%s-%x-%x-%x-%x", unreadMark, s.Size, s.Mtime, s.Ctime, s.Inode)}
}

// read returns the version at path, which holds its content if that can be read.
func (s stamp) read(path string) version { return s.readInto(path, nil) }

// readInto is read, with the content in buffer if it fits.
func (s stamp) readInto(path string, buffer []byte) version {
	data, err := []byte{}, error(nil)
	switch {
	case s.Mode.IsDir() || s.Size > maxFile:
		return version{State: s.unread()}
	case s.Mode&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(path)
		data = []byte(target)
	case s.Size > 0:
		data, err = readFile(path, slices.Grow(buffer, int(s.Size))[:s.Size])
	}
	if err != nil {
		return version{State: s.unread()}
	}
	return version{State: State{s.Mode, sum(data)}, held: data, inode: s.Inode}
}

func readFile(path string, data []byte) ([]byte, error) {
	f, _, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	_, err = io.ReadFull(f, data)
	return data, err
}

// look returns the version at path. Nothing is there if the way to it leads
// through a link.
func look(path string) version {
	if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err != nil || parent != filepath.Dir(path) {
		return version{}
	}
	s, ok := lstat(path)
	if !ok {
		return version{}
	}
	return s.read(path)
}

// sum returns the name that Git would give to data.
func sum(data []byte) string {
	h := sha1.New()
	h.Write([]byte("blob " + strconv.Itoa(len(data)) + "\x00"))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

// A rawPath is a path that survives JSON even if it is not UTF-8.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(p)), nil }

func (p *rawPath) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(string(text))
	*p = rawPath(path)
	return err
}

// Then returns the change that c and a later one make together.
func (c Change) Then(later Change) Change {
	c.after = later.after
	return c
}

// Differs reports whether the change leaves the path other than it was.
func (c Change) Differs() bool { return c.before.State != c.after }

// Mode returns the mode that the change leaves the path with.
func (c Change) Mode() fs.FileMode { return c.after.Mode }
