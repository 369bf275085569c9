package guard

import (
	"hash/maphash"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// maxEvidence is more lines than a model still has in view. It bounds the
// evidence of a runtime that compacts by itself.
const maxEvidence = 1 << 17

// Evidence is the lines of output that the model has been shown.
type Evidence struct {
	seed  maphash.Seed
	lines map[uint64]struct{}
}

// Add notes the lines of a result, and reports whether any was new. Output that
// failed or was cut off, and an image, never count as a repeat.
func (e *Evidence) Add(r event.Result) (fresh bool) {
	if e.lines == nil || len(e.lines) > maxEvidence {
		e.seed, e.lines = maphash.MakeSeed(), map[uint64]struct{}{}
	}
	known := len(e.lines)
	for line := range strings.Lines(r.Output) {
		e.lines[maphash.String(e.seed, strings.TrimSpace(line))] = struct{}{}
	}
	return len(e.lines) > known || r.Failed() || r.Partial || r.Process != nil && r.Process.SpoolPath != "" || len(r.Images) > 0
}
