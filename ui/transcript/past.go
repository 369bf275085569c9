package transcript

import (
	"slices"

	"github.com/vtcode-go/vtcode/ui/pager"
)

// A mode is a way to show calls. Both are kept, so that switching is free.
type mode int

const (
	compact mode = iota
	expanded
	modes
)

// A look is the blocks that one record adds in each mode.
type look [modes]pager.Blocks

// A run says how the compact mode ends, which decides how the next call joins it.
type run struct {
	// listing says that it ends in a call of one row, and commands how many
	// successful commands that row stands for.
	listing  bool
	commands int32
	// names is the start of those commands.
	names string
	// alone says that the call in hand may have changed something, and so shares no row.
	alone bool
}

// A passage is the place of one record in the transcript.
type passage struct {
	// Its blocks hide any of the passages before that reach past starts.
	starts, sizes [modes]int32
	// look is nil if the entry numbered seq gives it again, when drawn after a run.
	look  *look
	seq   int64
	after run
}

// past is the passages so far, in one mode. It is a [pager.Source] that is safe
// for concurrent use.
type past struct {
	passages []passage
	mode     mode
	recall   *recall
}

func (p past) Len() int {
	if len(p.passages) == 0 {
		return 0
	}
	last := &p.passages[len(p.passages)-1]
	return int(last.starts[p.mode] + last.sizes[p.mode])
}

// find returns the passage with block i.
func (p past) find(i int) passage {
	next, _ := slices.BinarySearchFunc(p.passages, i+1, func(e passage, start int) int { return int(e.starts[p.mode]) - start })
	return p.passages[next-1]
}

func (p past) At(i int) *pager.Block {
	at := p.find(i)
	if at.look == nil {
		at.look = p.recall.look(at)
	}
	return at.look[p.mode][i-int(at.starts[p.mode])]
}
