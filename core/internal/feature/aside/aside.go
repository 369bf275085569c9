// Package aside is /btw: a question that the model answers from the conversation,
// even during a turn, and that no later request holds.
package aside

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/export"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
	"github.com/vtcode-go/vtcode/core/internal/model/history"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/llm"
)

// maxDialogue is how many characters of the conversation another agent program is shown.
const maxDialogue = 48_000

// Feature adds /btw.
func Feature(h *feature.Host) (feature.Feature, error) {
	return feature.Feature{Commands: feature.Commands(feature.Command{
		Name: "btw", Usage: "QUESTION", Summary: "Ask something that stays out of the conversation",
		Run: func(_ context.Context, question string) error {
			switch {
			case question == "":
				return errors.New("usage: /btw QUESTION")
			case !h.Affords():
				return errors.New("the session's budget is spent, so nothing was asked")
			}
			err := h.Say("Asking on the side…")
			h.Go(func() { answer(h, question) })
			return err
		},
	})}, nil
}

func answer(h *feature.Host, question string) {
	env := h.Env()
	request := requestFor(h, env.Model, prompts.Text("aside", env.Mask.Hide(question)))
	reply, err := env.Model.Stream(h.Context(), request, func(event.Delta) {})
	if h.Context().Err() != nil {
		return
	}
	if err != nil {
		h.Warn("The side question got no answer: " + err.Error())
		return
	}
	text := cmp.Or(strings.TrimSpace(reply.Text()), "The model gave no answer.")
	h.Record(llm.Spend(env.Model, "aside", reply), event.Note{Text: text, Question: question})
}

// requestFor extends the conversation's own request, so that the provider's cache serves it.
func requestFor(h *feature.Host, model llm.Model, question string) llm.Request {
	var conversation history.History
	segment := event.SegmentStarted{System: systemprompt.AnswerOnly()}
	if _, bridged := model.(*bridge.Model); bridged {
		question = export.Dialogue(h.Log.Since(0), maxDialogue) + "\n\n" + question
	} else {
		observeSettled(h, &conversation)
		if last, seq := store.Last[event.SegmentStarted](h.Log); seq > 0 {
			segment = last
		}
	}
	segment.Source = model.Info().Source
	conversation.Observe(segment)
	conversation.Observe(event.UserMessage{Text: question})
	request := conversation.Request()
	request.NoTools = true
	return request
}

// observeSettled leaves out a last reply whose calls do not all have their results yet.
func observeSettled(h *feature.Host, conversation *history.History) {
	conversation.RecallFrom(h.Log.Since(0))
	var held []event.Record
	var waiting []event.Call
	for e := range h.Log.Since(0) {
		switch r := e.Record.(type) {
		case event.Reply:
			waiting = r.Calls()
		case event.CallFinished:
			waiting = slices.DeleteFunc(waiting, func(call event.Call) bool { return call.ID == r.CallID })
		case event.TurnEnded:
			waiting = nil
		}
		held = append(held, e.Record)
		if len(waiting) == 0 {
			for _, r := range held {
				conversation.Observe(r)
			}
			held = held[:0]
		}
	}
}
