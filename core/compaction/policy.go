package compaction

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
)

// maxFailures is how many compactions in a row may fail in a turn.
const maxFailures = 2

// trigger allows, between two replies, one compaction for size and one for a
// failed request. That is why a turn ends.
type trigger struct {
	settings *config.Settings
	fill     func() Fill

	requested *event.CompactionRequested
	// These cover the time since the last reply.
	tried, recovered bool
	failures         int
	reason           string // of the last failure
}

// Policy returns the rule for when to compact: on request, as the next request
// nears the window, and once after a request that was refused for its size.
// fill measures the next request from the log.
func Policy(s *config.Settings, fill func() Fill) policy.Policy {
	return &trigger{settings: s, fill: fill}
}

func (t *trigger) Observe(r event.Record) {
	switch r := r.(type) {
	case event.TurnStarted:
		t.tried, t.recovered, t.failures = false, false, 0
	case event.Reply:
		t.tried, t.recovered = false, false
	case event.CompactionRequested:
		t.requested = &r
	case event.Compacting:
		t.requested, t.tried, t.recovered = nil, true, t.recovered || r.Trigger == event.TriggerRecovery
	case event.Compacted:
		t.failures = 0
	case event.CompactionFailed:
		t.failures, t.reason = t.failures+1, r.Reason
	}
}

func (t *trigger) Decide(at policy.Point) policy.Verdict {
	switch at := at.(type) {
	case policy.BeforeRequest, policy.BetweenTurns:
		if t.requested != nil {
			return compact(event.TriggerManual, t.requested.Focus)
		}
		if at == (policy.BeforeRequest{}) && t.settings.Agent.Harness.AutoCompactionEnabled && !t.tried {
			return t.bySize()
		}
	case policy.RequestFailed:
		return t.afterFailure(at.Err)
	}
	return policy.Verdict{}
}

func compact(why event.Trigger, focus string) policy.Verdict {
	return policy.Verdict{Action: policy.Compact, Compaction: event.Compacting{Trigger: why, Focus: focus}}
}

func (t *trigger) bySize() policy.Verdict {
	switch f := t.fill(); {
	case f.Total < f.limit(t.settings):
		return policy.Verdict{}
	case t.failures >= maxFailures:
		return halt(fmt.Sprintf("The conversation has reached its limit of %d tokens, and compaction keeps failing: %s", f.limit(t.settings), t.reason))
	}
	return compact(event.TriggerAuto, "")
}

func (t *trigger) afterFailure(err error) policy.Verdict {
	failure, ok := errors.AsType[*llm.Error](err)
	if !ok || failure.Fault != llm.TooLong && failure.Fault != llm.TooLarge {
		return policy.Verdict{}
	}
	v := compact(event.TriggerRecovery, "")
	switch {
	case t.recovered && t.failures > 0:
		v = halt(fmt.Sprintf("The request failed twice (%v), and could not be compacted: %s", err, t.reason))
	case t.recovered:
		v = halt(fmt.Sprintf("The request failed again after compaction: %v", err))
	}
	if failure.Fault == llm.TooLong {
		v.Records = []event.Record{learn(t.fill(), failure.Message)}
	}
	return v
}

func halt(reason string) policy.Verdict {
	return policy.Verdict{Action: policy.Halt, Limit: event.LimitUser,
		Reason: strings.TrimSuffix(reason, ".") + `. Type "continue" to try again, or choose another model with /model.`}
}

// statedWindow finds the limit in a provider's refusal, whichever number comes first.
var statedWindow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:(?:context|prompt) (?:length|size|window)|tokens allowed|token limit|>)(?: is| of| only|[ :(])+(\d[\d,]{2,11})`)
})

// learn works out the window from a refusal of the request that f measures.
func learn(f Fill, refusal string) event.WindowLearnt {
	// A guess must leave room to work in, since the refusal may have had another cause.
	window, refused := max(f.Total/5*4, 4*(f.SystemPrompt+f.ToolSchemas)), f.Total
	if match := statedWindow().FindStringSubmatch(refusal); match != nil {
		if stated, err := strconv.ParseInt(strings.ReplaceAll(match[1], ",", ""), 10, 32); err == nil && stated > 0 {
			window, refused = int(stated), max(refused, int(stated)-f.Output())
		}
	}
	if f.Window > 0 {
		window = min(window, f.Window)
	}
	return event.WindowLearnt{Source: f.Model.Source, Assumed: f.Model.Window, Window: window, Refused: refused}
}
