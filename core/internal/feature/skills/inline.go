package skills

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

const (
	// inlineCall starts the ID of a call that runs one of a message's commands.
	inlineCall = "inline_"
	// inlineRule is that of the notice which gives the model their output.
	inlineRule = "inline_shell"
	// inlineWaitMS is how long the model's answer waits for each.
	inlineWaitMS = 120_000
)

// inlineCommands is the policy that runs a message's commands before the model
// answers. They are ordinary calls, so every rule, hook and approval applies.
type inlineCommands struct {
	due []string
	// outputs are those that the model has not been given.
	outputs []string
	made    int
}

// Observe implements [policy.Policy].
func (c *inlineCommands) Observe(r event.Record) {
	switch r := r.(type) {
	case event.UserMessage:
		c.due = append(c.due, r.Commands...)
	case event.CallFinished:
		if r.CallID == c.nextID() && len(c.due) > 0 {
			c.outputs = append(c.outputs, prompts.Text("inline_output", c.due[0], r.Result.Text()))
			c.due, c.made = c.due[1:], c.made+1
		}
	case event.Notice:
		if r.Rule == inlineRule {
			c.outputs = nil
		}
	case event.TurnEnded:
		c.due, c.outputs = nil, nil
	}
}

func (c *inlineCommands) nextID() string { return inlineCall + strconv.Itoa(c.made+1) }

// Decide implements [policy.Policy].
func (c *inlineCommands) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); !ok || len(c.due)+len(c.outputs) == 0 {
		return policy.Verdict{}
	}
	if len(c.due) == 0 {
		return policy.Notify(inlineRule, prompts.Text("inline_outputs", strings.Join(c.outputs, "\n")))
	}
	args, _ := json.Marshal(struct { // text and a number always encode
		Command string `json:"cmd"`
		WaitMS  int    `json:"yield_time_ms"`
	}{c.due[0], inlineWaitMS})
	return policy.Verdict{Action: policy.Run, Call: event.Call{ID: c.nextID(), Name: "exec_command", Args: string(args)}}
}
