package core

import (
	"errors"
	"fmt"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/outputschema"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// addOutputSchema holds final answers to [Options.OutputSchema]. It comes before
// the hooks, so that a Stop hook hears only of an answer that fits.
func (s *Session) addOutputSchema(parts *runloop.Config) error {
	c := s.rig.current()
	path := c.Options.OutputSchema
	if path == "" {
		return nil
	}
	if c.agent == event.AgentPlan {
		return errors.New("the plan agent answers with a plan, so it takes no output schema; use --agent build, with --sandbox read-only to change nothing")
	}
	data, err := smallfile.Read(path)
	if err != nil {
		return fmt.Errorf("cannot read the output schema: %w", err)
	}
	schema, err := outputschema.Parse(smallfile.Text(data))
	if err != nil {
		return fmt.Errorf("cannot use the output schema %s: %w", path, err)
	}
	rule := outputschema.NewRule(schema)
	parts.Policies, parts.Reviews = append(parts.Policies, rule), append(parts.Reviews, rule.Review)
	s.rig.filters = append(s.rig.filters, func(_ choices, m llm.Model) llm.Model { return schema.Unfenced(m) })
	return nil
}
