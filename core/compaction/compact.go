package compaction

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/history"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/spool"
)

// Config is what a session compacts with.
type Config struct {
	// Model writes the summary. It may be an [llm.Compactor].
	Model    llm.Model
	Settings *config.Settings
	// Spools is where text that leaves the conversation stays readable.
	Spools spool.Folder
}

// An Order is one compaction to be made.
type Order struct {
	event.Compacting
	Config
	// Size measures the next request, in the conversation's present segment.
	Size Fill
	// Retry runs an attempt at a request, and again while that may help.
	Retry func(attempt func() error) error
	// Record appends to the log.
	Record func(...event.Record)
}

// The most that is kept of the newest messages and asked of a summary, in tokens.
const maxTail, maxSummary = 20_000, 4_000

// A job is a compaction under way. Its sizes are in estimated tokens.
type job struct {
	Order
	*Conversation
	// limit is what the result must stay under, and free what the system prompt
	// and the tools leave of that.
	limit, free int
	// old are the messages to give up, and tail the rest, which starts with a reply.
	old, tail []*llm.Message
	// trimmed replaces results in the tail that are too long to keep whole.
	trimmed map[string]string
}

var errNothingOld = errors.New("there is nothing old enough to give up")

// Compact returns the record that shortens the conversation. It tries the
// provider's own compaction, then masking old tool output, then a summary.
func (c *Conversation) Compact(ctx context.Context, o Order) (event.Compacted, error) {
	j := &job{Order: o, Conversation: c, limit: int(float64(o.Size.limit(o.Settings)) / c.Scale())}
	j.free = j.limit - o.Size.SystemPrompt - o.Size.ToolSchemas
	j.split()

	worthSummary := len(j.old) > 1 || len(c.envelope.said) > 1
	if worthSummary && o.Focus == "" {
		if sealed, err := j.byProvider(ctx); err == nil || ctx.Err() != nil {
			return sealed, err
		}
	}
	if o.Focus == "" && j.maskingSuffices() {
		// If the output cannot be saved, less is freed than was planned.
		if masked, err := j.finish(event.Compacted{Masked: j.maskOld()}); err == nil {
			return masked, nil
		}
	}
	if !worthSummary {
		return j.byTrimming()
	}
	return j.bySummary(ctx)
}

// split chooses the tail: as many of the newest replies as fit its share, each
// with its results, and the batch that the model has yet to read if at all possible.
func (j *job) split() {
	all := j.Request().Messages
	left := j.free - j.summaryShare()
	if said := j.envelope.said; len(said) > 0 {
		left -= messageTokens(&said[len(said)-1])
	}
	share := min(maxTail, j.limit/4, left/3, j.Size.MessageHistory/2)
	cut := len(all)
	for ; cut > 1; cut -= 2 {
		share -= history.Estimate(all[cut-2 : cut]...)
		if share < 0 {
			break
		}
	}
	if cut == len(all) && len(all[cut-1].Results) > 0 && j.trim(all[cut-2], all[cut-1], left/2) {
		cut -= 2
	}
	j.old, j.tail = slices.Clip(all[:cut]), all[cut:]
}

// finish completes a record, and fails if it would leave the conversation too long.
func (j *job) finish(c event.Compacted) (event.Compacted, error) {
	c.Trigger, c.Mode = j.Trigger, event.CompactedLocally
	if c.Sealed.Items != nil {
		c.Mode = event.CompactedByProvider
	}
	if c.Opening != nil {
		c.Kept = len(j.tail) / 2
	}
	if c.Masked == nil {
		c.Masked = j.trimmed
	} else {
		maps.Copy(c.Masked, j.trimmed)
	}
	before := j.Size
	c.Before, c.After = before.TokenBudget, j.After(c).Budget()
	c.After.Window = before.Window
	if limit := before.limit(j.Settings); c.After.Total >= limit {
		return event.Compacted{}, fmt.Errorf("the system prompt, the tools and the newest message leave about %d tokens, and the limit is %d; "+
			"send less, or raise the window or the compaction threshold", c.After.Total, limit)
	}
	return c, nil
}

func (j *job) byTrimming() (event.Compacted, error) {
	c, err := j.finish(event.Compacted{})
	if err == nil && len(c.Masked) == 0 {
		return event.Compacted{}, errNothingOld
	}
	return c, err
}

func (j *job) bySummary(ctx context.Context) (event.Compacted, error) {
	opening := j.opening(nil)
	// No summary is paid for unless there is room for one.
	if _, err := j.finish(event.Compacted{Opening: opening}); err != nil {
		return event.Compacted{}, err
	}
	readable := j.Readable()
	summary, err := j.summarise(ctx, readable[:len(readable)-len(j.tail)])
	if err != nil {
		return event.Compacted{}, err
	}
	return j.finish(event.Compacted{Opening: slices.Insert(opening, 1, textPart(prompts.Text("summary", summary)))})
}

func (j *job) byProvider(ctx context.Context) (event.Compacted, error) {
	compactor, ok := j.Model.(llm.Compactor)
	if !ok {
		return event.Compacted{}, errors.ErrUnsupported
	}
	req := j.Request()
	req.Messages, req.NoTools, req.MaxOutput = slices.Clone(j.old), false, j.Size.Output()
	// OpenAI hands user messages back as they are, and an old envelope is out of date.
	if first := *j.old[0]; j.Model.Info().Format == event.FormatResponses && len(first.Parts) > 0 && isEnvelope(first.Parts[0]) {
		first.Parts = slices.Concat([]event.Part{textPart(prompts.Text("go_on"))}, first.Parts[1:])
		req.Messages[0] = &first
	}
	result, err := compactor.Compact(ctx, req)
	j.spend(event.Reply{Usage: result.Usage})
	if err != nil {
		return event.Compacted{}, err
	}
	return j.finish(event.Compacted{Opening: j.opening(result.Quoted), Sealed: result.Sealed})
}

func (j *job) spend(reply event.Reply) {
	if spent := llm.Spend(j.Model, "compaction", reply); spent.Usage != (event.Usage{}) {
		j.Record(spent)
	}
}

func textPart(text string) event.Part { return event.Part{Kind: event.PartText, Text: text} }
