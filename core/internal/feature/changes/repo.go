package changes

import (
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

// gitTimeout bounds a call to Git, which a pipe in place of one of its files would hang.
const gitTimeout = 20 * time.Second

// withGitTimeout bounds a call to Git about a number of objects.
func withGitTimeout(ctx context.Context, objects int) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, gitTimeout+time.Duration(objects)*time.Millisecond)
}

// A repo is a repository that holds some of the workspace. Its index is read only
// once there is a question for it.
type repo struct {
	git.Repo
	warn           func(string)
	index, objects string
	indexStamp     stamp
	seed           maphash.Seed

	mu    sync.Mutex
	asked bool
	// tracked has the hash of each path in the index and each folder above one, in
	// order. The paths themselves would take megabytes.
	tracked []uint64
}

func (t *tree) repoAt(dir string) *repo {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.repos[dir] == nil {
		own, common := ignore.GitDirs(dir)
		r := &repo{Repo: git.Offline(dir, t.Env), warn: t.Warn, index: join(own, "index"), objects: join(common, "objects"), seed: maphash.MakeSeed()}
		r.indexStamp, _ = lstat(r.index)
		t.repos[dir] = r
	}
	return t.repos[dir]
}

// repoOf returns the innermost repository that holds path, or nil.
func (t *tree) repoOf(path string) *repo {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if r := t.repos[dir]; r != nil {
			return r
		}
	}
	return nil
}

// refreshRepos reports whether any repository has come to track other files.
func (t *tree) refreshRepos(ctx context.Context) (changed bool) {
	for _, r := range t.repos {
		now, _ := lstat(r.index)
		if now == r.indexStamp {
			continue
		}
		if r.indexStamp = now; r.asked {
			before := r.tracked
			r.readTracked(ctx)
			changed = changed || !slices.Equal(before, r.tracked)
		}
	}
	return changed
}

func (r *repo) readIndex(visit func(git.IndexEntry)) error {
	f, _, err := textfile.Open(r.index)
	if err != nil {
		return nil //nolint:nilerr // with no index nothing is tracked
	}
	defer f.Close()
	return git.ReadIndex(f, visit)
}

func (r *repo) readTracked(ctx context.Context) {
	r.tracked = nil
	var lastFolder []byte
	add := func(path []byte) {
		r.tracked = append(r.tracked, maphash.Bytes(r.seed, path))
		folder := path[:bytes.LastIndexByte(path, '/')+1]
		if bytes.Equal(folder, lastFolder) {
			return
		}
		lastFolder = append(lastFolder[:0], folder...)
		for i, c := range folder {
			if c == '/' {
				r.tracked = append(r.tracked, maphash.Bytes(r.seed, folder[:i]))
			}
		}
	}
	if r.readIndex(func(e git.IndexEntry) { add(e.Path) }) != nil {
		ctx, cancel := withGitTimeout(ctx, 0)
		defer cancel()
		out, err := r.Output(ctx, "ls-files", "-z")
		if err != nil {
			r.warn(fmt.Sprintf("Git cannot list the files of %s, so tracked files that ignore rules match are taken for ignored: %v", r.Dir, err))
		}
		for path := range bytes.SplitSeq(out, []byte{0}) {
			add(path)
		}
	}
	slices.Sort(r.tracked)
	r.tracked = slices.Compact(r.tracked)
}

// tracks reports whether the index has path, or anything below it.
func (r *repo) tracks(ctx context.Context, path string) bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.asked {
		r.asked = true
		r.readTracked(ctx)
	}
	_, found := slices.BinarySearch(r.tracked, maphash.String(r.seed, tool.Workspace(r.Dir).Show(path)))
	return found
}

// useGitCopies takes Git's copy as the backup of each unread file that is as the index recorded it.
func (t *tree) useGitCopies(ctx context.Context, r *repo) {
	top, prefix := t.find(r.Dir), ""
	if !t.Workspace.Contains(r.Dir) {
		top, prefix = &t.root, tool.Workspace(r.Dir).Show(string(t.Workspace))+"/"
	}
	m := t.mirrorOf(r.objects)
	sizes := m.readSizes()
	var unproven []*entry
	var ids []git.ObjectID
	var folderPath []byte
	in := top
	// What an unreadable index did give is still right.
	_ = r.readIndex(func(recorded git.IndexEntry) {
		path, inside := bytes.CutPrefix(recorded.Path, []byte(prefix))
		if !inside || !recorded.Plain {
			return
		}
		slash := bytes.LastIndexByte(path, '/') + 1
		if !bytes.Equal(path[:slash], folderPath) {
			folderPath = append(folderPath[:0], path[:slash]...)
			in = top.below(string(folderPath), "/")
		}
		e := in.below(string(path[slash:]), "/")
		// A file as new as the index may have changed again within that tick.
		unchanged := e.needsReading() && e.mtime == recorded.Mtime && (e.ctime == recorded.Ctime || !gitRecordsCtime) && e.ctime < r.indexStamp.mtime
		switch {
		case !unchanged || e.size > maxFile || e.size != int64(recorded.Size) || e.name == ".gitignore":
		case sizes.has(recorded.ID, e.size):
			e.sum, e.backup = digest(recorded.ID), inGit
		default:
			unproven, ids = append(unproven, e), append(ids, recorded.ID)
		}
	})
	// Git's copy of a file that went through a filter, or had its line ends changed,
	// has another size.
	ctx, cancel := withGitTimeout(ctx, len(ids))
	defer cancel()
	r.Sizes(ctx, ids, func(i int, size int64) {
		if e := unproven[i]; e.size == size {
			e.sum, e.backup = digest(ids[i]), inGit
			sizes.add(ids[i], size)
		}
	})
	m.writeSizes(sizes)
}

// fetch moves the backup of each revision, by path, from Git to the store, since
// Git keeps a copy only while a commit or the index has it. It takes at most room
// bytes, and returns how many it took.
func (t *tree) fetch(ctx context.Context, revisions map[string]*revision, room int64) (taken int64) {
	byRepo := map[*repo][]string{}
	for path, r := range revisions {
		if r.backup != inGit {
			continue
		}
		if r.backup = noRoom; taken+r.size <= room {
			r.backup, taken = notWritten, taken+r.size
			for dir := path; t.repoOf(dir) != nil; dir = t.repoOf(dir).Dir {
				byRepo[t.repoOf(dir)] = append(byRepo[t.repoOf(dir)], path)
			}
		}
	}
	for r, paths := range byRepo {
		for _, from := range []git.Repo{r.Repo, t.mirrorOf(r.objects).repo(t.Env)} {
			paths = slices.DeleteFunc(paths, func(path string) bool { return revisions[path].backup != notWritten })
			ids := make([]git.ObjectID, len(paths))
			for i, path := range paths {
				ids[i] = git.ObjectID(revisions[path].sum)
			}
			ctx, cancel := withGitTimeout(ctx, len(ids))
			from.Blobs(ctx, ids, func(i int, data []byte) {
				if wanted := revisions[paths[i]]; digestOf(data) == wanted.sum {
					*wanted = t.keep(paths[i], *wanted, data)
				}
			})
			cancel()
		}
	}
	return taken
}
