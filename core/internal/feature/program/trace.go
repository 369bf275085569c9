package program

import (
	"context"
	"log/slog"

	"github.com/vtcode-go/vtcode/core/event"
)

// A tracer writes a line for each new record. Their keys are already masked.
type tracer struct{ *slog.Logger }

func (t tracer) trace(record event.Record) {
	switch r := record.(type) {
	case event.TurnEnded:
		level := slog.LevelInfo
		if r.Outcome == event.Failed {
			level = slog.LevelError
		}
		t.Log(context.Background(), level, r.Type(), "outcome", r.Outcome, "reason", r.Reason)
	case event.AttemptFailed:
		t.Warn(r.Type(), "cause", r.Cause, "wait", r.Wait)
	case event.CallFinished:
		t.Info(r.Type(), "call", r.Title, "status", r.Result.Status, "took", r.Duration)
	default:
		t.Debug(r.Type())
	}
}
