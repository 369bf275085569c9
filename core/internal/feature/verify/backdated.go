package verify

import (
	"os"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

// clockError is how far a file's time may lag, as the clock for files is coarse.
const clockError = 50 * time.Millisecond

// touchBackdated gives the present time to each changed file that looks older than
// its change, as after "mv a.c.bak a.c". A build that goes by times would keep the
// earlier code, so the runs up to now say nothing of such a file.
func (c *check) touchBackdated() {
	now := time.Now()
	for path, moment := range c.changedAfter() {
		info, err := os.Lstat(path)
		if err == nil && info.Mode().IsRegular() && info.ModTime().Before(moment.Add(-clockError)) && os.Chtimes(path, time.Time{}, now) == nil {
			c.runs.forget()
		}
	}
}

// changedAfter returns, for each edited file of code, the last known moment at
// which it held something else.
func (c *check) changedAfter() map[string]time.Time {
	changedAfter := map[string]time.Time{}
	for _, original := range c.start.originals {
		if original.Kind == event.FileUpdated && c.files().isCode(original.Path) {
			changedAfter[original.Path] = c.Log.Summary().Started
		}
	}
	for _, one := range c.runs.all() {
		if !one.ended {
			continue
		}
		for _, change := range c.codeChanges(one.endVersion, c.version) {
			if change.Kind == event.FileUpdated {
				changedAfter[c.Workspace.Abs(change.Path)] = one.started
			}
		}
	}
	return changedAfter
}
