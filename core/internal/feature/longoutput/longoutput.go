// Package longoutput moves a result that its tool left too long into a file, and
// gives the model a preview of it.
package longoutput

import (
	"context"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
)

// The bounds on how many bytes of a result the model gets. Between them, it gets a
// byte for each token of its window.
const leastOutput, mostOutput = 8192, 48_000

// Feature bounds the result of every call.
func Feature(h *feature.Host) (feature.Feature, error) {
	bound := func(_ context.Context, _ event.Call, _ event.Effect, run func() event.Result) event.Result {
		result := run()
		limit := min(mostOutput, max(h.Env().Model.Info().Window, leastOutput))
		if result.Process == nil && len(result.Output) > limit {
			preview := h.Spools().Bound(result.Output, limit)
			result.Header = strings.TrimSpace(result.Header + "\n" + preview.Header())
			result.Output = preview.Text
		}
		return result
	}
	return feature.Feature{AroundCall: bound}, nil
}
