// Package markup takes out of a model's text the markup that its server should
// have consumed, and turns the tool calls among it into ordinary ones.
package markup

import (
	"context"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

type model struct{ llm.Model }

// Wrap returns a model whose deltas and replies are those of m without the noise.
func Wrap(m llm.Model) llm.Model { return model{m} }

func (m model) Stream(ctx context.Context, req llm.Request, emit func(event.Delta)) (event.Reply, error) {
	var live filter
	show := func(text string) {
		if text != "" {
			emit(event.Delta{Text: text})
		}
	}
	reply, err := m.Model.Stream(ctx, req, func(d event.Delta) {
		if d.Reasoning {
			emit(d)
		} else {
			show(live.pass(d.Text, false))
		}
	})
	if err != nil {
		return reply, err
	}
	show(live.pass("", true))
	reply.Parts = m.clean(reply.Parts, req.Tools)
	return reply, nil
}

// clean filters the text parts as one stream, which is how they were shown. A
// call that is found follows the part in which its block ended.
func (m model) clean(parts []event.Part, tools []event.ToolSpec) (cleaned []event.Part) {
	var f filter
	for i, p := range parts {
		if p.Kind != event.PartText {
			cleaned = append(cleaned, p)
			continue
		}
		text := f.pass(p.Text, !slices.ContainsFunc(parts[i+1:], isText))
		// Gemini signs a part as it stands. In other formats Wire only labels it.
		if text != p.Text && m.Info().Format == event.FormatGemini {
			p.Wire = nil
		}
		if p.Text = text; text != "" || p.Wire != nil {
			cleaned = append(cleaned, p)
		}
		for _, found := range f.calls {
			cleaned = append(cleaned, event.Part{Kind: event.PartCall, Call: found.call(tools)})
		}
		f.calls = nil
	}
	return cleaned
}

func isText(p event.Part) bool { return p.Kind == event.PartText }

// filler is a token that MiniMax leaks anywhere, even inside other markup.
const filler = "]<]minimax[>["

// A filter cleans one stream of text. It acts on a byte only once nothing that
// follows could change the outcome, so it does not matter how the stream is split.
type filter struct {
	markup
	held string // could be the start of filler
}

// pass takes the next piece of the stream and returns what is safe to show.
func (f *filter) pass(text string, last bool) string {
	if f.held == "" && f.idle() && !strings.ContainsAny(text, "<]") {
		f.code.read(text)
		return text
	}
	text, f.held = f.held+text, ""
	for text != "" {
		switch i := strings.IndexByte(text, filler[0]); {
		case i < 0:
			f.read(text, false)
			text = ""
		case i > 0:
			f.read(text[:i], false)
			text = text[i:]
		case strings.HasPrefix(text, filler) && !f.quoting(filler[0]):
			text = text[len(filler):]
		case len(text) < len(filler) && strings.HasPrefix(filler, text) && !last && !f.quoting(filler[0]):
			f.held, text = text, ""
		default:
			f.read(text[:1], false)
			text = text[1:]
		}
	}
	f.read("", last)
	shown := string(f.shown)
	f.shown = f.shown[:0]
	return shown
}
