package changes

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	listName = "changes.jsonl"
	// maxSnapshot is the most that a snapshot takes from Git, or a restore saves first.
	maxSnapshot = 512 << 20
)

// errMissing says that a snapshot is gone or damaged.
var errMissing = errors.New("a snapshot is missing: it was pruned or damaged, or checkpointing was off")

// A snapshot is a folder with a list of the changes of one turn, or of one restore.
// The list is a header and then a line for each step. The content from before the
// steps is in the session's content store.
//
// A list of format 1 has no header, and its content lies beside it in files named by digest.
type list struct {
	header
	steps []step
}

type header struct {
	Format int `json:"format"`
	// Temporary says that checkpointing is off, so it serves only until the session closes.
	Temporary bool `json:"temporary,omitempty"`
}

// A step is a change at one path.
type step struct {
	Path   rawPath `json:"path"`
	Before state   `json:"before,omitzero"`
	After  state   `json:"after,omitzero"`
	// Inode and Size are those of Before.
	Inode uint64 `json:"inode,omitempty"`
	Size  int64  `json:"size,omitempty"`
	// Saved says that the store has the content of Before, and Missing why it does not.
	// Only a path's first step in a snapshot needs it.
	Saved   bool   `json:"saved,omitempty"`
	Missing string `json:"missing,omitempty"`
	// Kept is a file with the content of Before, which the user wrote within the turn.
	Kept rawPath `json:"kept,omitempty"`

	// Unsure says that the change may have been the user's, and Direct that vtcode
	// itself wrote the file.
	Unsure bool `json:"unsure,omitempty"`
	Direct bool `json:"direct,omitempty"`
	// Moved says that the content of After came from another path.
	Moved bool `json:"moved,omitempty"`
	// From and To are the times between which it happened, in Unix milliseconds.
	From int64 `json:"from,omitempty"`
	To   int64 `json:"to,omitempty"`

	// Ignored says that Git ignores the path, and Output that a check or a background
	// job wrote it as well. Repository says that it is in a .git folder.
	Ignored    bool `json:"ignored,omitempty"`
	Output     bool `json:"output,omitempty"`
	Repository bool `json:"repository,omitempty"`
	// Unlisted says that the log leaves it out.
	Unlisted bool `json:"unlisted,omitempty"`
}

func newStep(c change) step {
	now := time.Now().UnixMilli()
	return step{
		Path: rawPath(c.path), Before: c.before.state(), After: c.after.state(), Inode: c.before.inode, Size: c.before.size,
		Moved: c.moved, From: now, To: now, Ignored: c.class == ignored, Repository: c.class.isInGitFolder(),
	}
}

// setBackup says what became of the content of Before.
func (s *step) setBackup(b backup) {
	s.Saved, s.Missing = b == inStore && s.Before.hasContent(), b.missing()
}

// readList returns all that can be read of a snapshot's list, even with [errMissing].
func readList(dir string) (l list, err error) {
	data, err := os.ReadFile(join(dir, listName))
	if err != nil || len(data) == 0 {
		return l, errMissing
	}
	for line := range bytes.Lines(data) {
		var next struct {
			header
			step
		}
		switch {
		case !bytes.HasSuffix(line, []byte("\n")) && l.Format > 0: // a kill cut it short, and recovery found it again
		case json.Unmarshal(line, &next) != nil:
			err = errMissing
		case next.Format > 0:
			l.header = next.header
		case !filepath.IsAbs(string(next.Path)):
			err = errMissing
		default:
			l.steps = append(l.steps, next.step)
		}
	}
	return l, err
}

func isTemporary(dir string) bool {
	f, err := os.Open(join(dir, listName))
	if err != nil {
		return false
	}
	defer f.Close()
	line, _ := bufio.NewReader(f).ReadBytes('\n')
	var h header
	return json.Unmarshal(line, &h) == nil && h.Temporary
}

// A snapshotWriter adds steps to one snapshot.
type snapshotWriter struct {
	header
	dir    string
	folder *sessionFolder
	// latest has the state that the last step left at each path.
	latest  map[string]state
	fetched int64 // bytes taken from Git
	size    int64 // of the list
}

// createSnapshot makes a snapshot with no steps. Even with an error, the writer
// can be tried again.
func (f *sessionFolder) createSnapshot(name string, temporary bool) (*snapshotWriter, error) {
	w := &snapshotWriter{header: header{2, temporary}, dir: join(f.dir, name), folder: f, latest: map[string]state{}}
	return w, w.append(nil)
}

// append writes all of steps or none.
func (w *snapshotWriter) append(steps []step) error {
	var lines bytes.Buffer
	enc := json.NewEncoder(&lines)
	if w.size == 0 {
		if err := errors.Join(w.folder.open(), os.MkdirAll(w.dir, 0o700), enc.Encode(w.header)); err != nil {
			return err
		}
		w.folder.syncer.wrote(w.dir, w.folder.dir, filepath.Dir(w.folder.dir))
	}
	for _, s := range steps {
		if err := enc.Encode(s); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(join(w.dir, listName), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err := f.WriteAt(lines.Bytes(), w.size); err != nil {
		return errors.Join(err, f.Truncate(w.size), f.Close())
	}
	w.size += int64(lines.Len())
	w.folder.syncer.wrote(f.Name())
	for _, s := range steps {
		w.latest[string(s.Path)] = s.After
	}
	return f.Close()
}

// keepAside puts content in a plain file of the snapshot, and returns its path.
func (w *snapshotWriter) keepAside(path string, sum digest) (string, error) {
	data, err := w.folder.content.get(sum)
	if err != nil {
		return "", err
	}
	kept := join(w.dir, fmt.Sprintf("%.8s-%.200s", sum, filepath.Base(path)))
	w.folder.syncer.wrote(kept, w.dir)
	return kept, os.WriteFile(kept, data, 0o600)
}
