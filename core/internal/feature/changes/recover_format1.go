package changes

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"

	"github.com/gofrs/flock"
)

// formerTreeName is the folder in which a session that stored snapshots of format 1
// kept its journal and its copies, and where it left them if it was killed.
const formerTreeName = "tree"

type formerJournalLine struct {
	Path    rawPath `json:"path"`
	Exposed bool    `json:"exposed"`
	Entry   *struct {
		state
		// At is the offset of its content in the pack, after four bytes of size.
		At      int64 `json:"at"`
		Lent    bool  `json:"lent"`
		Racy    bool  `json:"racy"`
		Ignored bool  `json:"ignored"`
		Stamp   struct {
			Size, Mtime, Ctime int64
			Inode              uint64
		} `json:"stamp"`
	} `json:"entry"`
}

// readFormerTree reads such a folder, and moves its copies to the content store.
func readFormerTree(folder *sessionFolder) (i interruption, found bool, err error) {
	dir := join(folder.dir, formerTreeName)
	if !exists(dir) {
		return i, false, nil
	}
	lock := flock.New(join(dir, lockName))
	defer lock.Close()
	if free, _ := lock.TryLock(); !free {
		return i, false, errors.New("another vtcode has the session open")
	}
	text, _ := os.ReadFile(join(dir, "journal")) // with none, nothing had run
	latest := map[string]formerJournalLine{}
	for data := range bytes.Lines(text) {
		var line formerJournalLine
		switch {
		case json.Unmarshal(data, &line) != nil: // torn by the kill
		case line.Path == "":
			i.running = line.Exposed
		default:
			latest[string(line.Path)] = line
		}
	}
	if !i.running {
		return i, true, nil
	}
	pack, err := os.Open(join(dir, "pack"))
	if err != nil {
		return i, false, err
	}
	defer pack.Close()
	i.entries = map[string]*entry{}
	for path, line := range latest {
		old := line.Entry
		if old == nil {
			continue
		} else if old.Ignored {
			i.unwatched = append(i.unwatched, path)
			continue
		}
		s := stamp{mode: old.Mode, size: old.Stamp.Size, mtime: old.Stamp.Mtime, ctime: old.Stamp.Ctime, inode: old.Stamp.Inode}
		e := &entry{revision: revision{s, old.Sum, notRead}, racy: old.Racy}
		switch data := readFormerCopy(pack, old.At); {
		case old.Mode.IsDir():
		case old.Lent:
			e.backup = inGit
		case digestOf(data) != old.Sum:
			e.backup = notWritten
		default:
			e.backup = inStore
			if err := folder.put(old.Sum, data); err != nil {
				return i, false, err
			}
		}
		i.entries[path] = e
	}
	return i, true, nil
}

// readFormerCopy leaves damage for the digest to show.
func readFormerCopy(pack *os.File, at int64) []byte {
	var size [4]byte
	if _, err := pack.ReadAt(size[:], at-int64(len(size))); err != nil {
		return nil
	}
	data := make([]byte, min(binary.BigEndian.Uint32(size[:]), maxFile))
	n, _ := pack.ReadAt(data, at)
	return data[:n]
}
