package history

import (
	"math"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// Tokenisers differ, so sizes are estimated from these typical figures.
const (
	BytesPerToken  = 4
	tokensPerImage = 1500
)

// sizes are the estimated tokens of messages, by kind.
type sizes struct{ user, replies, results int }

func (s sizes) plus(messages ...*llm.Message) sizes {
	for _, m := range messages {
		for _, r := range m.Results {
			s.results += tokens(len(r.Text)) + len(r.Images)*tokensPerImage
		}
		if m.Role == llm.User {
			s.user += estimateParts(m.Parts)
		} else {
			s.replies += estimateParts(m.Parts)
		}
	}
	return s
}

// Estimate returns the tokens that messages typically take.
func Estimate(messages ...*llm.Message) int {
	s := sizes{}.plus(messages...)
	return s.user + s.replies + s.results
}

func estimateParts(parts []event.Part) (n int) {
	for _, p := range parts {
		n += tokens(len(p.Text) + len(p.Call.Name) + len(p.Call.Args))
		if p.Kind == event.PartImage {
			n += tokensPerImage
		}
	}
	return n
}

func tokens(size int) int { return (size + BytesPerToken - 1) / BytesPerToken }

// A correction turns an estimate into what the provider would count. It never
// lowers one, since a server that cuts prompts short also counts them short.
type correction struct {
	// scale is how much denser the text is than is typical.
	scale float64
	// surplus is what the provider counts besides, such as sealed reasoning.
	surplus int
}

func (c correction) apply(estimate int) int {
	return int(float64(estimate)*max(c.scale, 1)) + c.surplus
}

// measure takes the provider's count of the next request and of the reply to
// it, which is estimated at reply tokens.
func (h *History) measure(counted event.Usage, reply int) {
	if counted.Input <= 0 {
		return
	}
	request := max(h.Budget().Estimate(), 1)
	// No token is shorter than a byte.
	h.correction = correction{scale: min(float64(counted.Input)/float64(request), BytesPerToken)}
	both := min(float64(counted.Input)+float64(counted.Output), math.MaxInt32/2)
	h.surplus = max(int(both)-h.apply(request+reply), 0)
}

// Scale returns how many of the provider's tokens an estimated one stands for.
func (h *History) Scale() float64 { return max(h.scale, 1) }

// Budget estimates what fills the next request. It leaves the window unset.
func (h *History) Budget() event.TokenBudget {
	schemas, sealed := 0, 0
	for _, t := range h.segment.Tools {
		if !t.Deferred {
			schemas += len(t.Name) + len(t.Description) + len(t.Schema)
		}
	}
	for _, item := range h.sealed {
		sealed += len(item)
	}
	s := h.sizes.plus(h.open.message())
	b := event.TokenBudget{
		SystemPrompt: tokens(len(h.segment.System)), ToolSchemas: tokens(schemas), OnWireTools: len(h.segment.Tools),
		Summary: h.opening + tokens(sealed), User: s.user - h.opening, Replies: s.replies, Results: s.results,
		Messages: len(h.messages) + 1,
	}
	b.MessageHistory = b.Summary + b.User + b.Replies + b.Results
	b.Total = h.apply(b.Estimate())
	return b
}
