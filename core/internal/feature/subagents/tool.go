package subagents

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	maxTitle  = 120
	maxWaitMS = 3_600_000
)

// agentTool is the agent tool in the hands of one agent, which reaches only the
// subagents that it spawned itself.
type agentTool struct {
	*Team
	owner Role
	// own is that agent's log.
	own *store.Log
}

// Tool returns the agent tool for the agent with this role and log.
func (t *Team) Tool(owner Role, log *store.Log) tool.Tool { return agentTool{t, owner, log} }

// MayDelegate reports whether an agent is allowed subagents of its own.
func (t *Team) MayDelegate(owner Role) bool { return owner.Depth < t.Limits().MaxDepth }

type arguments struct {
	Action     string   `json:"action" required:"true"`
	Message    string   `json:"message" alias:"prompt,task"`
	Type       string   `json:"agent_type" alias:"subagent_type,type"`
	Model      string   `json:"model"`
	Fork       bool     `json:"fork_context"`
	Background bool     `json:"background" alias:"run_in_background"`
	MaxTurns   int      `json:"max_turns"`
	ID         string   `json:"id"`
	Interrupt  bool     `json:"interrupt"`
	IDs        []string `json:"ids"`
	TimeoutMS  int      `json:"timeout_ms"`
}

// title names a task, and the type of subagent unless that is the usual one.
func (a arguments) title() string {
	return strings.TrimPrefix(a.Type+": ", "default: ") + a.Message
}

func (agentTool) Spec() event.ToolSpec { return prompts.Tool("agent") }

// Prepare calls every action an inspection. None changes anything by itself,
// and each call that a subagent makes is judged in its turn. A wait, like a
// question, counts against no limit of the turn.
func (t agentTool) Prepare(raw json.RawMessage) (tool.Action, error) {
	return tool.WithArgs(raw, arguments{TimeoutMS: 300_000}, t.prepare)
}

func (t agentTool) prepare(args arguments) (tool.Action, error) {
	args.Type = cmp.Or(strings.ToLower(strings.TrimSpace(args.Type)), "default")
	// Nothing could tell a subagent that one of its own had ended.
	args.Background = args.Background && t.owner.ID == ""
	if len(args.IDs) == 0 && args.ID != "" {
		args.IDs = []string{args.ID}
	}
	args.Action = strings.ToLower(strings.TrimSpace(args.Action))
	title, act, err := t.choose(args)
	return tool.Action{
		Effect: event.Effect{Class: event.Inspection, Title: oneLine(title), Waits: args.Action == "wait"},
		Run: func(ctx context.Context, progress func(string)) event.Result {
			members, err := act(ctx, args, progress)
			if err != nil {
				return tool.Failure(err)
			}
			return t.report(ctx, members, args.Action == "spawn")
		},
	}, err
}

// An action returns the subagents to report on.
type action func(ctx context.Context, args arguments, progress func(string)) ([]*member, error)

func (t agentTool) choose(args arguments) (title string, act action, err error) {
	need := func(name string, given bool) {
		if !given && err == nil {
			err = fmt.Errorf("the action %s needs the argument %q", args.Action, name)
		}
	}
	switch args.Action {
	case "spawn":
		title, act = "Delegate to "+args.Type+": "+args.Message, t.spawn
	case "send_input":
		title, act = "Tell "+args.ID+": "+args.Message, t.send
	case "resume":
		title, act = "Resume "+args.ID, t.resume
	case "close":
		title, act = "Close "+args.ID, t.close
	case "wait":
		title, act = "Wait for "+strings.Join(args.IDs, ", "), t.wait
	default:
		return "", nil, fmt.Errorf(`the argument "action" must be spawn, send_input, wait, resume or close, not %.60q`, args.Action)
	}
	if !t.MayDelegate(t.owner) {
		err = errors.New("delegating is not allowed here (subagents.max_depth); do the work yourself")
	}
	need("ids", args.Action != "wait" || len(args.IDs) > 0)
	need("id", args.Action == "wait" || args.Action == "spawn" || args.ID != "")
	need("message", args.Action != "spawn" && args.Action != "send_input" || strings.TrimSpace(args.Message) != "")
	return title, act, err
}

func oneLine(text string) string {
	return textfile.Clip(plain.Line(text), 0, maxTitle)
}

func (t agentTool) spawn(ctx context.Context, args arguments, progress func(string)) ([]*member, error) {
	role, err := t.cast(t.owner, event.Subagent{Type: args.Type, Model: strings.TrimSpace(args.Model), MaxTurns: max(args.MaxTurns, 0)})
	if err != nil {
		return nil, err
	}
	var inherited []event.Record
	if args.Fork {
		inherited = conversation(t.own)
	}
	m := &member{job: event.Job{Title: oneLine(args.title()), Subagent: role.Subagent}}
	return t.engage(ctx, m, role, args, progress, func() error {
		m.job.ID = fmt.Sprint(event.SubagentPrefix, len(t.members)+1)
		return t.createLog(m, inherited)
	})
}

// engage has a member that is not running work on the message, and waits for it
// unless that is in the background. ready is called with t.mu held.
func (t agentTool) engage(ctx context.Context, m *member, role Role, args arguments, progress func(string), ready func() error) ([]*member, error) {
	t.mu.Lock()
	err := cmp.Or(ctx.Err(), t.room())
	if err == nil {
		err = ready()
	}
	if err == nil {
		role.ID, t.members[m.job.ID] = m.job.ID, m
		t.start(ctx, m, role, args.Message, !args.Background)
	}
	t.mu.Unlock()
	if err == nil && !args.Background {
		t.await(context.WithoutCancel(ctx), []*member{m}, progress) // it ends with ctx
	}
	return []*member{m}, err
}

func (t agentTool) find(id string) (*member, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if m := t.members[strings.TrimSpace(id)]; m != nil && m.job.Subagent.Owner == t.owner.ID {
		return m, nil
	}
	return nil, fmt.Errorf("you have no subagent %.40q; use an id that spawn returned", id)
}

// send steers a running subagent, and sets any other to work again.
func (t agentTool) send(ctx context.Context, args arguments, progress func(string)) ([]*member, error) {
	m, err := t.find(args.ID)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	job, closed := m.job, m.closed
	steered := m.running() && m.run.listening && !args.Interrupt
	if steered {
		err = m.log.Append(event.MessageQueued{Message: event.UserMessage{Text: args.Message, QueueID: rand.Text()}, Steer: true})
	}
	t.mu.Unlock()
	switch {
	case closed:
		return nil, fmt.Errorf("%s is closed; resume it first", job.ID)
	case steered:
		return []*member{m}, err
	case t.Stop(job.ID):
		t.await(ctx, []*member{m}, progress)
		args.Background = args.Background || !job.Foreground
	}
	role, err := t.cast(t.owner, job.Subagent)
	if err != nil {
		return nil, err
	}
	return t.engage(ctx, m, role, args, progress, func() error {
		if m.running() {
			return fmt.Errorf("%s has just taken up another message; send this one again", job.ID)
		}
		return t.openLog(m)
	})
}

// resume reopens a subagent, and has it carry on unless there is nothing to do.
func (t agentTool) resume(ctx context.Context, args arguments, progress func(string)) ([]*member, error) {
	m, err := t.find(args.ID)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	m.closed = false
	unfinished := !m.running() && m.job.Status != event.JobCompleted
	t.mu.Unlock()
	args.Message = strings.TrimSpace(args.Message)
	if args.Message == "" && !unfinished {
		return []*member{m}, nil
	}
	args.Message = cmp.Or(args.Message, prompts.Text("subagent_resume"))
	return t.send(ctx, args, progress)
}

func (t agentTool) close(ctx context.Context, args arguments, progress func(string)) ([]*member, error) {
	m, err := t.find(args.ID)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	m.closed = true
	id := m.job.ID
	t.mu.Unlock()
	t.Stop(id)
	t.await(ctx, []*member{m}, progress)
	return []*member{m}, nil
}

// wait leaves the subagents running if it is cancelled or runs out of time.
func (t agentTool) wait(ctx context.Context, args arguments, progress func(string)) (members []*member, err error) {
	for _, id := range args.IDs {
		m, err := t.find(id)
		if err != nil {
			return nil, err
		}
		members = append(members, m)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(min(max(args.TimeoutMS, 0), maxWaitMS))*time.Millisecond)
	defer cancel()
	t.await(ctx, members, progress)
	return members, nil
}
