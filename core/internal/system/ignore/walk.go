// Package ignore walks a tree in parallel, leaving out what its ignore files do.
package ignore

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	// maxWorkers is where more threads only contend in the kernel.
	maxWorkers = 12
	// batchSize is how many entries one worker takes, so that all can share a large folder.
	batchSize = 32
)

// A Visitor is told of a file, link or folder by its absolute path, and for a
// folder returns whether to go into it. It is called from several goroutines at
// once and in no fixed order.
type Visitor func(path string, entry fs.DirEntry) (enter bool)

// Walk visits everything below the folder root, an absolute path, except .git
// and what .ignore, .gitignore and .git/info/exclude leave out. It follows no
// link. It returns the folders that it could not read, and ctx's error.
//
// Ignore files above root count up to the top of its repository or, outside
// one, up to the workspace. They do not count if they leave out root itself,
// since that was asked for by name.
func Walk(ctx context.Context, workspace tool.Workspace, root string, visit Visitor) (unreadable []string, err error) {
	w := &walker{visit: visit}
	w.changed.L = &w.mu
	w.list(root, inherited(workspace, root))
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(func() {
			defer crash.Recover(ctx)
			for b, ok := w.take(); ok; b, ok = w.take() {
				w.work(ctx, b)
			}
		})
	}
	workers.Wait()
	return w.unreadable, ctx.Err()
}

// inherited returns the rules that root gets from the folders above it.
func inherited(workspace tool.Workspace, root string) (s scope) {
	exists := func(dir, name string) bool {
		_, err := os.Lstat(join(dir, name))
		return err == nil
	}
	chain := []string{root}
	for dir := root; !git.IsRoot(dir); chain = append(chain, dir) {
		dir = filepath.Dir(dir)
		if dir == chain[len(chain)-1] {
			chain = slices.DeleteFunc(chain, func(dir string) bool { return !workspace.Contains(dir) })
			break
		}
	}
	for i := len(chain) - 1; i > 0; i-- {
		s = s.enter(chain[i], func(name string) bool { return exists(chain[i], name) })
		if s.ignores(chain[i-1], filepath.Base(chain[i-1]), true) {
			s = scope{}
		}
	}
	return s
}

// join is filepath.Join for a clean folder and a name, at a fraction of the cost.
func join(dir, name string) string {
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + name
}

// A batch is some entries of one folder.
type batch struct {
	dir     string
	entries []fs.DirEntry
	scope   scope
}

type walker struct {
	visit Visitor

	mu         sync.Mutex
	changed    sync.Cond
	waiting    []batch
	busy       int
	unreadable []string
}

// list queues the entries of dir.
func (w *walker) list(dir string, outer scope) {
	entries, err := os.ReadDir(dir)
	inner := outer.enter(dir, func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.unreadable = append(w.unreadable, dir)
	}
	for some := range slices.Chunk(entries, batchSize) {
		w.waiting = append(w.waiting, batch{dir, some, inner})
		w.changed.Signal()
	}
}

// take waits for a batch, and fails once there can be no more.
func (w *walker) take() (b batch, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.waiting) == 0 {
		if w.busy == 0 {
			return batch{}, false
		}
		w.changed.Wait()
	}
	w.busy++
	b, w.waiting = w.waiting[len(w.waiting)-1], w.waiting[:len(w.waiting)-1]
	return b, true
}

func (w *walker) work(ctx context.Context, b batch) {
	defer w.done()
	for _, entry := range b.entries {
		path := join(b.dir, entry.Name())
		if ctx.Err() != nil || entry.Name() == ".git" || b.scope.ignores(path, entry.Name(), entry.IsDir()) {
			continue
		}
		if w.visit(path, entry) && entry.IsDir() {
			w.list(path, b.scope)
		}
	}
}

func (w *walker) done() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.busy--
	if w.busy == 0 {
		w.changed.Broadcast()
	}
}
