package transcript

import (
	"strings"

	"github.com/vtcode-go/vtcode/ui/markdown"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// gistBytes is more of a reasoning than one row shows.
const gistBytes = 400

// A reasoning is what the model thinks before a reply. Compact mode folds it to its first line.
type reasoning struct {
	whole markdown.Stream
	start string
	// gist is nil until there is something to read.
	gist *pager.Block
}

func newReasoning() reasoning {
	return reasoning{whole: markdown.Stream{Style: theme.Muted | theme.Italic}}
}

func (r *reasoning) write(text string) {
	r.whole.Write(text)
	if len(r.start) >= gistBytes {
		return
	}
	r.start += styled.Clip(text, gistBytes)
	if line := styled.Summary(strings.ReplaceAll(r.start, "**", ""), theme.Muted|theme.Italic); line != nil {
		r.gist = pager.Row(styled.Join(styled.Text("• Thought: ", theme.Muted), line))
	}
}

// streaming returns the blocks of a reasoning that is not over.
func (t *Transcript) streaming() pager.Blocks {
	switch {
	case t.Expanded():
		return t.thought.whole.Blocks()
	case t.thought.gist == nil:
		return nil
	case t.listing:
		return pager.Blocks{t.thought.gist}
	}
	return pager.Blocks{t.gap, t.thought.gist}
}

func (t *Transcript) keepReasoning() {
	if t.thought.gist != nil {
		t.added[expanded] = append(t.added[expanded], finish(&t.thought.whole)...)
		t.addCompact(pager.Blocks{t.thought.gist})
	}
}
