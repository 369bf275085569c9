package handoff

import (
	"errors"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/todo"
)

// Feature writes a handoff when a turn ends blocked, and resolves it when one completes.
func Feature(h *feature.Host) (feature.Feature, error) {
	files := Files{Dir: string(h.Env().StateDir()), Session: h.ID}
	onRecord := func(r event.Record) {
		if end, ok := r.(event.TurnEnded); ok {
			if err := files.update(h, end); err != nil {
				h.WarnOnce("Cannot update the handoff: " + err.Error())
			}
		}
	}
	return feature.Feature{OnRecord: onRecord}, nil
}

func (f Files) update(h *feature.Host, end event.TurnEnded) error {
	if end.Outcome == event.Completed {
		return f.Resolve()
	}
	if end.Outcome != event.Blocked || end.Continues {
		return nil
	}
	unsaved := h.Log.Checkpoint()
	if h.Dir == "" {
		unsaved = errors.New("history.persistence is none")
	}
	if err := f.Write(end.Reason, todo.List{TrackerUpdated: h.State().Todo}.Open(), unsaved); err != nil {
		return err
	}
	return h.Log.Append(event.HandoffWritten{Path: f.Copy()})
}
