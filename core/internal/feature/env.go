package feature

import (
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
	// Mask hides every key and secret that the session has known.
	Mask secret.Mask
	// KeyMask is the part of it that has vtcode's own keys, which no copy of a file
	// may hold. A file with other secrets is copied, so that it can be restored.
	KeyMask secret.Mask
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
	edit(&next)
	next.KeyMask = next.KeyMask.With(next.NewMask().Keys())
	next.Mask = next.Mask.With(next.KeyMask.Keys())
	h.Log.Hide(next.Mask.Keys())
	h.env.Store(&next)
}

// Refresh has the features read again what the Env points at, such as files and keys.
func (h *Host) Refresh() { h.Update(func(*Env) {}) }

// Hide adds secrets to the mask.
func (h *Host) Hide(secrets []string) { h.Update(func(e *Env) { e.Mask = e.Mask.With(secrets) }) }

// Mask returns a mask that follows that of the Env.
func (h *Host) Mask() secret.Mask {
	return secret.Following(func() secret.Mask { return h.Env().Mask })
}
