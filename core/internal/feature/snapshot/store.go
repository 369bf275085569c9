package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	// maxStore is the most that a workspace's snapshots take, and maxSnapshot
	// the most that one of them does.
	maxStore    = 1 << 30
	maxSnapshot = 512 << 20

	stepsName = "changes.jsonl"
	treeName  = "tree"
)

// A Store is the folder of one workspace's snapshots. Each has an ID of the form
// SESSION/NAME and stands alone: a list of changes, and the content from before
// them in files named by sum.
type Store string

// A step is one line of a snapshot's list.
type step struct {
	Path   rawPath `json:"path"`
	Before State   `json:"before,omitzero"`
	After  State   `json:"after,omitzero"`
	// Inode is that of Before.
	Inode uint64 `json:"inode,omitempty"`
	// Saved says that the snapshot has the content of Before.
	Saved bool `json:"saved,omitempty"`
	// Unsure says that the change may have been the user's.
	Unsure bool `json:"unsure,omitempty"`
	// Moved says that the content of After came from another path.
	Moved bool `json:"moved,omitempty"`
}

// TreeDir returns the [Config.Dir] for a session's tree.
func (s Store) TreeDir(session string) string { return filepath.Join(string(s), session, treeName) }

func (s Store) dir(id string) string { return filepath.Join(string(s), filepath.Clean("/"+id)) }

// Has reports whether a snapshot exists.
func (s Store) Has(id string) bool {
	_, ok := lstat(filepath.Join(s.dir(id), stepsName))
	return ok
}

// Sessions returns the IDs of the sessions that have anything in the store.
func (s Store) Sessions() []string {
	names, _ := listNames(string(s)) // no folder, no sessions
	return names
}

// Remove deletes a snapshot or, given a session's ID, all that the session has.
func (s Store) Remove(id string) error {
	if s.dir(id) == string(s) {
		return errors.New("no session is named")
	}
	return os.RemoveAll(s.dir(id))
}

// A Writer adds changes to one snapshot.
type Writer struct {
	dir  string
	seen map[string]bool // the paths whose first state is dealt with
	size int
	err  error
}

// Create returns the writer of a new snapshot, which exists once it is added to.
func (s Store) Create(id string) *Writer { return &Writer{dir: s.dir(id), seen: map[string]bool{}} }

// Abandon removes the snapshot for good.
func (w *Writer) Abandon() {
	w.err = cmp.Or(w.err, errors.New("checkpointing was off for some of it"))
	_ = os.RemoveAll(w.dir) // w.err says more
}

// Add records changes that t found. A snapshot that fails to is removed, since
// half of one would restore a state that never was.
func (w *Writer) Add(ctx context.Context, t *Tree, changes []Change, unsure bool) error {
	if w.err != nil {
		return w.err
	}
	if len(w.seen) == 0 {
		w.err = os.MkdirAll(w.dir, 0o700)
	}
	saved := map[string]bool{}
	first := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return w.seen[c.Path] })
	t.Before(ctx, first, func(c Change, data []byte) {
		if w.err == nil && !t.Mask.Finds(data) && w.size+len(data) <= maxSnapshot {
			w.size += len(data)
			saved[c.Path], w.err = true, w.keep(c.before.Sum, data)
		}
	})
	var lines bytes.Buffer
	enc := json.NewEncoder(&lines)
	for _, c := range changes {
		w.seen[c.Path] = true
		w.err = errors.Join(w.err, enc.Encode(step{rawPath(c.Path), c.before.State, c.after, c.before.inode, saved[c.Path], unsure, c.moved}))
	}
	if w.err == nil {
		w.err = writeFile(filepath.Join(w.dir, stepsName), os.O_APPEND, lines.Bytes())
	}
	if w.err != nil {
		w.Abandon()
	}
	return w.err
}

func (w *Writer) keep(sum string, data []byte) error {
	if err := writeFile(filepath.Join(w.dir, sum), os.O_EXCL, data); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func writeFile(path string, flags int, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flags, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// Prune keeps the newest snapshots: at most count, none older than age, and no
// more than fit in the store. What killed sessions left goes by age and size too.
func (s Store) Prune(count int, age time.Duration) {
	room := int64(maxStore)
	for _, item := range s.items() {
		isTree := filepath.Base(item.dir) == treeName
		if isTree && inUse(item.dir) {
			continue
		}
		if room -= sizeOf(item.dir); !isTree {
			count--
		}
		if count < 0 && !isTree || room < 0 || time.Since(item.changed) > age {
			// What cannot be removed now is tried again next time.
			_ = os.RemoveAll(item.dir)
			_ = os.Remove(filepath.Dir(item.dir))
		}
	}
}

type item struct {
	dir     string
	changed time.Time
}

// items lists the snapshots and trees, newest first.
func (s Store) items() (items []item) {
	for _, session := range s.Sessions() {
		names, _ := listNames(s.dir(session))
		for _, name := range names {
			if info, err := os.Lstat(s.dir(session + "/" + name)); err == nil {
				items = append(items, item{s.dir(session + "/" + name), info.ModTime()})
			}
		}
	}
	slices.Reverse(items) // names rise with time, and settle a tie
	slices.SortStableFunc(items, func(a, b item) int { return b.changed.Compare(a.changed) })
	return items
}

func sizeOf(dir string) (size int64) {
	names, _ := listNames(dir)
	for _, name := range names {
		s, _ := lstat(join(dir, name))
		size += s.Size
	}
	return size
}

func inUse(treeDir string) bool {
	lock := flock.New(filepath.Join(treeDir, "lock"))
	defer lock.Close()
	free, _ := lock.TryLock()
	return !free
}
