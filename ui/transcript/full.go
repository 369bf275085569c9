package transcript

import (
	"cmp"
	"slices"

	"github.com/vtcode-go/vtcode/ui/pager"
)

// An outputPreview is a run of expanded blocks with part of a command's output.
type outputPreview struct {
	from, to int
	// path is the file with all the output so far, and session the command if
	// more than one call reads it. Either may be empty.
	path, session string
}

// Full returns the session as it now stands, with the whole output of each
// command where its file still exists. Later records do not change it.
func (t *Transcript) Full() pager.Source {
	chain := []pager.Source{slices.Concat(t.thought.whole.Blocks(), t.reply.Blocks())}
	files := &pager.Files{Format: outputFormat()}
	past := t.past(expanded)
	end := past.Len()
	// A file repeats what earlier calls read, so it is shown once, at the last.
	shown := map[string]bool{}
	for _, p := range slices.Backward(t.previews) {
		command := cmp.Or(p.session, p.path)
		var whole pager.Source = pager.Blocks{}
		if !shown[command] && !shown[p.path] {
			file, err := files.Open(p.path)
			if err != nil {
				continue
			}
			whole, shown[command], shown[p.path] = file, true, true
		}
		chain, end = append(chain, pager.Slice(past, p.to, end), whole), p.from
	}
	chain = append(chain, pager.Slice(past, 0, end))
	slices.Reverse(chain)
	return pager.Chain(chain...)
}
