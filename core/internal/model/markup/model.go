// Package markup reads what a model's server should have consumed and passed on
// as text. Calls become ordinary calls, thinking becomes reasoning, and stray
// template tokens are dropped.
package markup

import (
	"context"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

type model struct{ llm.Model }

// Wrap returns a model whose deltas and replies are those of m without the markup.
func Wrap(m llm.Model) llm.Model { return model{m} }

func (m model) Stream(ctx context.Context, req llm.Request, emit func(event.Delta)) (event.Reply, error) {
	live := filter{reader: reader{tools: req.Tools}}
	show := func(text, thought string) {
		if thought != "" {
			emit(event.Delta{Reasoning: true, Text: thought})
		}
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
	return m.clean(reply, req.Tools), nil
}

// clean filters the text parts as one stream, which is how they were shown.
func (m model) clean(reply event.Reply, tools []event.ToolSpec) event.Reply {
	f := filter{reader: reader{tools: tools}}
	if startsInThought(reply.Text()) {
		f.thoughtEnd = thinkEnd
	}
	parts := reply.Parts
	reply.Parts = nil
	for i, p := range parts {
		if p.Kind != event.PartText {
			reply.Parts = append(reply.Parts, p)
			continue
		}
		text, thought := f.pass(p.Text, !slices.ContainsFunc(parts[i+1:], isText))
		if strings.TrimSpace(thought) != "" {
			reply.Parts = append(reply.Parts, event.Part{Kind: event.PartReasoning, Text: thought})
		}
		// Gemini signs a part as it stands. In other formats Wire only labels it.
		if text != p.Text && m.Info().Format == event.FormatGemini {
			p.Wire = nil
		}
		p.Text = text
		if text != "" || p.Wire != nil {
			reply.Parts = append(reply.Parts, p)
		}
	}
	addCalls(&reply, f.calls, tools)
	if len(tools) == 0 || len(reply.Calls()) > 0 {
		return reply
	}
	// A call that ends the reasoning is meant to run, unless an answer follows it.
	last := callsAtEnd(reply.Reasoning(), tools)
	if reply.Empty() && len(last) > 0 {
		addCalls(&reply, last, tools)
	} else {
		reply.FailedCall = len(last) > 0 || f.failed || looksLikeCall(reply.Text(), tools)
	}
	return reply
}

// addCalls appends the calls that the server has not also passed on properly.
func addCalls(reply *event.Reply, found []invocation, tools []event.ToolSpec) {
	parsed := reply.Calls()
	for _, written := range found {
		call := written.call(tools)
		if !slices.ContainsFunc(parsed, func(other event.Call) bool { return sameCall(call, other) }) {
			reply.Parts = append(reply.Parts, event.Part{Kind: event.PartCall, Call: call})
		}
	}
}

func callsAtEnd(reasoning string, tools []event.ToolSpec) []invocation {
	r := reader{tools: tools}
	r.read(reasoning, true)
	return slices.DeleteFunc(r.calls, func(c invocation) bool { return c.proseBefore < r.proseEnd })
}

func isText(p event.Part) bool { return p.Kind == event.PartText }

// filler is a token that MiniMax leaks anywhere, even inside other markup.
const filler = "]<]minimax[>["

// A filter cleans one stream of text. It acts on a byte only once nothing that
// follows could change the outcome, so it does not matter how the stream is split.
type filter struct {
	reader
	held string // could be the start of filler
}

// pass takes the next piece of the stream and returns what is safe to show.
func (f *filter) pass(piece string, last bool) (text, thought string) {
	piece, f.held = f.held+piece, ""
	for piece != "" {
		switch i := strings.IndexByte(piece, filler[0]); {
		case i < 0:
			f.read(piece, false)
			piece = ""
		case i > 0:
			f.read(piece[:i], false)
			piece = piece[i:]
		case strings.HasPrefix(piece, filler) && !f.quoting(filler[0]):
			piece = piece[len(filler):]
		case len(piece) < len(filler) && strings.HasPrefix(filler, piece) && !last && !f.quoting(filler[0]):
			f.held, piece = piece, ""
		default:
			f.read(piece[:1], false)
			piece = piece[1:]
		}
	}
	f.read("", last)
	return f.take()
}
