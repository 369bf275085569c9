package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Every agent is given this prompt and this model.
const prompt, model = "Carry out the scripted benchmark task", "bench-model"

// A command is a shell line, and the test of the output that the agent reports.
type command struct {
	line    string
	accepts func(output string) bool
	own     ownTool
	// callID names the call whose result is awaited, if there is one.
	callID, output string
}

// A turn is the commands of one response.
type turn []*command

// A reply is either calls, or text in deltas that are sent pace apart.
type reply struct {
	calls  []call
	deltas []string
	pace   time.Duration
}

type call struct{ id, name, arguments string }

func say(text string) reply { return reply{deltas: []string{text}} }

// A script is what the model does in one run: each turn, then the final reply.
type script struct {
	turns       []turn
	final       reply
	beforeFinal func()

	mu       sync.Mutex
	current  turn
	requests []*request
	over     bool
	err      error
}

// next checks a request and picks the reply. A side request, such as for a
// title, gets a stock reply and is not recorded.
func (s *script) next(r *request) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	tools := r.tools()
	shell := findTool(tools, "exec_command", "bash", "Bash", "shell_command", "run_shell_command")
	if s.over || shell == nil || !r.onTask {
		return say("Benchmark")
	}
	s.requests = append(s.requests, r)
	calls, err := s.current.collect(r, findTool(tools, "write_stdin"))
	switch {
	case err != nil:
		s.over, s.err = true, err
		return say("Stopping.")
	case len(calls) > 0:
	case len(s.turns) > 0:
		s.current, s.turns = s.turns[0], s.turns[1:]
		for _, c := range s.current {
			calls = append(calls, c.start(tools, shell))
		}
	default:
		s.over = true
		s.beforeFinal()
		return s.final
	}
	return reply{calls: calls}
}

// record returns the requests so far, and the check that failed, if one did.
func (s *script) record() ([]*request, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests, s.err
}

// A result that names a session and no exit code is of a command that still runs.
var (
	sessionPattern = regexp.MustCompile(`(?i)session[ _]id"?[:= ]+"?([\w-]+)`)
	exitPattern    = regexp.MustCompile(`(?i)exit(ed with |[ _])code"?[:= ]+-?\d`)
)

// collect takes the turn's results from r, and returns a call to poll for each
// command that still runs.
func (t turn) collect(r *request, poll *tool) (polls []call, err error) {
	for _, c := range t {
		if c.callID == "" {
			continue
		}
		result := r.result(c.callID)
		c.callID, c.output = "", c.output+result
		if session := sessionPattern.FindStringSubmatch(result); poll != nil && session != nil && !exitPattern.MatchString(result) {
			polls = append(polls, c.call(poll, poll.pollArguments(session[1])))
		} else if !c.accepts(c.output) {
			return nil, fmt.Errorf("the output of `%s` did not come back; got %.200q", c.line, c.output)
		}
	}
	return polls, nil
}

func (c *command) call(t *tool, arguments []byte) call {
	c.callID = "call_" + newID()
	return call{c.callID, t.Name, string(arguments)}
}

var lastID atomic.Int64

func newID() string { return fmt.Sprintf("bench%08d", lastID.Add(1)) }

func findTool(tools []tool, names ...string) *tool {
	for i, t := range tools {
		if slices.Contains(names, t.Name) {
			return &tools[i]
		}
	}
	return nil
}

// shellArguments shapes a command as the tool's schema asks.
func (t *tool) shellArguments(line string) []byte {
	arguments := map[string]string{}
	for name, property := range t.Parameters.Properties {
		switch {
		case name == "cmd" || name == "command":
			arguments[name] = line
		case property.Type == "string" && slices.Contains(t.Parameters.Required, name):
			arguments[name] = "Run the next step"
		}
	}
	return encode(arguments)
}

func (t *tool) pollArguments(session string) []byte {
	id := []byte(session)
	if t.Parameters.Properties["session_id"].Type == "string" || !json.Valid(id) {
		id = encode(session)
	}
	return fmt.Appendf(nil, `{"chars":"","session_id":%s}`, id)
}
