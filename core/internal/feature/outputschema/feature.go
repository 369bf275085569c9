package outputschema

import (
	"errors"
	"fmt"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Feature holds final answers to the schema that the options name, if they name one.
func Feature(h *feature.Host) (feature.Feature, error) {
	path := h.Env().Options.OutputSchema
	if path == "" {
		return feature.Feature{}, nil
	}
	if h.Env().Agent == event.AgentPlan {
		return feature.Feature{}, errors.New("plan mode answers with a plan, so it takes no output schema; use --agent build, with --sandbox read-only to change nothing")
	}
	data, err := smallfile.Read(path)
	if err != nil {
		return feature.Feature{}, fmt.Errorf("cannot read the output schema: %w", err)
	}
	schema, err := Parse(smallfile.Text(data))
	if err != nil {
		return feature.Feature{}, fmt.Errorf("cannot use the output schema %s: %w", path, err)
	}
	rule := NewRule(schema)
	return feature.Feature{
		Policies:    []policy.Policy{rule},
		Check:       rule.Check,
		AroundModel: func(_ *feature.Env, model llm.Model) llm.Model { return schema.Unfenced(model) },
	}, nil
}
