package compaction

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/history"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
)

const (
	// minPiece is the smallest request that is worth making, and briefOutput what
	// is shown of a result where the whole would take more than one, in bytes.
	minPiece, briefOutput = 2_000, 1_200
	maxPiece              = 8 << 20
)

func (j *job) summaryShare() int { return min(maxSummary, j.free/8) }

// summarise has the model read messages in as many pieces as its window calls
// for, each time with its notes on those before.
func (j *job) summarise(ctx context.Context, messages []*llm.Message) (notes string, err error) {
	size := int(min(float64(j.Size.room(j.Settings))/j.Scale()*history.BytesPerToken*0.9, maxPiece))
	entries, total := transcript(messages, size)
	if total > size {
		entries, _ = transcript(messages, briefOutput)
	}
	for len(entries) > 0 {
		question, used := j.question(notes, entries, size)
		text, err := j.ask(ctx, question)
		if failure, ok := errors.AsType[*llm.Error](err); ok && (failure.Fault == llm.TooLong || failure.Fault == llm.TooLarge) && len(question)/2 >= minPiece {
			size = len(question) / 2
			continue
		}
		if err != nil {
			return "", err
		}
		notes, entries = clip(text, 2*j.summaryShare()*history.BytesPerToken), entries[used:]
	}
	return notes, nil
}

// question returns a request of about size bytes at most, and how many entries it holds.
func (j *job) question(notes string, entries []string, size int) (question string, used int) {
	first, focus := "", ""
	if said := j.envelope.said; len(said) > 0 {
		first = clip(said[0].Full(), size/8)
	}
	if j.Focus != "" {
		focus = " " + prompts.Text("summary_focus", clip(j.Focus, size/8))
	}
	with := func(transcript string) string {
		// A word is a little more than a token.
		return prompts.Text("summary_request", first, clip(notes, size/3), transcript, j.summaryShare()*2/3, focus)
	}
	room := max(size-len(with("")), size/4)
	var piece strings.Builder
	for ; used < len(entries) && (used == 0 || piece.Len()+len(entries[used]) <= room); used++ {
		piece.WriteString(clip(entries[used], room))
	}
	return with(piece.String()), used
}

func (j *job) ask(ctx context.Context, question string) (string, error) {
	req := llm.Request{
		System: prompts.Text("summary_system"), NoTools: true, MaxOutput: j.Size.Output(),
		Messages: []*llm.Message{{Role: llm.User, Parts: []event.Part{textPart(question)}}},
	}
	var reply event.Reply
	err := j.Retry(func() (err error) {
		reply, err = j.Model.Stream(ctx, req, func(event.Delta) {})
		return err
	})
	j.spend(reply)
	text := strings.TrimSpace(reply.Text())
	switch {
	case err != nil:
		return "", fmt.Errorf("the request for a summary failed: %w", err)
	case reply.Stop == event.StopLength:
		return "", errors.New("the summary was cut off at the output limit")
	case reply.Stop == event.StopRefusal || text == "":
		return "", errors.New("the model wrote no summary")
	}
	return text, nil
}

// transcript returns messages as entries of plain text, which any model takes
// with no tools on offer, and their size. A call and its result are one entry,
// and each is cut to limit bytes.
func transcript(messages []*llm.Message, limit int) (entries []string, total int) {
	add := func(format string, args ...any) {
		entries = append(entries, fmt.Sprintf(format, args...))
		total += len(entries[len(entries)-1])
	}
	for _, m := range messages {
		for _, r := range m.Results {
			add("[call] %s %s\n[result] %s\n\n", r.Call.Name, clip(r.Call.Args, limit), clip(r.Text, limit))
		}
		for _, p := range m.Parts {
			if p.Kind == event.PartImage {
				add("[%s] (an image)\n\n", m.Role)
			} else if p.Kind == event.PartText && !isEnvelope(p) {
				add("[%s] %s\n\n", m.Role, p.Text)
			}
		}
	}
	return entries, total
}
