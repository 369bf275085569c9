// Package wire talks to a model over HTTP. It owns what every wire format
// shares: the connection, the encoded history, the event stream and the meaning
// of failures. Each subpackage is one [Format].
package wire

import (
	"net/http"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// A Format spells requests and reads replies for one model. The values that it
// returns are encoded as JSON.
//
// The messages that it sees are already fitted to the model: they hold no image
// that it cannot take, no call ID that it would refuse, and no reasoning or Wire
// data from another model.
type Format interface {
	// Route returns the request's path and query under the base URL, and its
	// headers, which may be nil.
	Route(Request) (path string, header http.Header)
	// Head returns the request without its messages, as a struct whose last
	// field is the non-nil list that they are appended to.
	Head(Request) any
	// Items returns the elements, one at least, that a message adds to that list.
	Items(*llm.Message) []any
	// Decoder returns a decoder that writes one reply to draft.
	Decoder(draft *Draft) Decoder
}

// A Request is an [llm.Request] whose MaxOutput is the limit to send, if any.
type Request struct {
	llm.Request
	// Compact asks a [Compactor] for a compaction in place of a reply.
	Compact bool
	// Previous is the ID of a stored reply. Only the message after it is sent.
	Previous string
}

// A Compactor is a [Format] in which a provider can compact a conversation.
type Compactor interface {
	// Compaction reads the answer to such a request. It has no items if that failed.
	Compaction(data []byte) (llm.Compaction, error)
}

// A CacheMarker is a [Format] whose provider caches only up to a marked message.
type CacheMarker interface {
	// Mark returns the pieces of an encoded user message with a marker added.
	Mark(encoded []byte) [][]byte
}

// A Decoder reads the events of one reply. It returns a [*Failure] where the
// provider reports one; any other error means that the stream is garbled.
type Decoder interface {
	Decode(data []byte) (Progress, error)
	// Whole reads a reply that came as one JSON value in place of a stream.
	Whole(data []byte) (Progress, error)
}

// Progress is what an event says about its stream.
type Progress int

// The kinds of progress.
const (
	Ping     Progress = iota // only shows that the connection is open
	More                     // adds to the reply
	Complete                 // ends the reply, though usage may follow
	Done                     // ends the stream
)

// Config describes the model that a [Format] speaks to.
type Config struct {
	llm.Info
	Reasoning Reasoning
	// Chain has the provider store each reply, if the format can refer to one.
	Chain bool
	Quirks

	// leftOut is what the request that is being built goes without, and
	// sentFields are the optional fields that it has.
	leftOut    event.LeftOut
	sentFields []string
}

// Reasoning is what is known of a model's reasoning.
type Reasoning int

// The states of that knowledge.
const (
	MayReason    Reasoning = iota // ask for none, and keep any that comes
	Reasons                       // ask for it
	CannotReason                  // leave out every mention of it
)

// Quirks are the ways in which a server departs from what most do.
type Quirks struct {
	// Extra is an optional field for every request.
	Extra Field
	// Search is the provider's own search of the web.
	Search WebSearch
	// FreeModel is a model that a key with no billing may use.
	FreeModel string
	// TextTools means that the model learns of tools only from the system prompt.
	TextTools bool
	// IgnoresToolChoice means that only leaving tools out forbids calls.
	IgnoresToolChoice bool
	// ShortIDs means that a call's ID must be nine letters or digits.
	ShortIDs bool
	// Compacts means that the provider compacts a conversation on demand.
	Compacts bool

	// These apply to Chat Completions.
	CompletionLimit bool // the output limit is max_completion_tokens
	NoStreamOptions bool // stream_options is refused
	CacheKey        bool // prompt_cache_key is taken
	NestedEffort    bool // the effort is reasoning.effort
	NeedsReasoning  bool // every assistant message needs reasoning_content
	Alternates      bool // a user message cannot follow a tool message
	ToolStream      bool // calls are streamed only on request
	SignedCalls     bool // calls need a Gemini thought signature

	// Freeform, in Responses, sends a tool with a grammar as a custom tool.
	Freeform bool

	// ResultImages, in Gemini, puts a result's images inside it.
	ResultImages bool

	// These apply to Messages.
	Vertex   bool   // the model goes in the path, and the version in the body
	Version  string // anthropic-version, if not the one that compatible servers know
	Adaptive bool   // the model sets its own thinking budget
}

// A Field is a member of a request.
type Field struct{ Name, JSON string }

// SkipSignature stands in for the thought signature of a call that the Gemini
// model in use did not make.
const SkipSignature = "skip_thought_signature_validator"
