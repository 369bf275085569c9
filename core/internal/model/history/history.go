// Package history folds a session's log into the next request to the model.
//
// It is where a request is made valid whatever happened in the session: roles
// alternate, every call has one result, and no text is blank.
package history

import (
	"cmp"
	"encoding/json"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
)

// History is the conversation so far. The zero History is empty.
type History struct {
	sessionID string
	callIDs   map[uint64]bool // digests, since they last as long as the session
	// leftOut is what each model's provider has refused, which no rewind changes.
	leftOut map[event.Source]event.LeftOut
	state
	marks event.Marks[state]
	recall
}

// state is what a rewind takes back. Copies share its slices, so those are
// appended to or replaced, and never edited.
type state struct {
	segment event.SegmentStarted
	// messages end with the last reply. What has come since is still open to
	// additions, and forms the next user message.
	messages []*llm.Message
	open     pending
	toolsOff bool

	// sealed is a provider's own compaction, which precedes messages. unsealed
	// takes its place for any other model.
	sealed   []json.RawMessage
	unsealed []*llm.Message

	sizes   sizes // of messages
	opening int   // the part of the user's tokens that a compaction wrote
	correction
}

// pending is the user message that is being gathered.
type pending struct {
	calls   []event.Call
	results map[string]event.Result
	parts   []event.Part
	built   *llm.Message // nil after a change
	// synthesis is the instruction that ends a turn's last request.
	synthesis string
	// nextTurn says that a turn ended when the message had oldParts parts.
	nextTurn bool
	oldParts int
}

// Observe implements [event.Observer].
func (h *History) Observe(r event.Record) {
	if _, rewinds := r.(event.Rewound); rewinds {
		*h = *h.whole()
	}
	h.marks.Observe(r, &h.state)
	h.take(r)
	h.observed++
}

func (h *History) take(r event.Record) {
	switch r := r.(type) {
	case event.Rewound:
		// Appending must not reach what other marks hold.
		h.messages, h.open.parts = slices.Clip(h.messages), slices.Clip(h.open.parts)
	case event.SessionStarted:
		h.sessionID = r.ID
	case event.SegmentStarted:
		if h.segment.Source != r.Source {
			h.unseal()
			h.correction = correction{}
		}
		if !samePrefix(h.segment, r) {
			h.dropReasoning(boundToPrefix)
		}
		h.segment = r
	case event.ReasoningDropped:
		h.unseal()
		h.dropReasoning(func(event.Source) bool { return true })
	case event.UserMessage:
		h.open.add(UserParts(r)...)
	case event.Notice:
		if !blank(r.Text) {
			h.open.add(notice(r.Text))
		}
	case event.CallFinished:
		if h.open.results != nil {
			h.open.results[r.CallID], h.open.built = r.Result, nil
		}
	case event.ToolsStopped:
		h.open.synthesis, h.toolsOff = cmp.Or(h.open.synthesis, r.Instruction), true
	case event.TurnEnded:
		h.open.synthesis, h.toolsOff = "", false
		h.open.nextTurn, h.open.oldParts = true, len(h.open.parts)
	case event.ContextReset:
		h.state = state{segment: h.segment, toolsOff: h.toolsOff}
		h.forget()
	case event.Compacted:
		h.compact(r)
		h.forget()
	case event.WindowLearnt:
		if r.Refused > h.Budget().Total {
			h.measure(event.Usage{Input: int64(r.Refused)}, 0)
		}
	case event.Reply:
		h.addLeftOut(r)
		h.addReply(r)
	}
}

// UserParts returns a message of the user's as a request holds it.
func UserParts(m event.UserMessage) (parts []event.Part) {
	for _, image := range m.Images {
		parts = append(parts, event.Part{Kind: event.PartImage, Image: &image})
	}
	if text := m.Full(); !blank(text) {
		parts = append(parts, event.Part{Kind: event.PartText, Text: text})
	}
	return parts
}

// Request returns the next request.
func (h *History) Request() llm.Request {
	return llm.Request{
		System:   h.segment.System,
		Tools:    h.segment.Tools,
		Sealed:   h.sealed,
		Messages: append(slices.Clip(h.messages), h.open.withSynthesis()),
		NoTools:  h.toolsOff,
		CacheKey: h.sessionID,

		LeftOut:  h.leftOut[h.segment.Source],
		NextTurn: h.open.nextTurn,
		OldParts: h.open.oldParts,
	}
}

// InSegment reports whether requests already have the prefix that s describes.
func (h *History) InSegment(s event.SegmentStarted) bool {
	return h.segment.Source == s.Source && h.segment.Effort == s.Effort && samePrefix(h.segment, s)
}

// HasCall reports whether an earlier reply used this call ID.
func (h *History) HasCall(id string) bool { return h.callIDs[digest(id)] }

func digest(id string) uint64 {
	sum := fnv.New64a()
	sum.Write([]byte(id))
	return sum.Sum64()
}

func samePrefix(a, b event.SegmentStarted) bool {
	return a.System == b.System && slices.EqualFunc(a.Tools, b.Tools, func(a, b event.ToolSpec) bool {
		return a.Name == b.Name && a.Description == b.Description && a.Grammar == b.Grammar &&
			a.Deferred == b.Deferred && slices.Equal(a.Schema, b.Schema)
	})
}

func (h *History) addLeftOut(r event.Reply) {
	if r.LeftOut.IsZero() {
		return
	}
	if h.leftOut == nil {
		h.leftOut = map[event.Source]event.LeftOut{}
	}
	h.leftOut[r.Source] = h.leftOut[r.Source].With(r.LeftOut)
}

// addReply closes the open user message and adds the reply after it. A reply
// with nothing but reasoning is left out, as providers refuse one.
func (h *History) addReply(r event.Reply) {
	if r.Empty() {
		return
	}
	if h.callIDs == nil {
		h.callIDs = map[uint64]bool{}
	}
	reply := &llm.Message{Role: llm.Assistant, Source: r.Source}
	next := pending{results: map[string]event.Result{}}
	for _, p := range r.Parts {
		if p.Kind == event.PartCall {
			if !isObject(p.Call.Args) {
				p.Call.Args, p.Call.Freeform = "{}", false
			}
			h.callIDs[digest(p.Call.ID)] = true
			next.calls = append(next.calls, p.Call)
		}
		if !useless(p) {
			reply.Parts = append(reply.Parts, p)
		}
	}
	asked := h.open.message()
	if boundToPrefix(r.Source) && slices.ContainsFunc(r.Parts, signed) {
		asked = h.open.withSynthesis()
	}
	h.measure(r.Usage, Estimate(reply))
	h.messages, h.sizes, h.open = append(h.messages, asked, reply), h.sizes.plus(asked, reply), next
}

// boundToPrefix reports whether a model's signatures cover the prompt, the tools
// and the messages before them, as Claude's do in any format. A deployment of
// Claude can have any name, and is known by its format.
func boundToPrefix(s event.Source) bool {
	return strings.Contains(strings.ToLower(s.Model), "claude") || s.Format == event.FormatMessages
}

// dropReasoning removes the reasoning of the replies that match, for good.
func (h *History) dropReasoning(match func(event.Source) bool) {
	h.messages = slices.Clone(h.messages) // earlier requests keep theirs
	for i, m := range h.messages {
		if m.Role != llm.Assistant || !match(m.Source) {
			continue
		}
		bare := &llm.Message{Role: m.Role, Source: m.Source}
		for _, p := range m.Parts {
			p.Wire = nil
			if p.Kind != event.PartReasoning && p.Kind != event.PartOpaque && !useless(p) {
				bare.Parts = append(bare.Parts, p)
			}
		}
		h.messages[i] = bare
	}
	h.sizes = sizes{}.plus(h.messages...)
}

func (p *pending) add(parts ...event.Part) { p.parts, p.built = append(p.parts, parts...), nil }

// message returns the user message, which is the same one until it changes.
func (p *pending) message() *llm.Message {
	if p.built != nil {
		return p.built
	}
	m := &llm.Message{Role: llm.User, Parts: slices.Clip(p.parts)}
	for _, call := range p.calls {
		result, ok := p.results[call.ID]
		if !ok {
			result = event.Result{Status: event.StatusCancelled, Output: prompts.Text("call_lost")}
		}
		m.Results = append(m.Results, llm.Result{Call: call, Text: result.Text(), Images: result.Images, Failed: result.Failed()})
	}
	if len(m.Results)+len(m.Parts) == 0 {
		m.Parts = []event.Part{notice(prompts.Text("go_on"))}
	}
	p.built = m
	return m
}

func (p *pending) withSynthesis() *llm.Message {
	if p.synthesis == "" {
		return p.message()
	}
	m := *p.message()
	m.Parts = append(m.Parts, notice(p.synthesis))
	return &m
}

func signed(p event.Part) bool { return p.Wire != nil }

func notice(text string) event.Part {
	return event.Part{Kind: event.PartText, Text: prompts.Text("frame", text)}
}

func useless(p event.Part) bool { return p.Kind == event.PartText && blank(p.Text) && p.Wire == nil }

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func isObject(args string) bool {
	return strings.HasPrefix(strings.TrimSpace(args), "{") && json.Valid([]byte(args))
}
