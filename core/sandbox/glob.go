package sandbox

import (
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// A search that takes longer than slowSearch is not repeated for every command,
// but rests for searchRest times as long as it took.
const (
	slowSearch = 100 * time.Millisecond
	searchRest = 20
)

// A glob is a pattern of hidden paths, with its latest matches.
type glob struct {
	fspath.Pattern

	mu      sync.Mutex
	matches []string
	stale   time.Time
}

// search returns the paths that match now.
func (g *glob) search() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	start := time.Now()
	if start.Before(g.stale) {
		return g.matches
	}
	g.matches = g.Search() // a malformed pattern is still hidden as a plain name
	if took := time.Since(start); took > slowSearch {
		g.stale = time.Now().Add(searchRest * took)
	}
	return g.matches
}
