package changes

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
)

// A journal lets a tree outlive a killed process. It has every entry as it was last
// recorded, and says what was at work on the files. It is a run of frames, each
// with a kind, a size and a checksum.
//
// An entry gets its new revision here only after a snapshot has the old one, so a
// kill between the two finds a change twice and never loses it.
type journal struct {
	path   string
	folder *sessionFolder

	file    *os.File
	size    int64
	entries []byte // noted, and not yet written
	status  frameKind
	err     error // the first failure, after which nothing is written
}

type frameKind byte

const (
	entriesFrame frameKind = 'E'
	// An intentFrame holds until the next of the two kinds below.
	intentFrame frameKind = 'I'
	// runningFrame says that a command may be changing files, and idleFrame that none is.
	runningFrame frameKind = 'R'
	idleFrame    frameKind = 'S'

	frameHeadSize = 9
	// frameSize is where a frame of entries is cut when a whole tree is written.
	frameSize = 64 << 10
)

// An intent is what an edit or a restore is about to do, or a command may do to
// files that the tree lacks.
type intent struct {
	// Restore says that it is finished after a kill. An edit is rolled back.
	Restore bool `json:"restore,omitempty"`
	// Announced says that the steps have their After. For an edit that lacks the mode.
	Announced bool   `json:"announced,omitempty"`
	Steps     []step `json:"steps"`
}

// note sets the entry at a path, or removes it if e is nil, as of the next commit.
func (j *journal) note(path string, e *entry) { j.entries = appendEntry(j.entries, path, "", e) }

// appendEntry encodes the entry at dir, or at name in dir.
func appendEntry(b []byte, dir, name string, e *entry) []byte {
	if e == nil {
		e = &entry{}
	}
	b = append(b, dir...)
	if name != "" {
		b = append(append(b, separator...), name...)
	}
	var racy byte
	if e.racy {
		racy = 1
	}
	b = append(append(b, 0, byte(e.class), byte(e.backup), racy), e.sum[:]...)
	for _, n := range [...]uint64{uint64(e.mode), uint64(e.size), uint64(e.mtime), uint64(e.ctime), e.inode} {
		b = binary.BigEndian.AppendUint64(b, n)
	}
	return b
}

// encodedEntry is what follows an entry's path and its NUL.
type encodedEntry struct {
	Class              class
	Backup             backup
	Racy               bool
	Sum                digest
	Mode               uint64
	Size, Mtime, Ctime int64
	Inode              uint64
}

// commit writes the entries noted so far, and whether a command may be at work.
func (j *journal) commit(running bool) error {
	status := idleFrame
	if running {
		status = runningFrame
	}
	var frames []byte
	if len(j.entries) > 0 {
		frames, j.entries = appendFrame(nil, entriesFrame, j.entries), nil
	}
	if status != j.status && (j.file != nil || running) {
		frames, j.status = appendFrame(frames, status, nil), status
	}
	return j.write(frames)
}

// intend writes what is about to be done. It holds until the next commit.
func (j *journal) intend(i intent) error {
	data, err := json.Marshal(i)
	if err != nil {
		return err
	}
	j.status = intentFrame
	return j.write(appendFrame(nil, intentFrame, data))
}

func appendFrame(b []byte, kind frameKind, body []byte) []byte {
	b = binary.BigEndian.AppendUint32(append(b, byte(kind)), uint32(len(body)))
	b = binary.BigEndian.AppendUint32(b, crc32.Update(uint32(kind), crc32.IEEETable, body))
	return append(b, body...)
}

func (j *journal) write(frames []byte) error {
	if len(frames) == 0 || j.err != nil {
		return j.err
	}
	if j.folder.unrecovered != nil {
		return j.folder.unrecovered
	}
	if j.file == nil {
		if j.err = j.folder.open(); j.err == nil {
			j.file, j.err = os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		}
		j.folder.syncer.wrote(j.folder.dir)
	}
	if j.err == nil {
		_, j.err = j.file.Write(frames)
		j.size += int64(len(frames))
		j.folder.syncer.wrote(j.path)
	}
	return j.err
}

// rewrite starts the journal afresh from a tree. No command may be at work.
func (j *journal) rewrite(root *entry, path string) error {
	if err := j.close(); err != nil {
		return err
	}
	var body, frame []byte
	flush := func() {
		frame, body = appendFrame(frame[:0], entriesFrame, body), body[:0]
		_ = j.write(frame) // the error is kept for the last
	}
	root.each(path, func(dir string, e *entry) {
		if body = appendEntry(body, dir, e.name, e); len(body) > frameSize {
			flush()
		}
	})
	flush()
	return j.commit(false)
}

func (j *journal) close() (err error) {
	if j.file != nil {
		err = j.file.Close()
	}
	*j = journal{path: j.path, folder: j.folder}
	return err
}

// An interruption is what a journal says of the moment when its process died.
type interruption struct {
	entries map[string]*entry
	running bool
	intent  *intent
	// unwatched are the files and folders that a journal of format 1 knows nothing of.
	unwatched []string
}

// readJournal reads up to the first frame that is torn.
func readJournal(file io.Reader) (i interruption) {
	i.entries = map[string]*entry{}
	var entryFrames [][]byte
	for r := bufio.NewReader(file); ; {
		kind, body, err := readFrame(r)
		switch {
		case err != nil && i.running:
			for _, frame := range entryFrames {
				i.decodeEntries(frame)
			}
			return i
		case err != nil:
			return i
		case kind == entriesFrame:
			entryFrames = append(entryFrames, body)
		case kind == intentFrame:
			i.intent = new(intent)
			if json.Unmarshal(body, i.intent) != nil {
				i.intent = nil
			}
		default:
			i.running, i.intent = kind == runningFrame, nil
		}
	}
}

func readFrame(r io.Reader) (frameKind, []byte, error) {
	var head [frameHeadSize]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, nil, err
	}
	size := int64(binary.BigEndian.Uint32(head[1:]))
	body, err := io.ReadAll(io.LimitReader(r, size))
	intact := int64(len(body)) == size && crc32.Update(uint32(head[0]), crc32.IEEETable, body) == binary.BigEndian.Uint32(head[5:])
	if err != nil || !intact || head[0] == 0 {
		return 0, nil, errors.Join(err, io.ErrUnexpectedEOF)
	}
	return frameKind(head[0]), body, nil
}

func (i interruption) decodeEntries(frame []byte) {
	for {
		path, rest, _ := bytes.Cut(frame, []byte{0})
		var e encodedEntry
		size, err := binary.Decode(rest, binary.BigEndian, &e)
		if err != nil {
			return
		}
		frame = rest[size:]
		s := stamp{mode: fs.FileMode(e.Mode), size: e.Size, mtime: e.Mtime, ctime: e.Ctime, inode: e.Inode}
		if s == (stamp{}) {
			delete(i.entries, string(path))
		} else {
			i.entries[string(path)] = &entry{revision: revision{s, e.Sum, e.Backup}, class: e.Class, racy: e.Racy}
		}
	}
}
