package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// If even a repeated search takes longer than slowSearch, it is not made for every
// command, but rests for searchRest times as long as it took.
const (
	slowSearch = 100 * time.Millisecond
	searchRest = 20
)

// globs are the patterns of hidden paths, with their latest matches. Nil has none.
type globs struct {
	patterns []fspath.Pattern

	mu      sync.Mutex
	tops    map[string]*folder // by the base of the patterns that match at any depth
	matches []string
	stale   time.Time
}

// A folder is what a search keeps of one, so as to list it again only once it has changed.
type folder struct {
	stamp   stamp
	folders map[string]*folder
	// leads are what is left of the patterns after a name here.
	leads []fspath.Pattern
}

// A stamp changes with the names in a folder. The zero one says nothing.
type stamp struct {
	inode uint64
	ctime int64
}

func (g *globs) cover(path string) bool {
	return g != nil && slices.ContainsFunc(g.patterns, func(p fspath.Pattern) bool { return p.Covers(path) })
}

// search returns the paths that match now, unless it is resting.
func (g *globs) search() []string {
	if g == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	start, repeated := time.Now(), g.tops != nil
	if start.Before(g.stale) {
		return g.matches
	}
	g.matches = g.walk()
	if took := time.Since(start); took > slowSearch && repeated {
		g.stale = time.Now().Add(searchRest * took)
	}
	return g.matches
}

// walk returns the paths that match now. The patterns that match at any depth
// below one base share a pass over it.
func (g *globs) walk() (matches []string) {
	deep := map[string][]fspath.DeepPattern{}
	for _, p := range g.patterns {
		if d, ok := p.Deep(); ok {
			deep[p.Base] = append(deep[p.Base], d)
		} else {
			matches = append(matches, p.Search()...) // a malformed pattern is still hidden as a plain name
		}
	}
	tops := map[string]*folder{}
	for base, patterns := range deep {
		tops[base] = orNew(g.tops[base])
		matches = tops[base].search(base, patterns, matches)
	}
	g.tops = tops
	return matches
}

// search appends the matches in and below the folder at path.
func (f *folder) search(path string, patterns []fspath.DeepPattern, matches []string) []string {
	if now := stampOf(path); now == (stamp{}) || now != f.stamp {
		f.stamp = now
		f.list(path, patterns)
	}
	for _, lead := range f.leads {
		matches = append(matches, lead.Search()...)
	}
	for name, inner := range f.folders {
		matches = inner.search(filepath.Join(path, name), patterns, matches)
	}
	return matches
}

func (f *folder) list(path string, patterns []fspath.DeepPattern) {
	entries, err := os.ReadDir(path)
	if err != nil {
		f.stamp = stamp{}
	}
	known := f.folders
	f.folders, f.leads = map[string]*folder{}, nil
	for _, entry := range entries {
		if entry.IsDir() {
			f.folders[entry.Name()] = orNew(known[entry.Name()])
		}
		for _, p := range patterns {
			if p.StartsAt(entry.Name()) {
				f.leads = append(f.leads, fspath.Pattern{Base: filepath.Join(path, entry.Name()), Glob: p.Rest})
			}
		}
	}
}

func orNew(f *folder) *folder {
	if f == nil {
		return &folder{}
	}
	return f
}
