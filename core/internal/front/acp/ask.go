package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/coder/acp-go-sdk"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// errCancelled says that the user cancelled the turn in place of answering.
var errCancelled = errors.New("cancelled")

// attend puts approvals and questions to the user, and withdraws those that
// have ended some other way.
func (s *session) attend(record event.Record) {
	switch r := record.(type) {
	case event.ApprovalRequested:
		s.ask(r.CallID, func(ctx context.Context) (core.Input, error) { return s.approve(ctx, r) })
	case event.QuestionAsked:
		s.ask(r.ID, func(ctx context.Context) (core.Input, error) {
			if s.forms {
				return s.fillIn(ctx, r)
			}
			return s.pickEach(ctx, r)
		})
	case event.ApprovalResolved:
		s.withdraw(r.CallID)
	case event.QuestionAnswered:
		s.withdraw(r.ID)
	}
}

// ask submits the answer that get returns. Even with an error that is a refusal,
// so an editor that cannot ask holds nothing up.
func (s *session) ask(id string, get func(context.Context) (core.Input, error)) {
	ctx, cancel := context.WithCancel(s.ctx)
	s.asking[id] = cancel
	go func() {
		defer crash.Recover(ctx)
		answer, err := get(ctx)
		if errors.Is(err, errCancelled) && ctx.Err() == nil {
			// A background subagent outlives the turn, and still needs its refusal.
			_ = s.Submit(core.Cancel{}) // fails only if the session has closed
		}
		if ctx.Err() == nil {
			_ = s.Submit(answer) // fails only if it has come too late
		}
	}()
}

func (s *session) withdraw(id string) {
	if cancel := s.asking[id]; cancel != nil {
		delete(s.asking, id)
		cancel()
	}
}

func option[ID ~string](id ID, name string, kind acp.PermissionOptionKind) acp.PermissionOption {
	return acp.PermissionOption{OptionId: acp.PermissionOptionId(id), Name: name, Kind: kind}
}

// choose returns the ID of the option that the user picks, or "" if there is none.
func (s *session) choose(ctx context.Context, about acp.ToolCallUpdate, options []acp.PermissionOption) (string, error) {
	r, err := s.conn.RequestPermission(ctx, acp.RequestPermissionRequest{SessionId: s.id, ToolCall: about, Options: options})
	switch picked := r.Outcome.Selected; {
	case err != nil:
		return "", err
	case r.Outcome.Cancelled != nil:
		return "", errCancelled
	case picked != nil && slices.ContainsFunc(options, func(o acp.PermissionOption) bool { return o.OptionId == picked.OptionId }):
		return string(picked.OptionId), nil
	}
	return "", nil
}

// chooseAlone is choose for a matter that is no call. The protocol asks only
// about calls, so it is shown as one.
func (s *session) chooseAlone(ctx context.Context, title string, kind acp.ToolKind, options []acp.PermissionOption) (string, error) {
	id := acp.ToolCallId("choice_" + rand.Text())
	s.send(acp.StartToolCall(id, title, acp.WithStartKind(kind), acp.WithStartStatus(acp.ToolCallStatusPending)))
	picked, err := s.choose(ctx, acp.ToolCallUpdate{ToolCallId: id, Title: acp.PatchSet(title), Kind: acp.PatchSet(kind)}, options)
	status := acp.ToolCallStatusCompleted
	if picked == "" {
		status = acp.ToolCallStatusFailed
	}
	s.send(acp.UpdateToolCall(id, acp.WithUpdateStatus(status)))
	return picked, err
}

func (s *session) approve(ctx context.Context, r event.ApprovalRequested) (core.Input, error) {
	options := []acp.PermissionOption{
		option(event.AllowOnce, "Allow", acp.PermissionOptionKindAllowOnce),
		option(event.AllowSession, "Allow for this session", acp.PermissionOptionKindAllowAlways),
	}
	if len(r.Grants) > 0 {
		options = append(options, option(event.AllowAlways, "Always allow "+strings.Join(r.Grants, ", "), acp.PermissionOptionKindAllowAlways))
	}
	options = append(options, option(event.Deny, "Deny", acp.PermissionOptionKindRejectOnce))
	changes, _ := diffs(s.view.workspace, r.Changes)
	picked, err := s.choose(ctx, acp.ToolCallUpdate{
		ToolCallId: acp.ToolCallId(r.CallID), Title: acp.PatchSet(title(r.Tool, r.Effect)), Kind: acp.PatchSet(kind(r.Effect)),
		Content: acp.PatchSet(append(verbatim(r.Reason), changes...)),
	}, options)
	return core.Answer{CallID: r.CallID, Decision: cmp.Or(event.Decision(picked), event.Deny)}, err
}

// decidePlan asks about the plan that was just proposed. It returns nil if there
// is none, or no decision, and the plan can then still be approved in words.
func (s *session) decidePlan(ctx context.Context) core.Input {
	state := s.State()
	if !state.PlanOffered || state.Plan.Path == s.askedPlan || ctx.Err() != nil {
		return nil
	}
	plan := state.Plan
	s.askedPlan = plan.Path
	options := []acp.PermissionOption{
		option(event.PlanExecute, "Implement it", acp.PermissionOptionKindAllowOnce),
		option(event.PlanFreshContext, "Implement it in a fresh context", acp.PermissionOptionKindAllowOnce),
	}
	if s.mayGoAuto() {
		options = append(options, option(event.PlanSwitchAuto, "Implement it in auto mode", acp.PermissionOptionKindAllowAlways))
	}
	options = append(options,
		option(event.PlanRevise, "Keep planning", acp.PermissionOptionKindRejectOnce),
		option(event.PlanCancel, "Leave plan mode", acp.PermissionOptionKindRejectOnce))
	if picked, _ := s.chooseAlone(ctx, "Implement the plan: "+plan.Title, acp.ToolKindSwitchMode, options); picked != "" {
		return core.PlanChoice{Decision: event.PlanDecision(picked)}
	}
	return nil
}

// pickEach asks questions of an editor that has no forms, and so takes no typed answer.
func (s *session) pickEach(ctx context.Context, asked event.QuestionAsked) (core.Input, error) {
	choices := core.Choices{ID: asked.ID, Answers: map[string]event.Choice{}}
	for _, q := range asked.Questions {
		var options []acp.PermissionOption
		for i, o := range q.Options {
			options = append(options, option(strconv.Itoa(i), describe(o), acp.PermissionOptionKindAllowOnce))
		}
		picked, err := s.chooseAlone(ctx, q.Text, acp.ToolKindOther, append(options, option("skip", "Skip", acp.PermissionOptionKindRejectOnce)))
		if err != nil {
			return choices, err
		}
		if i, err := strconv.Atoi(picked); err == nil {
			choices.Answers[q.ID] = event.Choice{Selected: q.Options[i].Label}
		}
	}
	return choices, nil
}

func describe(o event.Option) string {
	if o.Description == "" {
		return o.Label
	}
	return o.Label + ": " + o.Description
}

// fillIn asks questions in one form. Question N has its options in the field
// "N", and a typed answer in "N_other".
func (s *session) fillIn(ctx context.Context, asked event.QuestionAsked) (core.Input, error) {
	const other = "_other"
	var texts []string
	fields := map[string]acp.ElicitationPropertySchema{}
	for i, q := range asked.Questions {
		name, list := strconv.Itoa(i+1), acp.ElicitationPropertySchemaString{Title: &q.Header, Description: &q.Text}
		for _, o := range q.Options {
			list.OneOf = append(list.OneOf, acp.EnumOption{Const: o.Label, Title: describe(o)})
		}
		if texts = append(texts, q.Text); len(q.Options) > 0 {
			fields[name] = acp.ElicitationPropertySchema{String: &list}
		}
		if !q.Closed {
			fields[name+other] = acp.ElicitationPropertySchema{String: &acp.ElicitationPropertySchemaString{Title: new(q.Header + ", in your own words")}}
		}
	}
	r, err := s.conn.CreateElicitation(ctx, acp.CreateElicitationRequest{Form: &acp.CreateElicitationForm{
		Message: strings.Join(texts, "\n"), Session: &acp.ElicitationSessionScope{SessionId: s.id},
		RequestedSchema: acp.ElicitationSchema{Type: acp.ElicitationSchemaTypeObject, Properties: fields},
	}})
	value := func(field string) string {
		if _, offered := fields[field]; !offered || r.Accept == nil || r.Accept.Content[field].String == nil {
			return ""
		}
		return string(*r.Accept.Content[field].String)
	}
	choices := core.Choices{ID: asked.ID, Answers: map[string]event.Choice{}}
	for i, q := range asked.Questions {
		name := strconv.Itoa(i + 1)
		if choice := (event.Choice{Selected: value(name), Other: strings.TrimSpace(value(name + other))}); choice != (event.Choice{}) {
			choices.Answers[q.ID] = choice
		}
	}
	return choices, err
}
