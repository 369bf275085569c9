package sandbox

import (
	"os"
	"path/filepath"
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

// A search finds what one pattern matches, or else all the patterns that match at any
// depth below one base. It is safe for concurrent use.
type search struct {
	pattern fspath.Pattern
	deep    []fspath.DeepPattern

	mu       sync.Mutex
	base     folder
	repeated bool
	matches  []string
	stale    time.Time
}

// A folder is remembered by a search, which lists it again only once it has changed.
type folder struct {
	stamp   stamp
	folders map[string]*folder
	// candidates have a matching name of this folder as their base, and the rest of its pattern.
	candidates []fspath.Pattern
}

// A stamp changes with the names in a folder. The zero one says nothing.
type stamp struct {
	inode uint64
	ctime int64
}

func newSearches(patterns []fspath.Pattern) (searches []*search) {
	byBase := map[string]*search{}
	for _, p := range patterns {
		deep, isDeep := p.Deep()
		s := byBase[p.Base]
		if !isDeep || s == nil {
			s = &search{pattern: p}
			searches = append(searches, s)
		}
		if isDeep {
			s.deep, byBase[p.Base] = append(s.deep, deep), s
		}
	}
	return searches
}

// latest returns the paths that match now, unless the search is resting.
func (s *search) latest() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	start := time.Now()
	if start.Before(s.stale) {
		return s.matches
	}
	s.matches = s.run()
	if took := time.Since(start); took > slowSearch && s.repeated {
		s.stale = time.Now().Add(searchRest * took)
	}
	s.repeated = true
	return s.matches
}

func (s *search) run() []string {
	if s.deep == nil {
		return s.pattern.Search() // a malformed pattern is still hidden as a plain name
	}
	return s.base.search(s.pattern.Base, s.deep, nil)
}

// search appends the matches in and below the folder at path.
func (f *folder) search(path string, patterns []fspath.DeepPattern, matches []string) []string {
	if now := stampOf(path); now == (stamp{}) || now != f.stamp {
		f.stamp = now
		f.list(path, patterns)
	}
	for _, candidate := range f.candidates {
		matches = append(matches, candidate.Search()...)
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
	f.folders, f.candidates = map[string]*folder{}, nil
	for _, entry := range entries {
		if entry.IsDir() {
			f.folders[entry.Name()] = orNew(known[entry.Name()])
		}
		for _, p := range patterns {
			if p.StartsAt(entry.Name()) {
				f.candidates = append(f.candidates, fspath.Pattern{Base: filepath.Join(path, entry.Name()), Glob: p.Rest})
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
