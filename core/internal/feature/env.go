package feature

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/llm"
)

// An Env is what can change while a session is open. It is never changed in
// place: [Host.Update] swaps in another.
type Env struct {
	setup.Setup
	Model llm.Model
	Agent event.Agent
	// Mask hides every key that the session has known.
	Mask secret.Mask
	// Role is zero for the user's own session.
	Role Role
}

// A Role is what a subagent may do.
type Role struct {
	// CallPrefix starts the ID of each of its calls in the user's session.
	CallPrefix string
	ReadOnly   bool
	// MayUse reports whether it has the tool with a name.
	MayUse func(tool string) bool
}

// Has reports whether the agent may use a tool.
func (r Role) Has(tool string) bool { return r.MayUse == nil || r.MayUse(tool) }

// ReadOnly reports whether the agent must leave the workspace as it is.
func (e *Env) ReadOnly() bool {
	return e.Config.Settings.Sandbox.Mode == setup.SandboxReadOnly || e.Agent == event.AgentPlan || e.Role.ReadOnly
}

// Env returns the session's as it now stands.
func (h *Host) Env() *Env { return h.env.Load() }

// Update swaps in an edited copy of the Env. The features take it up between two
// records, so nothing changes in the middle of a decision.
func (h *Host) Update(edit func(*Env)) {
	h.updating.Lock()
	defer h.updating.Unlock()
	next := *h.Env()
	known := next.Mask.Keys()
	edit(&next)
	next.Mask = secret.NewMask(slices.Concat(known, next.NewMask().Keys())...)
	h.Log.Hide(next.Mask.Keys())
	h.env.Store(&next)
}

// Refresh has the features read again what the Env points at, such as files and keys.
func (h *Host) Refresh() { h.Update(func(*Env) {}) }

// Mask returns a mask that follows that of the Env.
func (h *Host) Mask() secret.Mask {
	return secret.Following(func() secret.Mask { return h.Env().Mask })
}
