package planning

import (
	"context"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

var openers, closers = [...]string{"<proposed_plan>", "<plan>"}, [...]string{"</proposed_plan>", "</plan>"}

// opener returns where the first opening tag at or after from starts and ends,
// or -1. One that follows a backtick is only being talked about.
func opener(text string, from int) (start, end int) {
	for i := from; i < len(text); i++ {
		if text[i] != '<' || i > 0 && text[i-1] == '`' {
			continue
		}
		for _, tag := range openers {
			if strings.HasPrefix(text[i:], tag) {
				return i, i + len(tag)
			}
		}
	}
	return -1, -1
}

// A block is the stretch of a reply from its first opening tag to its last
// closing one, or else to its end.
type block struct {
	// whole has the tags, and is empty if the reply has no block.
	whole, body string
	closed      bool
	// after is where the rest of the reply starts.
	after int
}

func findBlock(text string) block {
	start, inside := opener(text, 0)
	if start < 0 {
		return block{}
	}
	b := block{body: text[inside:], after: len(text)}
	for _, tag := range closers {
		if i := strings.LastIndex(text[inside:], tag); i >= 0 && (!b.closed || i > len(b.body)) {
			b.body, b.closed, b.after = text[inside:inside+i], true, inside+i+len(tag)
		}
	}
	b.whole = text[start:b.after]
	return b
}

// HideBlocks returns a model whose deltas leave out a plan's block, and whose
// replies name it as hidden. The user sees a plan once, when it is ready.
func HideBlocks(m llm.Model) llm.Model { return hider{m} }

type hider struct{ llm.Model }

func (h hider) Stream(ctx context.Context, req llm.Request, emit func(event.Delta)) (event.Reply, error) {
	c := curtain{emit: emit}
	reply, err := h.Model.Stream(ctx, req, c.add)
	if err == nil {
		c.end()
		reply.Hidden = findBlock(reply.Text()).whole
	}
	return reply, err
}

// A curtain passes deltas on until a block opens. Where the block ends is known
// only when the reply does.
type curtain struct {
	emit  func(event.Delta)
	text  strings.Builder
	shown int
	drawn bool
}

func (c *curtain) add(d event.Delta) {
	if d.Reasoning {
		c.emit(d)
		return
	}
	c.text.WriteString(d.Text)
	if c.drawn {
		return
	}
	text := c.text.String()
	safe, _ := opener(text, c.shown)
	c.drawn = safe >= 0
	if !c.drawn {
		safe = len(text)
		if i := strings.LastIndexByte(text[c.shown:], '<'); i >= 0 && couldOpen(text[c.shown+i:]) {
			safe = c.shown + i
		}
	}
	c.show(safe)
}

func couldOpen(tail string) bool {
	return strings.HasPrefix(openers[0], tail) || strings.HasPrefix(openers[1], tail)
}

func (c *curtain) end() {
	c.shown = max(c.shown, findBlock(c.text.String()).after)
	c.show(c.text.Len())
}

func (c *curtain) show(upTo int) {
	if upTo > c.shown {
		c.emit(event.Delta{Text: c.text.String()[c.shown:upTo]})
		c.shown = upTo
	}
}
