package runloop

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

// A mailbox carries the user's answer to the one goroutine that waits for it.
type mailbox[Answer any] struct {
	turn    sync.Mutex // held by the waiter, so that the user sees one at a time
	mu      sync.Mutex
	id      string
	answers chan Answer
}

// await calls ask, and returns the answer to id, or otherwise if ctx ends first.
func (m *mailbox[Answer]) await(ctx context.Context, id string, ask func(), otherwise Answer) Answer {
	m.turn.Lock()
	defer m.turn.Unlock()
	answers := make(chan Answer, 1)
	m.expect(id, answers)
	defer m.expect("", nil)
	ask()
	select {
	case answer := <-answers:
		return answer
	case <-ctx.Done():
		return otherwise
	}
}

func (m *mailbox[Answer]) expect(id string, answers chan Answer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.id, m.answers = id, answers
}

func (m *mailbox[Answer]) deliver(id string, answer Answer) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil || m.id != id {
		return fmt.Errorf("%q is not waiting for an answer", id)
	}
	m.answers <- answer
	m.answers = nil
	return nil
}

// Resolve answers the approval that the loop is waiting for. An answer that
// comes late, or twice, is an error.
func (l *Loop) Resolve(answer event.ApprovalResolved) error {
	if !answer.Decision.Allows() && answer.Decision != event.Deny {
		return fmt.Errorf("%q is not an answer to an approval", answer.Decision)
	}
	return l.approval.deliver(answer.CallID, answer)
}

// Answer answers the questions that [Loop.Ask] is waiting on.
func (l *Loop) Answer(answer event.QuestionAnswered) error {
	return l.question.deliver(answer.ID, answer)
}

// Ask puts questions to the user, and records and returns the answers. There
// are none if the run is unattended or ctx ends.
func (l *Loop) Ask(ctx context.Context, q event.QuestionAsked) event.QuestionAnswered {
	q.ID = "question_" + rand.Text()[:12]
	var answer event.QuestionAnswered
	if ask := func() { l.append(q) }; l.Unattended {
		ask()
	} else {
		answer = l.question.await(ctx, q.ID, ask, answer)
	}
	answer.ID, answer.Rule = q.ID, q.Rule
	l.append(answer)
	return answer
}

// Approve puts a call to the user, and records and returns the decision. With
// nobody to ask, that is a denial.
func (l *Loop) Approve(ctx context.Context, request event.ApprovalRequested) event.ApprovalResolved {
	select {
	case l.approving <- struct{}{}:
		defer func() { <-l.approving }()
	case <-ctx.Done():
		return event.ApprovalResolved{CallID: request.CallID, Decision: event.Unanswered}
	}
	answer := event.ApprovalResolved{CallID: request.CallID, Decision: event.Deny}
	switch ask := func() { l.append(request) }; {
	case l.Approver != nil:
		ask()
		answer = l.Approver(ctx, request)
		answer.CallID, answer.Decision = request.CallID, cmp.Or(answer.Decision, event.Deny)
	case l.Unattended:
		ask()
	default:
		answer.Decision = event.Unanswered
		answer = l.approval.await(ctx, request.CallID, ask, answer)
	}
	l.append(answer)
	return answer
}

// approve refuses a job unless the user allows it.
func (l *Loop) approve(ctx context.Context, j *job, v policy.Verdict) {
	answer := l.Approve(ctx, event.ApprovalRequested{
		CallID: j.call.ID, Tool: j.call.Name, Reason: v.Reason,
		Effect: j.action.Effect, Changes: j.action.Changes, Grants: v.Grants,
	})
	switch {
	case answer.Decision.Allows():
	case l.Unattended && l.Approver == nil:
		j.refuse(event.StatusRejected, prompts.Text("nobody_to_approve", v.Reason))
	case answer.Decision == event.Unanswered:
		j.refuse(event.StatusCancelled, prompts.Text("call_skipped"))
	case answer.Message != "":
		j.refuse(event.StatusRejected, prompts.Text("denied_with_message", answer.Message))
	default:
		j.refuse(event.StatusRejected, prompts.Text("denied"))
	}
}
