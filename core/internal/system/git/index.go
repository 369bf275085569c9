package git

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"time"
)

// An ObjectID names an object of a repository that uses SHA-1.
type ObjectID [20]byte

// An IndexEntry is what the index says of one file.
type IndexEntry struct {
	// Path is relative to the top of the repository, with slashes. It is valid only
	// during the call that gets the entry.
	Path []byte
	ID   ObjectID
	// Ctime and Mtime are the file's times when Git read it, in nanoseconds.
	Ctime, Mtime int64
	// Size is the low 32 bits of the file's size.
	Size uint32
	// Plain says that ID stands for the file as it was then. It does not during a
	// merge conflict, or for a path that is sparse or only meant to be added.
	Plain bool
}

// ErrIndexFormat says that an index is damaged, split, or for SHA-256.
var ErrIndexFormat = errors.New("the index has a form that only Git can read")

// The layout of the index is in Git's gitformat-index(5).
const (
	entryHeadSize = 62
	flagExtended  = 0x4000
	flagStage     = 0x3000
	flagLength    = 0x0fff
)

// ReadIndex calls visit for each entry of an index. That takes a tenth of the time
// of "git ls-files". After an error, what visit was told is incomplete.
func ReadIndex(index io.Reader, visit func(IndexEntry)) error {
	r := bufio.NewReaderSize(index, 64<<10)
	var head [12]byte
	if _, err := io.ReadFull(r, head[:]); err != nil || string(head[:4]) != "DIRC" {
		return ErrIndexFormat
	}
	version := binary.BigEndian.Uint32(head[4:])
	if version < 2 || version > 4 {
		return ErrIndexFormat
	}
	var entry IndexEntry
	for range binary.BigEndian.Uint32(head[8:]) {
		if err := entry.read(r, version); err != nil {
			return ErrIndexFormat
		}
		visit(entry)
	}
	return checkExtensions(r)
}

// read replaces e, which is the entry before, with the next.
func (e *IndexEntry) read(r *bufio.Reader, version uint32) error {
	head, err := r.Peek(entryHeadSize)
	if err != nil {
		return err
	}
	word := func(i int) uint32 { return binary.BigEndian.Uint32(head[4*i:]) }
	e.Ctime = int64(word(0))*int64(time.Second) + int64(word(1))
	e.Mtime = int64(word(2))*int64(time.Second) + int64(word(3))
	e.Size = word(9)
	e.ID = ObjectID(head[40:60])
	flags := binary.BigEndian.Uint16(head[60:])
	e.Plain = flags&(flagExtended|flagStage) == 0

	size := entryHeadSize
	if flags&flagExtended != 0 {
		size += 2
	}
	if _, err := r.Discard(size); err != nil {
		return err
	}
	shared := 0 // how much of the last path starts this one
	if version == 4 {
		dropped, err := readOffset(r)
		shared = len(e.Path) - dropped
		if err != nil || shared < 0 {
			return ErrIndexFormat
		}
	}
	rest, err := r.ReadSlice(0)
	if err != nil {
		return err
	}
	e.Path = append(e.Path[:shared], rest[:len(rest)-1]...)
	if len(e.Path) == 0 || min(len(e.Path), flagLength) != int(flags&flagLength) {
		return ErrIndexFormat
	}
	if version < 4 {
		_, err = r.Discard(-(size + len(rest)) & 7) // entries are padded to eight bytes
	}
	return err
}

// readOffset reads a number as Git writes the offset of a delta.
func readOffset(r *bufio.Reader) (int, error) {
	n := 0
	for range 4 {
		b, err := r.ReadByte()
		n |= int(b & 0x7f)
		if err != nil || b&0x80 == 0 {
			return n, err
		}
		n = (n + 1) << 7
	}
	return 0, ErrIndexFormat
}

// checkExtensions fails for a split index, whose other entries are in another file.
func checkExtensions(r *bufio.Reader) error {
	for {
		head, _ := r.Peek(len(ObjectID{}) + 1)
		if len(head) == len(ObjectID{}) {
			return nil // only the checksum is left
		}
		if len(head) < 8 || string(head[:4]) == "link" {
			return ErrIndexFormat
		}
		if _, err := r.Discard(8 + int(binary.BigEndian.Uint32(head[4:]))); err != nil {
			return ErrIndexFormat
		}
	}
}
