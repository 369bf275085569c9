// Package questions lets the model ask the user to choose.
package questions

import (
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/tools/question"
)

// Feature adds request_user_input, for as long as somebody may answer. Its service
// is a [*question.Tool].
func Feature(h *feature.Host) (feature.Feature, error) {
	asker := &question.Tool{Ask: h.Ask, Withdraw: h.Refresh}
	return feature.Feature{
		Tools:   func(*feature.Env) []feature.Tool { return feature.OfferIf(MayAsk(h), asker) },
		Service: asker,
	}, nil
}

// MayAsk reports whether the model has the tool.
func MayAsk(h *feature.Host) bool {
	asker, ok := feature.Find[*question.Tool](h)
	return ok && h.Attended() && !asker.Banned
}
