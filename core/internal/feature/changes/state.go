package changes

import (
	"bytes"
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
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// maxFile is the size of the largest file that is read. A larger one is known
// only by its stamp, and cannot be restored.
const maxFile = 64 << 20

// A digest identifies a file's bytes or a link's target, as Git would name them.
// The zero digest stands for no content.
type digest [sha1.Size]byte

func digestOf(data []byte) (d digest) {
	h := sha1.New()
	h.Write([]byte("blob " + strconv.Itoa(len(data)) + "\x00"))
	h.Write(data)
	h.Sum(d[:0])
	return d
}

func (d digest) String() string { return hex.EncodeToString(d[:]) }

func (d digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText also takes the stamp that a list of format 1 has for an unread file.
func (d *digest) UnmarshalText(text []byte) error {
	if bytes.HasPrefix(text, []byte("unread-")) {
		*d = sha1.Sum(text)
		return nil
	}
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("%q is not a digest", text)
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// A state is what stands at a path. The zero state is nothing.
type state struct {
	Mode fs.FileMode `json:"mode,omitempty"`
	Sum  digest      `json:"sum,omitzero"`
}

func (s state) exists() bool     { return s != state{} }
func (s state) hasContent() bool { return s.Sum != digest{} }

// kindOf says what happened to a file that went from one state to another. It is
// empty where only a folder came or went.
func kindOf(before, after state) event.ChangeKind {
	switch was, is := before.hasContent(), after.hasContent(); {
	case before == after:
		return ""
	case was && is, before.Mode.IsDir() && after.Mode.IsDir():
		return event.FileUpdated
	case was:
		return event.FileDeleted
	case is:
		return event.FileAdded
	}
	return ""
}

// A stamp is what the system says of a file without it being read. No program
// can put ctime back.
type stamp struct {
	mode         fs.FileMode
	linked       bool // it is a file with several names
	size         int64
	mtime, ctime int64
	inode        uint64
}

// racy reports whether the file could change after now and keep its stamp,
// because the clock that stamps files has yet to tick.
func (s stamp) racy(now time.Time) bool {
	tick := 25 * time.Millisecond
	if s.ctime%int64(time.Second) == 0 {
		tick = fspath.CoarsestTick
	}
	if now.Sub(time.Unix(0, s.ctime)).Abs() <= tick {
		return true
	}
	return s.ctime > now.UnixNano() && s.ctime < time.Now().Add(tick).UnixNano()
}

// digest stands in for that of a file which is not read, so any new stamp is a change.
func (s stamp) digest() digest {
	return sha1.Sum(fmt.Appendf(nil, "unread-%x-%x-%x-%x", s.size, s.mtime, s.ctime, s.inode))
}

// A backup says where the content of a file can still be had, or why it cannot.
type backup uint8

const (
	notRead backup = iota // so far; a folder whose files are watched stays so
	inStore
	inGit
	tooLarge
	largeIgnored
	unreadable
	holdsKey
	hidden
	noRoom
	notEntered
	notWritten
)

func (b backup) isMissing() bool { return b != notRead && b != inStore && b != inGit }

// missing says why there is no copy, or nothing if there is one or none is needed.
func (b backup) missing() string {
	switch b {
	case tooLarge:
		return fmt.Sprintf("over %d MiB", maxFile>>20)
	case largeIgnored:
		return fmt.Sprintf("ignored by Git and over %d MiB", maxIgnoredFile>>20)
	case unreadable:
		return "unreadable"
	case holdsKey:
		return "holds a provider key"
	case hidden:
		return "hidden from commands"
	case noRoom:
		return "too much to copy"
	case notEntered:
		return "an ignored folder with too many files"
	case notWritten:
		return "its copy could not be saved"
	}
	return ""
}

// A revision is a file, link or folder as it was at one time. The zero revision is nothing.
type revision struct {
	stamp
	sum    digest
	backup backup
}

func (r revision) state() state { return state{r.mode, r.sum} }

// is reports whether r has a state, even one that was taken without reading the file.
func (r revision) is(s state) bool {
	return r.state() == s || r.state().hasContent() && s == state{r.mode, r.digest()}
}

// load returns the revision of path, whose stamp is s, and its content in buffer if
// that fits. The content is nil for a folder, and for a file that cannot be read.
func (s stamp) load(path string, buffer []byte) (revision, []byte) {
	data, err := []byte{}, error(nil)
	switch {
	case s.mode.IsDir():
		return revision{stamp: s}, nil
	case s.size > maxFile:
		return revision{s, s.digest(), tooLarge}, nil
	case s.mode&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(path)
		data = []byte(target)
	case s.size > 0:
		data = slices.Grow(buffer[:0], int(s.size))[:s.size]
		err = readFull(path, data)
	}
	if err != nil {
		return revision{s, s.digest(), unreadable}, nil
	}
	return revision{stamp: s, sum: digestOf(data)}, data
}

func readFull(path string, data []byte) error {
	f, _, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.ReadFull(f, data)
	return err
}

// look returns what is at path now. Nothing is there if the way to it leads
// through a link.
func look(path string) (revision, []byte) {
	s, ok := lstat(path)
	if !ok || behindLink(path) {
		return revision{}, nil
	}
	return s.load(path, nil)
}

func behindLink(path string) bool {
	parent, err := filepath.EvalSymlinks(filepath.Dir(path))
	return err != nil || parent != filepath.Dir(path)
}

// A change is a difference at one absolute path.
type change struct {
	path          string
	before, after revision
	class         class
	// moved says that the new content is older than the change, so it came from another path.
	moved bool
}

func (c change) kind() event.ChangeKind { return kindOf(c.before.state(), c.after.state()) }

// A rawPath is a path that survives JSON even if it is not UTF-8.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(p)), nil }

func (p *rawPath) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(string(text))
	*p = rawPath(path)
	return err
}
