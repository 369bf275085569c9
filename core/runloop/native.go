package runloop

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/vtcode-go/vtcode/core/compaction"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/llm"
)

// RequestConfig is what the next request is made with.
type RequestConfig struct {
	Model  llm.Model
	System string
	Tools  []event.ToolSpec
	// Retries is how often a request that failed transiently is sent again.
	Retries int
	// OutageWait is how long a provider that is unavailable is waited for.
	OutageWait time.Duration
}

// Native is the [Runtime] that talks to a model directly.
type Native struct {
	config       func() RequestConfig
	conversation compaction.Conversation
}

// NewNative returns the runtime for a loop over log. It calls config before each
// request, and a change in what that returns starts a new segment.
func NewNative(log *store.Log, config func() RequestConfig) *Native {
	n := &Native{config: config}
	n.conversation.RecallFrom(log.Since(0))
	return n
}

// Observe implements [event.Observer].
func (n *Native) Observe(r event.Record) { n.conversation.Observe(r) }

func (c RequestConfig) segment() event.SegmentStarted {
	info := c.Model.Info()
	return event.SegmentStarted{Source: info.Source, Effort: info.Effort, System: c.System, Tools: c.Tools}
}

// Fill implements [Runtime].
func (n *Native) Fill() compaction.Fill {
	config := n.config()
	return n.conversation.Fill(config.segment(), config.Model.Info())
}

// enter starts a segment if the configuration calls for one.
func (n *Native) enter(out Output) (RequestConfig, compaction.Fill) {
	config := n.config()
	segment := config.segment()
	if !n.conversation.InSegment(segment) {
		out.Record(segment)
	}
	return config, n.conversation.Fill(segment, config.Model.Info())
}

// Step implements [Runtime].
func (n *Native) Step(ctx context.Context, out Output) (event.Reply, error) {
	config, fill := n.enter(out)
	out.Record(fill.TokenBudget)

	var req llm.Request
	var reply event.Reply
	attempt := func() (err error) {
		req = n.conversation.Request()
		req.MaxOutput = fill.Output()
		reply, err = config.Model.Stream(ctx, req, out.Emit)
		return err
	}
	err := config.retry(ctx, out, attempt)
	if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Fault == llm.StaleReasoning {
		out.Record(event.ReasoningDropped{})
		err = config.retry(ctx, out, attempt)
	}
	if err != nil {
		return event.Reply{}, err
	}
	return n.complete(reply, fill.Model, req.NoTools), nil
}

// Compact implements [Runtime].
func (n *Native) Compact(ctx context.Context, out Output, why event.Compacting, with compaction.Config) (event.Compacted, error) {
	config, fill := n.enter(out)
	return n.conversation.Compact(ctx, compaction.Order{
		Compacting: why, Config: with, Size: fill, Record: out.Record,
		Retry: func(attempt func() error) error { return config.retry(ctx, out, attempt) },
	})
}

// complete fills in what a model leaves to its caller. Calls that are alike in
// ID, name and arguments become one, and every other gets an ID of its own.
// Calls that the request forbade are dropped.
func (n *Native) complete(reply event.Reply, info llm.Info, noTools bool) event.Reply {
	reply.Source = info.Source
	if reply.Cost == 0 {
		reply.Cost = info.Price.Cost(reply.Usage)
	}
	var parts []event.Part
	seen, ids := map[event.Call]bool{}, map[string]bool{"": true}
	for _, p := range reply.Parts {
		if p.Kind == event.PartCall {
			if seen[p.Call] || noTools {
				continue
			}
			seen[p.Call] = p.Call.ID != ""
			if ids[p.Call.ID] || n.conversation.HasCall(p.Call.ID) {
				p.Call.ID = "call_" + rand.Text()[:16]
			}
			ids[p.Call.ID] = true
		}
		parts = append(parts, p)
	}
	reply.Parts = parts
	return reply
}
