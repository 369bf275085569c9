package export

import (
	"cmp"
	"encoding/json"
	"iter"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

// An ATIF is a session in the Agent Trajectory Interchange Format, which Harbor reads.
type ATIF struct {
	Version   string     `json:"schema_version"`
	SessionID string     `json:"session_id"`
	Agent     atifAgent  `json:"agent"`
	Steps     []atifStep `json:"steps"`
	Totals    atifTotals `json:"final_metrics"`
}

type (
	atifAgent struct {
		Name    string     `json:"name"`
		Version string     `json:"version"`
		Model   string     `json:"model_name,omitempty"`
		Tools   []atifTool `json:"tool_definitions,omitempty"`
	}
	atifTool struct {
		Type     string   `json:"type"`
		Function function `json:"function"`
	}
	function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	}
	atifStep struct {
		ID          int             `json:"step_id"`
		Time        time.Time       `json:"timestamp"`
		Source      string          `json:"source"`
		Model       string          `json:"model_name,omitempty"`
		Message     string          `json:"message"`
		Reasoning   string          `json:"reasoning_content,omitempty"`
		Calls       []atifCall      `json:"tool_calls,omitempty"`
		Observation atifObservation `json:"observation,omitzero"`
		Metrics     *atifMetrics    `json:"metrics,omitempty"`
	}
	atifCall struct {
		ID        string          `json:"tool_call_id"`
		Name      string          `json:"function_name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	atifObservation struct {
		Results []atifResult `json:"results"`
	}
	atifResult struct {
		CallID  string `json:"source_call_id,omitempty"`
		Content string `json:"content"`
	}
	atifMetrics struct {
		Input  int64   `json:"prompt_tokens"`
		Output int64   `json:"completion_tokens"`
		Cached int64   `json:"cached_tokens"`
		Cost   float64 `json:"cost_usd,omitempty"`
	}
	atifTotals struct {
		Input  int64   `json:"total_prompt_tokens"`
		Output int64   `json:"total_completion_tokens"`
		Cached int64   `json:"total_cached_tokens"`
		Cost   float64 `json:"total_cost_usd,omitempty"`
		Steps  int     `json:"total_steps"`
	}
)

// ToATIF returns a log as a trajectory. Its steps leave out undone turns, and its
// totals count all that was spent.
func ToATIF(entries iter.Seq[event.Entry], version string) ATIF {
	t := ATIF{Version: "ATIF-v1.6", Agent: atifAgent{Name: "vtcode", Version: version}}
	c := conversationOf(entries)
	for _, e := range c.entries {
		step := atifStep{ID: len(t.Steps) + 1, Time: e.Time, Source: "system"}
		switch r := e.Record.(type) {
		case event.SessionStarted:
			t.SessionID, step.Message = r.ID, "The session started in "+r.Workspace
		case event.SegmentStarted:
			step.Message = r.System
		case event.Notice:
			step.Message = r.Text
		case event.Compacted:
			step.Message = "The conversation was compacted."
		case event.Receipt:
			step.Message = r.String()
		case event.CallFinished:
			if event.IsCheckCall(r.CallID) {
				step.Message, step.Observation.Results = r.Title, []atifResult{{Content: r.Result.Text()}}
			}
		case event.UserMessage:
			step.Source, step.Message = "user", r.Full()
		case event.Reply:
			step.addReply(r, c)
		}
		if step.Message != "" || step.Source != "system" {
			t.Steps = append(t.Steps, step)
		}
	}
	t.Agent.Model = c.segment.Source.Model
	for _, spec := range c.segment.Tools {
		t.Agent.Tools = append(t.Agent.Tools, atifTool{"function", function{spec.Name, spec.Description, spec.Schema}})
	}
	t.Totals = atifTotals{c.usage.Input, c.usage.Output, c.usage.CachedInput, c.cost, len(t.Steps)}
	return t
}

func (s *atifStep) addReply(r event.Reply, c conversation) {
	s.Source, s.Model, s.Message, s.Reasoning = "agent", r.Source.Model, r.Text(), r.Reasoning()
	s.Metrics = &atifMetrics{r.Usage.Input, r.Usage.Output, r.Usage.CachedInput, r.Cost}
	for _, call := range r.Calls() {
		s.Calls = append(s.Calls, atifCall{call.ID, call.Name, asObject(call.Args)})
		s.Observation.Results = append(s.Observation.Results, atifResult{call.ID, c.result(call)})
	}
}

// asObject returns a call's arguments. The format needs an object, so anything else goes inside one.
func asObject(args string) json.RawMessage {
	args = cmp.Or(strings.TrimSpace(args), "{}")
	if args[0] == '{' && json.Valid([]byte(args)) {
		return json.RawMessage(args)
	}
	wrapped, _ := json.Marshal(map[string]string{"malformed": args}) // strings always encode
	return wrapped
}
