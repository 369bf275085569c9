// Package program adds what a Go program brings in its options: tools, policies,
// slash commands and a logger.
package program

import (
	"context"
	"fmt"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Feature adds them. A subagent gets the logger, and its calls go to the policies.
func Feature(h *feature.Host) (feature.Feature, error) {
	options := h.Env().Options
	var f feature.Feature
	if options.Logger != nil {
		f.OnRecord = tracer{options.Logger.With("session", h.ID)}.trace
	}
	if h.Parent != nil {
		shared, _ := feature.Find[sharedPolicies](h.Parent)
		for _, p := range shared {
			f.Policies = append(f.Policies, callsOnly{p})
		}
		return f, nil
	}

	mu := new(sync.Mutex)
	for _, p := range options.Policies {
		f.Policies = append(f.Policies, locked{mu, p})
	}
	f.Service = sharedPolicies(f.Policies)
	if !options.AnswerOnly {
		f.Tools = func(*feature.Env) []feature.Tool { return feature.Offer(options.Tools...) }
	}
	f.Commands = feature.Commands(commandsOf(options)...)
	return f, nil
}

func commandsOf(options setup.Options) (commands []feature.Command) {
	for _, c := range options.Commands {
		run := func(_ context.Context, argument string) error { return c.Run(argument) }
		commands = append(commands, feature.Command{Name: c.Name, Usage: c.Usage, Summary: c.Summary, Aliases: c.Aliases, Run: run})
	}
	return commands
}

// sharedPolicies are safe for a session and its subagents to use at once.
type sharedPolicies []policy.Policy

// locked is a policy whose methods are called one at a time.
type locked struct {
	mu    *sync.Mutex
	inner policy.Policy
}

func (l locked) String() string { return fmt.Sprintf("%T", l.inner) }

func (l locked) Observe(r event.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inner.Observe(r)
}

func (l locked) Decide(at policy.Point) policy.Verdict {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.inner.Decide(at)
}

// callsOnly has a policy of the user's session judge a subagent's calls. It sees
// none of the subagent's records, and adds none.
type callsOnly struct{ inner policy.Policy }

func (c callsOnly) String() string { return fmt.Sprint(c.inner) }

func (callsOnly) Observe(event.Record) {}

func (c callsOnly) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeCall); !ok {
		return policy.Verdict{}
	}
	v := c.inner.Decide(at)
	v.Records = nil
	return v
}
