package policy

import (
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// Standing folds the facts that several rules depend on. A policy embeds it,
// and passes it each record first.
type Standing struct {
	// Planning says that the session is in plan mode.
	Planning bool
	// Auto says that vtcode started the current turn.
	Auto bool
	// ToolsOff says that a limit has tripped, so the turn's next reply is its last.
	ToolsOff bool
	// Resumed says that the user began their latest turn by typing "continue".
	Resumed bool
}

// Observe implements [event.Observer].
func (s *Standing) Observe(r event.Record) {
	switch r := r.(type) {
	case event.AgentChanged:
		s.Planning = r.Agent == event.AgentPlan
	case event.TurnStarted:
		s.Auto, s.ToolsOff, s.Resumed = r.Auto, false, s.Resumed && r.Auto
	case event.ToolsStopped:
		s.ToolsOff = true
	case event.UserMessage:
		s.Resumed = s.Resumed || strings.EqualFold(strings.Trim(r.Text, " \t\r\n.!"), "continue")
	}
}

// StartsUserTurn reports whether r starts a turn that the user asked for.
func StartsUserTurn(r event.Record) bool {
	turn, ok := r.(event.TurnStarted)
	return ok && !turn.Auto
}
