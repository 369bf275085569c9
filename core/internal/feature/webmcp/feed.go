package webmcp

import (
	"sync"

	"github.com/vtcode-go/vtcode/core/thread"
)

// maxReplay is how many events are kept for a page that lags or reconnects.
const maxReplay = 256

// A feed numbers the session's events from 1, and keeps the latest. Each page
// has its own place in it, so none holds up the session or another page.
type feed struct {
	mu      sync.Mutex
	frames  []eventFrame
	last    int64
	changed chan struct{} // closed by the next event
}

func (f *feed) add(turnID string, ev thread.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last++
	f.frames = append(f.frames[max(len(f.frames)-maxReplay+1, 0):], eventFrame{"event", f.last, turnID, ev})
	close(f.changed)
	f.changed = make(chan struct{})
}

// span returns the earliest place from which no event is missing, and the latest.
func (f *feed) span() (earliest, latest int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.last - int64(len(f.frames)), f.last
}

// after returns the events after a place, and a channel that is closed when
// there are more. It reports false if some of them are no longer kept.
func (f *feed) after(place int64) (frames []eventFrame, more <-chan struct{}, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	first := len(f.frames) - int(f.last-place)
	if first < 0 {
		return nil, nil, false
	}
	return f.frames[first:], f.changed, true
}
