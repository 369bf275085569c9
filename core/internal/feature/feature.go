// Package feature is how a capability plugs into a session. Each package below
// this one builds one [Feature], and package core has the list of them.
//
// The list reads from the outside in. The first feature sees a message first, wraps a
// call outermost, has the say among equal verdicts, and is closed first. Building goes
// from the inside out, so a feature can [Find] those after it, and so do Configure,
// Tools and Prompt.
package feature

import (
	"context"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A Feature is what one capability adds to a session. Every field is optional.
// Those from Configure to OnRecord are never called at the same time, except
// AroundCall, which surrounds calls that run side by side.
type Feature struct {
	// Configure takes up a new Env. Tools and Prompt are then asked again.
	Configure func(*Env)
	// Tools returns the tools that can be called. One that is an [event.Observer]
	// must be returned from the start, to see the whole log.
	Tools func(*Env) []Tool
	// Prompt fills in the feature's part of the system prompt.
	Prompt func(*Env, *systemprompt.Facts)

	// Policies are rules that do no I/O.
	Policies []policy.Policy
	// Check is a rule that may do I/O. It can only tighten the policies' verdict.
	Check runloop.Check
	// BeforeTurn sees the records that are about to open a turn. It returns those to
	// open it with, or nil if it has dealt with them and no turn is needed.
	BeforeTurn func(context.Context, []event.Record) []event.Record
	// AroundStep wraps the runtime, which takes each step of a turn.
	AroundStep func(runloop.Runtime) runloop.Runtime
	// AroundModel wraps the model, to change what its replies hold.
	AroundModel func(*Env, llm.Model) llm.Model
	// AroundCall surrounds each call that the rules have admitted.
	AroundCall runloop.Stage
	// OnRecord sees each new record, never a replayed one, and may do I/O.
	OnRecord func(event.Record)

	// Replay, if set, is a fold of the feature's own, which is brought up to date as
	// the session opens. A long log is then read once for all of them.
	Replay *store.Cursor

	// Commands returns the feature's slash commands. Any goroutine may call it.
	Commands func() []Command
	// Service is what other features and front ends can [Find].
	Service any
	// Close is called before the log ends.
	Close func() error
}

// A Builder makes a feature for one session.
type Builder func(*Host) (Feature, error)

// A Scope is a set of kinds of session.
type Scope int

// The kinds of session.
const (
	Full       Scope = 1 << iota // the user's own, with tools
	Subagent                     // one that the agent tool starts
	AnswerOnly                   // one with no tools, as for "vtcode ask"
)

// An Entry is one line in the list of features.
type Entry struct {
	Build Builder
	In    Scope
}

// A Tool is one that can be called.
type Tool struct {
	tool.Tool
	// Offered says that the model is told of it.
	Offered bool
	// Deferred leaves it to the provider's own search to tell the model.
	Deferred bool
}

// Offer returns tools that the model is told of.
func Offer(tools ...tool.Tool) []Tool { return OfferIf(true, tools...) }

// OfferIf returns tools that the model is told of if offered is set.
func OfferIf(offered bool, tools ...tool.Tool) (list []Tool) {
	for _, t := range tools {
		list = append(list, Tool{Tool: t, Offered: offered})
	}
	return list
}

// Watch returns a policy that only observes. Unlike [Feature.OnRecord], it sees the
// records of a resumed session too.
func Watch(o event.Observer) policy.Policy { return watcher{o} }

type watcher struct{ event.Observer }

func (watcher) Decide(policy.Point) policy.Verdict { return policy.Verdict{} }

// JudgeCalls is a policy that judges each call, and remembers nothing.
type JudgeCalls func(policy.BeforeCall) policy.Verdict

// Observe implements [policy.Policy].
func (JudgeCalls) Observe(event.Record) {}

// Decide implements [policy.Policy].
func (judge JudgeCalls) Decide(at policy.Point) policy.Verdict {
	if call, ok := at.(policy.BeforeCall); ok {
		return judge(call)
	}
	return policy.Verdict{}
}

// Find returns the first of the session's services that is a T.
func Find[T any](h *Host) (service T, ok bool) {
	if all := FindAll[T](h); len(all) > 0 {
		return all[0], true
	}
	return service, false
}

// FindAll returns each of the session's services that is a T.
func FindAll[T any](h *Host) (services []T) {
	for _, f := range h.builtFeatures() {
		if service, ok := f.Service.(T); ok {
			services = append(services, service)
		}
	}
	return services
}
