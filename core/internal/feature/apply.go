package feature

import (
	"slices"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Applied is what the features last made of the Env. Only the goroutine that does
// the session's work may read it.
type Applied struct {
	Env      *Env
	Settings config.Settings
	Facts    systemprompt.Facts
	Request  runloop.RequestConfig

	tools map[string]tool.Tool
}

// Applied returns what the next request is made with.
func (h *Host) Applied() *Applied { return &h.applied }

// Settings returns those that policies read. They follow the Env between two
// records, so a policy keeps the pointer and needs no lock. Other goroutines read
// the settings in [Host.Env] instead.
func (h *Host) Settings() *config.Settings { return &h.applied.Settings }

// Apply has the features take up the Env, unless they have. Only the goroutine
// that does the session's work may call it.
func (h *Host) Apply() {
	env := h.Env()
	if env == h.applied.Env {
		return
	}
	h.applied.Env = env
	h.applied.Settings = env.Config.Settings
	for _, f := range slices.Backward(h.builtFeatures()) {
		if f.Configure != nil {
			f.Configure(env)
		}
	}

	var offered []event.ToolSpec
	h.applied.tools = map[string]tool.Tool{}
	for _, t := range h.tools(env) {
		spec := t.Spec()
		spec.Deferred = t.Deferred
		h.applied.tools[spec.Name] = t.Tool
		if t.Offered && env.Role.Has(spec.Name) {
			offered = append(offered, spec)
		}
	}
	h.applied.Request = h.request(env, offered)
}

// tools lists the innermost feature's first, so that commands and files lead.
func (h *Host) tools(env *Env) (tools []Tool) {
	for _, f := range slices.Backward(h.builtFeatures()) {
		if f.Tools != nil {
			tools = append(tools, f.Tools(env)...)
		}
	}
	return tools
}

func (h *Host) request(env *Env, offered []event.ToolSpec) runloop.RequestConfig {
	request := runloop.RequestConfig{
		Model:   h.WrapModel(env.Model),
		System:  systemprompt.AnswerOnly(),
		Retries: env.Config.Settings.Agent.MaxTaskRetries,

		OutageWait: time.Duration(env.Config.Settings.Agent.MaxOutageWaitSecs) * time.Second,
	}
	if env.Options.AnswerOnly {
		return request
	}
	if info := env.Model.Info(); !info.Tools {
		h.WarnOnce("The model " + info.Model + " takes no tools, so it can only answer.")
		return request
	}

	facts := systemprompt.Facts{Workspace: env.Sources.Workspace, Unattended: !env.Options.Interactive, ReadOnly: env.ReadOnly()}
	facts.PowerShell = proc.Dialect(env.Options.Env) == shell.PowerShell
	for _, f := range slices.Backward(h.builtFeatures()) {
		if f.Prompt != nil {
			f.Prompt(env, &facts)
		}
	}
	h.applied.Facts = facts
	// A prompt that differed from its own record would start a segment with every request.
	prefix := store.AsStored(h.Log, event.SegmentStarted{System: systemprompt.Build(facts), Tools: offered})
	request.System, request.Tools = prefix.System, prefix.Tools
	return request
}

// WrapModel puts each feature's AroundModel around a model.
func (h *Host) WrapModel(model llm.Model) llm.Model {
	for _, f := range slices.Backward(h.builtFeatures()) {
		if f.AroundModel != nil {
			model = f.AroundModel(h.applied.Env, model)
		}
	}
	return model
}
