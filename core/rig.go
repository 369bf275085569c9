package core

import (
	"slices"
	"sync"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/permit"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/system/confine"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/sandbox"
	"github.com/vtcode-go/vtcode/core/tool"
	"github.com/vtcode-go/vtcode/core/trust"
)

// choices are what can change while a session is open.
type choices struct {
	Setup
	model llm.Model
	agent event.Agent
}

// readOnly reports whether commands must leave the workspace as it is.
func (c choices) readOnly() bool {
	return c.Config.Settings.Sandbox.Mode == sandboxReadOnly || c.agent == event.AgentPlan
}

// trusted reports whether the user has let tools run in the workspace.
func (c choices) trusted() bool {
	return c.Trust.Level == trust.ToolsPolicy || c.Trust.Level == trust.FullAuto
}

// A rig keeps a session's parts in step with its choices. Any goroutine may
// change the choices. The parts follow on the loop's goroutine, between two
// records, so they need no locks and never change under a decision.
type rig struct {
	mu     sync.Mutex
	wanted choices
	stale  bool

	log *store.Log
	// warn tells the user something, once.
	warn func(string)
	// settings is what the policies read.
	settings config.Settings
	launcher *confine.Launcher
	permit   *permit.Policy
	toolbox  *toolbox // nil in a session that only answers
	// enforced says that commands are confined.
	enforced bool
	// sections fill in their parts of the system prompt.
	sections []func(choices, *systemprompt.Facts)
	// filters wrap the model, to change what its replies hold.
	filters []func(choices, llm.Model) llm.Model
	plan    runloop.Plan
}

// current returns the choices as they now stand.
func (r *rig) current() choices {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.wanted
}

// change edits the choices, which apply from the next record.
func (r *rig) change(edit func(*choices)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit(&r.wanted)
	r.stale = true
}

// refresh has the parts read again what the choices point at, such as files.
func (r *rig) refresh() { r.change(func(*choices) {}) }

// Observe implements [event.Observer].
func (r *rig) Observe(record event.Record) {
	if changed, ok := record.(event.AgentChanged); ok {
		r.change(func(c *choices) { c.agent = changed.Agent })
	}
	r.mu.Lock()
	c, stale := r.wanted, r.stale
	r.stale = false
	r.mu.Unlock()
	if stale {
		r.apply(c)
	}
}

func (r *rig) apply(c choices) {
	r.settings = c.Config.Settings
	r.plan = runloop.Plan{Model: c.model, System: systemprompt.AnswerOnly(), Retries: r.settings.Agent.MaxTaskRetries}
	for _, wrap := range r.filters {
		r.plan.Model = wrap(c, r.plan.Model)
	}
	if r.toolbox == nil {
		return
	}
	r.toolbox.follow(c)
	if err := r.confine(c); err != nil {
		r.warn(err.Error())
	}
	r.enforced = r.launcher.Report().Enforced
	confinement := permit.Enforced
	switch {
	case r.settings.Sandbox.Mode == sandboxOff:
		confinement = permit.Off
	case !r.enforced:
		confinement = permit.Unenforced
		r.warn("The sandbox cannot be enforced on this system, so each command needs approval. \"vtcode doctor\" says why.")
	}
	_ = r.permit.Reconfigure(r.permissions(c, confinement)) // confine has reported a bad rule

	ws, info := tool.Workspace(c.Sources.Workspace), c.model.Info()
	instructions, warnings := systemprompt.FindInstructions(c.Sources.Dirs.Config, ws, r.permit.Hides)
	for _, w := range warnings {
		r.warn(w)
	}
	if !info.Tools {
		r.warn("The model " + info.Model + " takes no tools, so it can only answer.")
		return
	}
	facts := systemprompt.Facts{
		Workspace: string(ws), Instructions: instructions, Unattended: !c.Options.Interactive,
		Sandboxed: r.enforced, ReadOnly: c.readOnly(), Network: r.settings.Sandbox.Network,
		EditTools: r.toolbox.editors(info),
	}
	if r.enforced {
		facts.Withheld = r.launcher.Limits().Withheld()
	}
	for _, fill := range r.sections {
		fill(c, &facts)
	}
	// A plan that differed from its own record would start a segment with every request.
	prefix := store.AsStored(r.log, event.SegmentStarted{System: systemprompt.Build(facts), Tools: r.toolbox.offer(c)})
	r.plan.System, r.plan.Tools = prefix.System, prefix.Tools
}

// confine sets the limits of commands and file tools, and starts the sandbox
// without waiting for it. Until apply knows better, nothing counts as confined.
func (r *rig) confine(c choices) error {
	if err := r.permit.Reconfigure(r.permissions(c, permit.Unenforced)); err != nil {
		return err
	}
	r.launcher.Use(r.limits(c), c.Config.Settings.Sandbox.Mode != sandboxOff)
	return nil
}

func (r *rig) limits(c choices) sandbox.Config {
	limits := c.SandboxConfig()
	limits.ReadOnly = c.readOnly()
	limits.Hidden = append(limits.Hidden, r.permit.DeniedPaths()...)
	return limits
}

func (r *rig) permissions(c choices, confinement permit.Confinement) permit.Config {
	rules := c.Config.Settings.Permissions
	rules.Allow = slices.Concat(rules.Allow, c.Trust.Allow)
	for _, own := range c.Options.Tools {
		rules.Allow = append(rules.Allow, own.Spec().Name)
	}
	return permit.Config{
		Workspace: tool.Workspace(c.Sources.Workspace), Home: c.Sources.Dirs.Home, Rules: rules,
		Auto:       c.agent == event.AgentAuto,
		Trusted:    c.trusted(),
		Unattended: !c.Options.Interactive,
		Network:    c.Config.Settings.Sandbox.Network,
		Sandbox:    confinement, ReadOnly: c.Config.Settings.Sandbox.Mode == sandboxReadOnly,
		Writable:    func(path string) bool { return r.launcher.Limits().Writable(path) },
		Hidden:      func(path string) bool { return r.launcher.Limits().Hidden(path) },
		ConfigFiles: c.configFiles(),
		Mask:        secret.Following(func() secret.Mask { return r.toolbox.fitted.Load().Mask }),
	}
}
