package guard

import (
	"regexp"
	"slices"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

const (
	repetitionRule = "repetition"
	// The same batch this many times running earns a notice, and then a stop.
	repeatsToWarn, repeatsToStop = 3, 5
)

// timings matches the durations that make two runs of one test differ.
var timings = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d[\d.]* ?(ms|s|secs?|seconds)\b`) })

// repetition stops a model that makes the same calls and gets the same results.
type repetition struct {
	*scope
	previous []outcome
	runs     int
	warned   bool
}

func (p *repetition) Observe(r event.Record) {
	if n, ok := r.(event.Notice); ok && n.Rule == repetitionRule {
		p.warned = true
	}
	if !p.batch.ended || !slices.ContainsFunc(p.batch.calls, notWaiting) {
		return
	}
	if !slices.EqualFunc(p.previous, p.batch.calls, same) {
		p.runs, p.warned = 0, false
	}
	p.previous = p.batch.calls
	p.runs++
}

// notWaiting is false for a wait on a command or subagent that is still running.
func notWaiting(c outcome) bool {
	running := c.result.Partial || c.result.Process != nil && c.result.Process.ExitCode == nil
	return !waits(c.effect) || !running
}

func same(a, b outcome) bool {
	untimed := func(c outcome) string { return timings().ReplaceAllString(c.result.Output, "") }
	return a.Name == b.Name && a.Args == b.Args && a.result.Status == b.result.Status &&
		(a.result.Output == b.result.Output || untimed(a) == untimed(b))
}

func (p *repetition) read(at policy.Point) policy.Verdict {
	_, request := at.(policy.BeforeRequest)
	switch {
	case request && p.runs >= repeatsToStop:
		return tripped("the same calls gave the same results %d times running", repeatsToStop)
	case request && p.runs >= repeatsToWarn && !p.warned:
		return policy.Notify(repetitionRule, prompts.Text("repetition", p.runs))
	}
	return policy.Verdict{}
}
