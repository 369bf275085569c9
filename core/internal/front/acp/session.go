package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/coder/acp-go-sdk"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/mcp"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// editorsOwn are the commands whose job the editor does with its own controls.
var editorsOwn = []string{"exit", "fork", "new", "resume", "stop"}

// A session is a [core.Session] that an editor has open.
type session struct {
	*core.Session
	id    acp.SessionId
	ctx   context.Context // ends when serving does
	conn  *acp.AgentSideConnection
	wire  *wire
	forms bool

	view view
	// lastPicked is the mode and model that the editor was last sent.
	lastPicked atomic.Pointer[string]
	// asking withdraws what the user is being asked, by the ID of the call or question.
	asking map[string]context.CancelFunc
	ended  chan struct{} // closed when follow returns

	prompting sync.Mutex
	// askedPlan is the path of the last plan that was put to the user. prompting guards it.
	askedPlan string

	mu    sync.Mutex
	shown int64         // the Seq of the last entry that the editor was sent
	moved chan struct{} // closed when shown changes
}

// newSession needs a.mu.
func (a *agent) newSession(opened *core.Session) *session {
	status := opened.Status()
	s := &session{
		Session: opened, id: acp.SessionId(status.ID), ctx: a.ctx, conn: a.conn, wire: a.wire, forms: a.forms,
		asking: map[string]context.CancelFunc{}, ended: make(chan struct{}), shown: opened.Opened(), moved: make(chan struct{}),
	}
	s.lastPicked.Store(new(s.picked()))
	s.view = view{send: s.send, workspace: status.Workspace, calls: map[string]*call{}}
	return s
}

func (s *session) send(update acp.SessionUpdate) { s.wire.update(s.id, update) }

// stored returns the entries that the log now holds after seq.
func (s *session) stored(seq int64) []event.Entry {
	now, cancel := context.WithCancel(s.ctx)
	cancel()
	return slices.DeleteFunc(slices.Collect(s.Events(now, seq)), func(e event.Entry) bool { return e.Seq == 0 })
}

// replay sends the conversation so far, without the turns that were rewound.
func (s *session) replay() {
	var branch []event.Record
	next, measured := s.Opened(), false
	for _, e := range slices.Backward(s.stored(0)) {
		if e.Seq > next {
			continue
		}
		_, budget := e.Record.(event.TokenBudget)
		next = e.Parent
		if !budget || !measured { // only the last still holds
			branch, measured = append(branch, e.Record), measured || budget
		}
	}
	for _, record := range slices.Backward(branch) {
		switch r := record.(type) {
		case event.UserMessage:
			s.view.userSaid(r)
		case event.AgentChanged: // the response has the mode
		default:
			s.view.show(r)
		}
	}
}

// follow sends all that happens until the session closes. It waits for the
// response that announces the session, since editors drop what comes before.
func (s *session) follow(announced <-chan struct{}) {
	defer close(s.ended)
	defer crash.Recover(s.ctx)
	<-announced
	s.send(s.commands())
	s.Host().Go(s.offerPrompts)
	for e := range s.Events(s.ctx, s.Opened()) {
		s.view.show(e.Record)
		s.followPickers(e.Record)
		s.attend(e.Record)
		if e.Seq > 0 {
			s.advance(e)
		}
	}
}

func (s *session) advance(e event.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.moved)
	s.shown, s.moved = e.Seq, make(chan struct{})
}

func (s *session) position() (shown int64, moved <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown, s.moved
}

// catchUp waits until the editor has been sent all that the log now holds,
// which must precede the response to a prompt.
func (s *session) catchUp() {
	shown, moved := s.position()
	for due := s.stored(shown); len(due) > 0 && shown < due[len(due)-1].Seq; shown, moved = s.position() {
		select {
		case <-moved:
		case <-s.ended:
			return
		}
	}
}

// prompt runs a message, and whatever the user's decision on a plan sets off.
func (s *session) prompt(ctx context.Context, blocks []acp.ContentBlock) (acp.StopReason, error) {
	s.prompting.Lock()
	defer s.prompting.Unlock()
	in, err := s.input(blocks)
	var end event.TurnEnded
	for err == nil && in != nil && ctx.Err() == nil {
		end, err = s.Run(ctx, in)
		s.catchUp()
		in = s.decidePlan(ctx)
	}
	switch {
	case ctx.Err() != nil || end.Outcome == event.Cancelled:
		return acp.StopReasonCancelled, nil
	case err != nil:
		return "", failure(codeInvalidParams, err)
	case end.Outcome == event.Failed:
		return "", failure(codeInternal, errors.New(end.Reason))
	case end.Limit == event.LimitCost || end.Limit == event.LimitTurns:
		return acp.StopReasonMaxTurnRequests, nil
	}
	return acp.StopReasonEndTurn, nil
}

func (s *session) commands() acp.SessionUpdate {
	var list []acp.AvailableCommand
	for _, c := range s.Commands() {
		command := acp.AvailableCommand{Name: c.Name, Description: c.Summary}
		if c.Usage != "" {
			command.Input = &acp.AvailableCommandInput{Unstructured: &acp.UnstructuredCommandInput{Hint: c.Usage}}
		}
		if !slices.Contains(editorsOwn, c.Name) {
			list = append(list, command)
		}
	}
	return acp.SessionUpdate{AvailableCommandsUpdate: &acp.SessionAvailableCommandsUpdate{AvailableCommands: list}}
}

// offerPrompts sends the commands again once the MCP servers have added their prompts.
func (s *session) offerPrompts() {
	if pool, ok := feature.Find[*mcp.Pool](s.Host()); ok {
		pool.WaitForExtras(s.Host().Context())
		if len(pool.Prompts()) > 0 {
			s.send(s.commands())
		}
	}
}

func (s *session) mayGoAuto() bool { return s.Host().Env().CheckAgent(event.AgentAuto) == nil }

func (s *session) modes() *acp.SessionModeState {
	mode := func(agent event.Agent, name, description string) acp.SessionMode {
		return acp.SessionMode{Id: acp.SessionModeId(agent), Name: name, Description: &description}
	}
	modes := []acp.SessionMode{
		mode(event.AgentBuild, "Build", "Edit and run commands, asking where the rules say so"),
		mode(event.AgentPlan, "Plan", "Research and propose a plan, changing nothing"),
	}
	if s.mayGoAuto() {
		modes = append(modes, mode(event.AgentAuto, "Auto", "Do all that the sandbox permits without asking"))
	}
	return &acp.SessionModeState{CurrentModeId: acp.SessionModeId(s.Status().Agent), AvailableModes: modes}
}

func (s *session) setMode(id acp.SessionModeId) error {
	if id == "" {
		return failure(codeInvalidParams, fmt.Errorf("name a mode: %s, %s or %s", event.AgentBuild, event.AgentPlan, event.AgentAuto))
	}
	defer s.catchUp()
	command := core.Typed{Text: "/mode " + string(id)}
	if s.Host().Working() { // it waits for the turn, and the editor hears of it then
		return failure(codeInvalidParams, s.Submit(command))
	}
	_, err := s.Run(s.ctx, command)
	return failure(codeInvalidParams, err)
}
