package compaction

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/history"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
)

// opening returns the message that a compacted conversation starts with, less
// the summary: the envelope, then the user's first and last messages. It leaves
// out those that the tail or quoted already holds.
func (j *job) opening(quoted []string) []event.Part {
	parts := []event.Part{textPart(j.envelope.render(j.free / 6 * history.BytesPerToken))}
	said := j.retained(quoted)
	rest := j.After(event.Compacted{Opening: parts, Kept: len(j.tail) / 2, Masked: j.trimmed}).Budget().MessageHistory
	share := j.free*3/4 - j.summaryShare() - rest // a quarter stays free to work in
	each := max(fairShare(share, said, messageTokens), minShare)
	for _, m := range said {
		// The present request is never cut: better to stop than to work from part of it.
		if messageTokens(m) > each && m != &j.envelope.said[len(j.envelope.said)-1] {
			m = &event.UserMessage{Text: withoutImages(j.preview(m.Full(), each), m.Images)}
		}
		parts = append(parts, history.UserParts(*m)...)
	}
	if len(j.tail) == 0 {
		for _, notice := range j.envelope.unread {
			parts = append(parts, textPart(prompts.Text("frame", clip(notice, 4*minShare*history.BytesPerToken))))
		}
	}
	return parts
}

func (j *job) retained(quoted []string) (said []*event.UserMessage) {
	for _, m := range j.tail {
		for _, p := range m.Parts {
			if m.Role == llm.User && p.Kind == event.PartText {
				quoted = append(quoted, p.Text)
			}
		}
	}
	all := j.envelope.said
	for i := range all {
		if (i == 0 || i >= len(all)-j.Settings.Context.Dynamic.RetainedUserMessages) && !slices.Contains(quoted, all[i].Full()) {
			said = append(said, &all[i])
		}
	}
	return said
}

func messageTokens(m *event.UserMessage) int {
	return history.Estimate(&llm.Message{Parts: history.UserParts(*m)})
}
