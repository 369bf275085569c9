package acp

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/export"
)

// A view turns records into the updates that an editor shows.
type view struct {
	send      func(acp.SessionUpdate)
	workspace string
	calls     map[string]*call // those with no result yet

	text, thought stream
	// held are notes that wait for the reply which is streaming.
	held []string
	// afterText says that the last thing shown was a message.
	afterText bool
}

// A stream is a message that is being sent in chunks.
type stream struct {
	id   *acp.MessageId
	sent strings.Builder
}

func (v *view) show(record event.Record) {
	switch r := record.(type) {
	case event.Delta:
		if r.Reasoning {
			v.chunk(&v.thought, r.Text)
		} else {
			v.chunk(&v.text, r.Text)
		}
	case event.Reply:
		v.complete(&v.thought, r.Reasoning())
		v.complete(&v.text, r.Shown())
		v.endReply()
		for _, c := range r.Calls() {
			v.calls[c.ID] = &call{args: c.Args}
		}
	case event.AttemptFailed:
		v.endReply()
		v.note(fmt.Sprintf("Warning: %s. The reply starts again (retry %s in %v).", strings.TrimSuffix(r.Cause, "."), r.Count(), r.Wait.Round(time.Second)))
	case event.TokenBudget:
		v.endReply()
		v.send(acp.SessionUpdate{UsageUpdate: &acp.SessionUsageUpdate{Used: int64(r.Total), Size: int64(r.Window)}})
	case event.Note:
		v.showNote(r)
	case event.ToolsStopped:
		v.note("The turn is wrapping up because " + r.Cause + ".")
	case event.PlanProposed:
		v.note(r.Text)
	case event.TrackerUpdated:
		v.send(acp.UpdatePlan(planEntries(r)...))
	case event.AgentChanged:
		v.send(acp.SessionUpdate{CurrentModeUpdate: &acp.SessionCurrentModeUpdate{CurrentModeId: acp.SessionModeId(r.Agent)}})
	case event.Receipt:
		if !r.Empty() {
			v.note(r.String())
		}
	case event.TurnEnded:
		v.turnEnded(r)
	default:
		v.showCall(record)
	}
}

func (v *view) userSaid(m event.UserMessage) {
	v.afterText = false
	id := messageID()
	say := func(content acp.ContentBlock) {
		v.send(acp.SessionUpdate{UserMessageChunk: &acp.SessionUpdateUserMessageChunk{MessageId: id, Content: content}})
	}
	say(acp.TextBlock(m.Text))
	for _, image := range m.Images {
		if !image.IsPDF() {
			say(imageBlock(image))
		}
	}
}

func messageID() *acp.MessageId { return new(acp.MessageId(rand.Text())) }

func imageBlock(image event.Image) acp.ContentBlock {
	return acp.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.MediaType)
}

func (v *view) chunk(s *stream, text string) {
	if text == "" {
		return
	}
	s.sent.WriteString(text)
	thought := s == &v.thought
	if s.id == nil {
		// An editor that ignores the IDs would run two messages together.
		s.id = messageID()
		if v.afterText && !thought {
			text = "\n\n" + text
		}
	}
	v.afterText = !thought
	if thought {
		v.send(acp.SessionUpdate{AgentThoughtChunk: &acp.SessionUpdateAgentThoughtChunk{MessageId: s.id, Content: acp.TextBlock(text)}})
	} else {
		v.send(acp.SessionUpdate{AgentMessageChunk: &acp.SessionUpdateAgentMessageChunk{MessageId: s.id, Content: acp.TextBlock(text)}})
	}
}

// complete sends what the chunks so far lack of the whole text. None can be
// taken back, so if they do not lead up to it, it follows as another message.
func (v *view) complete(s *stream, whole string) {
	rest, ok := strings.CutPrefix(whole, s.sent.String())
	switch {
	case strings.TrimSpace(whole) == strings.TrimSpace(s.sent.String()):
		return
	case !ok:
		*s = stream{}
	}
	v.chunk(s, rest)
}

func (v *view) endReply() {
	held := v.held
	v.text, v.thought, v.held = stream{}, stream{}, nil
	for _, text := range held {
		v.note(text)
	}
}

// note sends vtcode's own words as a message.
func (v *view) note(text string) {
	if v.text.id != nil {
		v.held = append(v.held, text)
	} else {
		v.chunk(&stream{}, text)
	}
}

func (v *view) showNote(n event.Note) {
	switch {
	case n.Warning:
		v.note("Warning: " + n.Text)
	case strings.Contains(n.Text, "\n"): // laid out for a terminal
		v.note(export.Fenced("", n.Text))
	default:
		v.note(n.Text)
	}
}

func (v *view) turnEnded(end event.TurnEnded) {
	v.endReply()
	if end.Fallback {
		v.note(end.Final)
	}
	if end.Outcome == event.Failed || end.Outcome == event.Blocked && end.Reason != end.Final {
		v.note(end.Reason)
	}
}

// planEntries flattens the tracker. The protocol has no blocked state.
func planEntries(tracker event.TrackerUpdated) (entries []acp.PlanEntry) {
	for depth, step := range tracker.All() {
		entry := acp.PlanEntry{Content: strings.Repeat("· ", depth) + step.Text, Priority: acp.PlanEntryPriorityMedium, Status: acp.PlanEntryStatus(step.Status)}
		if step.Status == event.StepBlocked {
			entry.Content, entry.Status = entry.Content+" (blocked)", acp.PlanEntryStatusPending
		}
		entries = append(entries, entry)
	}
	return entries
}
