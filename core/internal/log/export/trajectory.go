package export

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

// A Trajectory sums up a whole log, undone turns included, as they were paid for.
type Trajectory struct {
	// Turns counts those that the user began.
	Turns, Replies, Retries int
	// Prefixes counts the prompts and sets of tools that requests began with.
	// Each after the first costs the provider's cache.
	Prefixes int
	Usage    event.Usage
	Cost     float64
	// First and Last say what filled the first request and the last.
	First, Last event.TokenBudget
	// Tools are in order of use, the most used first.
	Tools []ToolUse
}

// ToolUse sums up the calls of one tool.
type ToolUse struct {
	Name    string
	Calls   int
	Results map[event.Status]int
	// Bytes is the size of the results, as the model read them.
	Bytes int
	Time  time.Duration
}

// Trace returns the trajectory of a log.
func Trace(entries iter.Seq[event.Entry]) (t Trajectory) {
	tools := map[string]ToolUse{}
	for e := range entries {
		usage, cost := event.Spending(e.Record)
		t.Usage, t.Cost = t.Usage.Add(usage), t.Cost+cost
		switch r := e.Record.(type) {
		case event.TurnStarted:
			if !r.Auto {
				t.Turns++
			}
		case event.Reply:
			t.Replies++
		case event.AttemptFailed:
			t.Retries++
		case event.SegmentStarted:
			t.Prefixes++
		case event.TokenBudget:
			t.First, t.Last = cmp.Or(t.First, r), r
		case event.CallFinished:
			tools[r.Tool] = tools[r.Tool].with(r)
		}
	}
	t.Tools = slices.SortedFunc(maps.Values(tools), func(a, b ToolUse) int { return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Name, b.Name)) })
	return t
}

func (u ToolUse) with(call event.CallFinished) ToolUse {
	if u.Results == nil {
		u = ToolUse{Name: call.Tool, Results: map[event.Status]int{}}
	}
	u.Calls++
	u.Results[call.Result.Status]++
	u.Bytes += len(call.Result.Text())
	u.Time += call.Duration
	return u
}
