package files

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
)

// worthSkipping is the size of a result below which repeating it costs no more
// than saying that it is unchanged.
const worthSkipping = 300

// inContext knows which files the conversation still holds in full.
type inContext struct {
	// calls are those of the model's last reply. The log has others, such as a subagent's.
	calls   []event.Call
	digests map[string]string // by path
}

func (c *inContext) observe(r event.Record) {
	switch r := r.(type) {
	case event.Reply:
		c.calls = r.Calls()
	case event.Compacted, event.ContextReset, event.Rewound, event.SegmentStarted:
		c.digests = nil
	case event.CallFinished:
		isOwnRead := func(call event.Call) bool { return call.ID == r.CallID && r.Tool == readName }
		if len(r.Result.Seen) != 1 || len(r.Result.Output) < worthSkipping || !slices.ContainsFunc(c.calls, isOwnRead) {
			return
		}
		if c.digests == nil {
			c.digests = map[string]string{}
		}
		if version := r.Result.Seen[0]; isWhole(version) {
			c.digests[version.Path] = version.Digest
		}
	}
}
