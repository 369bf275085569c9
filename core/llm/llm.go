// Package llm is the contract between vtcode and a language model.
package llm

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/vtcode-go/vtcode/core/event"
)

// A Model answers requests. One session uses it, one request at a time.
type Model interface {
	// Info describes the model. It does no I/O.
	Info() Info

	// Stream makes one attempt at req, passing text to emit as it arrives, and
	// returns the whole reply. It never waits to try again and never returns
	// part of a reply: a cut or garbled stream is an [*Error].
	//
	// The caller fills in the reply's Source, prices it unless Cost is set,
	// and gives an ID to any call that lacks one or repeats an earlier one.
	Stream(ctx context.Context, req Request, emit func(event.Delta)) (event.Reply, error)
}

// A Compactor is a [Model] whose provider may compact a conversation itself.
type Compactor interface {
	// Compact makes one attempt at replacing the whole of req. The usage is set
	// even with an error, which is [errors.ErrUnsupported] if nothing was sent.
	Compact(ctx context.Context, req Request) (Compaction, error)
}

// Compaction is what a [Compactor] returns.
type Compaction struct {
	event.Sealed
	// Quoted are the texts of the user's that the items repeat word for word.
	Quoted []string
	Usage  event.Usage
}

// Info describes a model.
type Info struct {
	event.Source
	// Window and MaxOutput are in tokens. MaxOutput is 0 if unknown.
	Window, MaxOutput int
	// Tools, Images and PDFs say what the model accepts.
	Tools, Images, PDFs bool
	// Patches says that the model was trained to edit with apply_patch.
	Patches bool
	// SearchesTools says that the provider can search among deferred tools.
	SearchesTools bool
	// Efforts are the reasoning efforts that the model takes, and Effort the
	// one in use, which is empty for the provider's default.
	Efforts []string
	Effort  string
	Price   Price
}

// Price is in US dollars for a million tokens. The zero Price is unknown.
type Price struct {
	Input, Output, CacheRead, CacheWrite float64
	// Long, if set, holds the prices of a long request.
	Long Tier
}

// Tier is the prices of a request with more than Above tokens of input.
type Tier struct {
	Above                                int64
	Input, Output, CacheRead, CacheWrite float64
}

// Cost returns the price of one request, billing each token once. Cached tokens with no
// price of their own cost as much as other input.
func (p Price) Cost(u event.Usage) float64 {
	if long := p.Long; long.Above > 0 && u.Input > long.Above {
		p = Price{Input: long.Input, Output: long.Output, CacheRead: long.CacheRead, CacheWrite: long.CacheWrite}
	}
	fresh := max(u.Input-u.CachedInput-u.CacheCreation, 0)
	return (float64(fresh)*p.Input +
		float64(u.CachedInput)*cmp.Or(p.CacheRead, p.Input) +
		float64(u.CacheCreation)*cmp.Or(p.CacheWrite, p.Input) +
		float64(u.Output)*p.Output) / 1e6
}

// Request is everything that a model needs for one reply.
type Request struct {
	System string
	Tools  []event.ToolSpec
	// Sealed are the items of this model's last [Compaction], which precede Messages.
	Sealed []json.RawMessage
	// Messages alternate between user and assistant, starting and ending with
	// the user. A message never changes, and the same pointers recur from one
	// request to the next, so a model may keep their encodings.
	Messages []*Message
	// NoTools forbids calls in the reply.
	NoTools bool
	// MaxOutput, unless 0, replaces the model's output limit with a lower one.
	MaxOutput int
	// CacheKey is the same for every request of a conversation, and empty outside one.
	CacheKey string

	// LeftOut is what earlier replies of this model had to go without.
	LeftOut event.LeftOut
	// NextTurn says that a turn has ended since the last reply. OldParts is then
	// how many of the last message's Parts were there when it did.
	NextTurn bool
	OldParts int
}

// Role says who wrote a message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one side's turn in the conversation. It is never empty.
type Message struct {
	Role Role
	// Results, in a user message, answer every call of the assistant message
	// before it, in call order. They precede Parts.
	Results []Result
	// Parts are text and images in a user message, and a reply's parts in an
	// assistant message. There, every call's Args is a JSON object, and a text
	// part is blank only if it has Wire data.
	Parts []event.Part
	// Source is the model that wrote an assistant message.
	Source event.Source
}

// Result is the answer to one call.
type Result struct {
	Call event.Call
	// Text is never blank.
	Text   string
	Images []event.Image
	Failed bool
}
