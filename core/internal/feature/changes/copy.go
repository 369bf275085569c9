package changes

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

const (
	// maxIgnoredFile is the size of the largest ignored file that is copied.
	maxIgnoredFile = 8 << 20
	// openCost is how many bytes take as long to copy as a file takes to open.
	openCost = 8 << 10
)

// needsReading reports whether e is a file that has been seen to change, and no more.
func (e *entry) needsReading() bool {
	return e != nil && e.stamp != stamp{} && !e.mode.IsDir() && e.sum == digest{}
}

// copyFiles gives each file that a walk found its digest and, if it can, a backup.
func (t *tree) copyFiles(ctx context.Context, w *walk) {
	var cost int64
	weigh := func(e *entry) {
		if e.needsReading() && e.class == source {
			cost += e.size + openCost
		}
	}
	if w.first {
		t.root.each(string(t.Workspace), func(_ string, e *entry) { weigh(e) })
	}
	for _, f := range w.found {
		weigh(f.entry)
	}
	if cost > t.limits.gitCopiesFrom {
		for _, r := range t.repos {
			t.useGitCopies(ctx, r)
		}
	}

	files := slices.DeleteFunc(slices.Clone(w.found), func(f *finding) bool { return !f.entry.needsReading() })
	if w.first {
		t.root.each(string(t.Workspace), func(dir string, e *entry) {
			if e.needsReading() {
				files = append(files, &finding{path: join(dir, e.name), entry: e})
			}
		})
	}
	files = t.withinLimits(ctx, files)
	workers := min(runtime.GOMAXPROCS(0), maxHelpers, len(files)/serialEntries+1)
	share := func(start int) {
		var buffer []byte
		for i := start; i < len(files) && ctx.Err() == nil; i += workers {
			if data := t.copyFile(files[i], buffer); cap(data) > cap(buffer) {
				buffer = data
			}
		}
	}
	var helpers sync.WaitGroup
	for start := 1; start < workers; start++ {
		helpers.Go(func() {
			defer crash.Recover(ctx)
			share(start)
		})
	}
	share(0)
	helpers.Wait()
}

// withinLimits returns the files that fit in the limits, and marks the rest as not
// copied. Ignored files have a limit of their own, so they never crowd out others.
func (t *tree) withinLimits(ctx context.Context, files []*finding) []*finding {
	var work, ignoredFiles []*finding
	for _, f := range files {
		switch e := f.entry; {
		case e.class == skipped, e.class >= ignored && !t.undoes():
			e.skipCopy(noRoom)
		case e.class == ignored && e.size > maxIgnoredFile:
			e.skipCopy(largeIgnored)
		case e.size > maxFile:
			e.skipCopy(tooLarge)
		case e.class == ignored:
			ignoredFiles = append(ignoredFiles, f)
		default:
			work = append(work, f)
		}
	}
	// A tracked file that Git has no copy of holds uncommitted work.
	rankWork := func(f *finding) int {
		switch {
		case f.entry.class == ignoredBySession:
			return 2
		case f.entry.class == repository, t.repoOf(f.path).tracks(ctx, f.path):
			return 0
		}
		return 1
	}
	// What people put in ignored files lies near the top, and what tools put there lies deep.
	depth := func(f *finding) int { return strings.Count(f.path, separator) }
	return append(takeWithin(work, t.limits.copyBytes, rankWork), takeWithin(ignoredFiles, t.limits.ignoredBytes, depth)...)
}

// takeWithin returns the files that fit in room, taken by rank and then the smallest first.
func takeWithin(files []*finding, room int64, rank func(*finding) int) []*finding {
	var total int64
	for _, f := range files {
		total += f.entry.size
	}
	if total <= room {
		return files
	}
	ranks := make(map[*finding]int, len(files))
	for _, f := range files {
		ranks[f] = rank(f)
	}
	slices.SortFunc(files, func(a, b *finding) int {
		return cmp.Or(ranks[a]-ranks[b], cmp.Compare(a.entry.size, b.entry.size), strings.Compare(a.path, b.path))
	})
	return slices.DeleteFunc(files, func(f *finding) bool {
		if f.entry.size > room {
			f.entry.skipCopy(noRoom)
			return true
		}
		room -= f.entry.size
		return false
	})
}

func (e *entry) skipCopy(why backup) { e.sum, e.backup, e.racy = e.digest(), why, false }

// copyFile reads a file into buffer, and returns its content.
func (t *tree) copyFile(f *finding, buffer []byte) []byte {
	now, data := f.entry.load(f.path, buffer)
	if now.sum == f.before.sum && !f.before.backup.isMissing() {
		now.backup = f.before.backup
	} else {
		now = t.keep(f.path, now, data)
	}
	f.entry.revision = now
	return data
}

// keep puts the content of a revision in the store, if it has any and that may be kept.
func (t *tree) keep(path string, r revision, data []byte) revision {
	switch {
	case data == nil:
	case !t.Copies(path):
		r.backup = hidden
	case t.Mask.Finds(data):
		r.backup = holdsKey
	case t.failedToSave(t.session.put(r.sum, data)):
		r.backup = notWritten
	default:
		r.backup = inStore
	}
	return r
}
