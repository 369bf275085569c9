package export

import (
	"cmp"
	"iter"

	"github.com/vtcode-go/vtcode/core/event"
)

// A conversation is what the JSON exports take from a log.
type conversation struct {
	// entries are those that no rewind has undone.
	entries []event.Entry
	segment event.SegmentStarted // the last
	results map[string]string    // by call ID
	usage   event.Usage
	cost    float64
}

func conversationOf(entries iter.Seq[event.Entry]) conversation {
	c := conversation{results: map[string]string{}}
	c.entries = standing(entries, func(e event.Entry) (event.Entry, bool) {
		switch r := e.Record.(type) {
		case event.SegmentStarted:
			c.segment = r
		case event.CallFinished:
			c.results[r.CallID] = r.Result.Text()
		}
		usage, cost := event.Spending(e.Record)
		c.usage, c.cost = c.usage.Add(usage), c.cost+cost
		return e, true
	})
	return c
}

func (c conversation) result(call event.Call) string {
	return cmp.Or(c.results[call.ID], "The log has no result for this call.")
}
