package snapshot

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"
)

const (
	// maxPack is the most that one open session keeps in copies.
	maxPack = 512 << 20
	// sizeBytes is the length of the size that precedes each content in the pack.
	sizeBytes = 4
	// slack is how much the pack and the journal may grow, beyond half of what
	// they started with, before they are written afresh.
	slack = 16 << 20
)

// A baseline is a tree's two files, which let it outlive a killed process: the
// pack, with copies of content, and a journal of its entries.
type baseline struct {
	dir string

	mu          sync.Mutex
	lock        *flock.Flock
	copies, log *os.File
	packed      int64
	tidied      int64 // the size of both files when they held nothing outdated
	err         error // from opening
	exposed     bool
}

// A journalLine sets or removes an entry, or else says whether a command may be at work.
type journalLine struct {
	Path    rawPath `json:"path,omitempty"`
	Entry   *entry  `json:"entry,omitempty"`
	Exposed bool    `json:"exposed,omitempty"`
}

// open makes the files on first use. The caller holds b.mu.
func (b *baseline) open(flags int) error {
	if b.log != nil || b.err != nil {
		return b.err
	}
	if b.err = os.MkdirAll(b.dir, 0o700); b.err != nil {
		return b.err
	}
	b.lock = flock.New(filepath.Join(b.dir, "lock"))
	if _, b.err = b.lock.TryLock(); b.err == nil {
		b.copies, b.err = os.OpenFile(filepath.Join(b.dir, "pack"), os.O_RDWR|os.O_CREATE|flags, 0o600)
	}
	if b.err == nil {
		b.packed, b.err = b.copies.Seek(0, io.SeekEnd)
	}
	if b.err == nil {
		b.log, b.err = os.OpenFile(filepath.Join(b.dir, "journal"), os.O_RDWR|os.O_CREATE|os.O_APPEND|flags, 0o600)
	}
	return b.err
}

// pack keeps data, and returns where.
func (b *baseline) pack(data []byte) (at int64, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.open(os.O_TRUNC); err != nil {
		return 0, err
	}
	if at = b.packed + sizeBytes; at+int64(len(data)) > maxPack {
		return 0, fmt.Errorf("this session's copies have reached %d MiB", maxPack>>20)
	}
	if _, err := b.copies.WriteAt(binary.BigEndian.AppendUint32(nil, uint32(len(data))), b.packed); err != nil {
		return 0, err
	}
	if _, err := b.copies.WriteAt(data, at); err != nil {
		return 0, err
	}
	b.packed = at + int64(len(data))
	return at, nil
}

func unpack(copies *os.File, at int64) ([]byte, error) {
	var size [sizeBytes]byte
	if _, err := copies.ReadAt(size[:], at-sizeBytes); err != nil {
		return nil, err
	}
	data := make([]byte, min(binary.BigEndian.Uint32(size[:]), maxFile))
	_, err := copies.ReadAt(data, at)
	return data, err
}

func (b *baseline) size() int64 {
	logged, _ := b.log.Seek(0, io.SeekEnd) // 0 if there is no journal
	return b.packed + logged
}

// tidy drops the copies and lines of versions that have since been replaced, or a
// long session would fill the pack. It voids the changes that were found so far.
func (t *Tree) tidy() {
	if t.log == nil || t.size() < t.tidied*3/2+t.slack {
		return
	}
	old := t.copies
	defer old.Close()
	t.warnOf(errors.Join(t.log.Close(), t.lock.Close(), os.Remove(old.Name())))
	t.log, t.packed = nil, 0
	repack := func(v *version) {
		if v.At > 0 {
			data, _ := unpack(old, v.At) // damage shows in the sum
			at, err := t.pack(data)
			v.At = at
			t.warnOf(err)
		}
	}
	for path, v := range t.edited {
		repack(&v)
		t.edited[path] = v
	}
	lines := t.root.lines(string(t.Workspace), nil)
	for _, line := range lines {
		repack(&line.Entry.version)
	}
	t.warnOf(t.write(append(lines, journalLine{Exposed: t.exposed})...))
	t.tidied = t.size()
}

// lines appends those that set all the entries below e, which is at path.
func (e *entry) lines(path string, lines []journalLine) []journalLine {
	if e.folder != nil {
		for _, child := range e.folder.entries {
			at := join(path, child.name)
			lines = child.lines(at, append(lines, journalLine{Path: rawPath(at), Entry: child}))
		}
	}
	return lines
}

// journal writes down what a scan found.
func (b *baseline) journal(found []*finding) error {
	var lines []journalLine
	for _, f := range found {
		if f.differs() {
			lines = append(lines, journalLine{Path: rawPath(f.path), Entry: f.entry})
		}
	}
	return b.write(lines...)
}

func (b *baseline) write(lines ...journalLine) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.open(os.O_TRUNC); err != nil || len(lines) == 0 {
		return err
	}
	w := bufio.NewWriterSize(b.log, min(len(lines), 256)*256)
	enc := json.NewEncoder(w)
	for _, line := range lines {
		if err := enc.Encode(line); err != nil {
			return err
		}
	}
	return w.Flush()
}

// Expose says whether a command may be changing files. If the process dies while
// one may, [Tree.Recover] finds what it did.
func (t *Tree) Expose(exposed bool) {
	if exposed != t.exposed {
		t.exposed = exposed
		t.warnOf(t.write(journalLine{Exposed: exposed}))
	}
}

// Exposed returns what [Tree.Expose] was last told, by this process or the one recovered.
func (t *Tree) Exposed() bool { return t.exposed }

// Recover is for a new tree. It returns what has changed since a tree with the
// same Dir was left exposed, if one was.
func (t *Tree) Recover(ctx context.Context) ([]Change, error) {
	entries, exposed := t.replay()
	if !exposed {
		return nil, nil
	}
	t.exposed, t.root.folder = true, &folder{}
	t.warnOf(cmp.Or(t.open(0), t.write(journalLine{Exposed: true}))) // the line ends a torn one
	entries[string(t.Workspace)] = &t.root
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		e := entries[path]
		if e.name = filepath.Base(path); e.Mode.IsDir() {
			e.folder = &folder{}
		}
		if parent := entries[filepath.Dir(path)]; e != &t.root && parent != nil && parent.folder != nil {
			parent.folder.entries = append(parent.folder.entries, e)
		}
	}
	return t.scan(ctx, reread)
}

func (t *Tree) replay() (entries map[string]*entry, exposed bool) {
	f, err := os.Open(filepath.Join(t.dir, "journal"))
	if err != nil {
		return nil, false
	}
	defer f.Close()
	entries = map[string]*entry{}
	for lines := bufio.NewScanner(f); lines.Scan(); {
		var line journalLine
		switch {
		case json.Unmarshal(lines.Bytes(), &line) != nil: // torn by the kill
		case line.Path == "":
			exposed = line.Exposed
		case line.Entry == nil:
			delete(entries, string(line.Path))
		default:
			entries[string(line.Path)] = line.Entry
		}
	}
	return entries, exposed
}

// Close removes the tree's files.
func (t *Tree) Close() error {
	var err error
	if t.log != nil {
		err = errors.Join(t.copies.Close(), t.log.Close(), t.lock.Close())
	}
	err = errors.Join(err, os.RemoveAll(t.dir))
	_ = os.Remove(filepath.Dir(t.dir)) // which stays if it holds snapshots
	return err
}
