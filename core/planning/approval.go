package planning

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/policy"
)

const approvedRule, unusableRule = "plan_approved", "plan_unusable"

// Save writes a plan to a new file in dir, so that a path names the very plan
// that the user saw. It returns the record that makes the plan ready.
func (p Plan) Save(dir string) (event.PlanProposed, error) {
	title := strings.FieldsFunc(p.Title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := strings.TrimLeft(fmt.Sprintf("%.40s-%.8s.md", strings.Join(title, "-"), rand.Text()), "-")
	path := filepath.Join(dir, strings.ToLower(name))
	return event.PlanProposed{Title: p.Title, Text: p.Text, Path: path}, smallfile.Write(path, []byte(p.Text+"\n"), 0o600)
}

// Handover returns the records that have an agent implement an approved plan.
// It reads the plan from its file, which the user may have edited. If that
// fails, [Approval] blocks the turn that the records open. used is the
// percentage of the window that a fresh context would free.
func Handover(choice event.PlanResolved, agent event.Agent, used int) []event.Record {
	var plan Plan
	data, err := smallfile.Read(choice.Path)
	if err == nil {
		plan, err = Parse(string(smallfile.Text(data)))
	}
	if err != nil {
		return []event.Record{event.Notice{Rule: unusableRule, Text: fmt.Sprintf("The plan in %s was not approved: %v.", choice.Path, err)}}
	}
	records := []event.Record{choice}
	if choice.Decision == event.PlanFreshContext {
		records = append(records, event.ContextReset{PreviousPercent: used})
	}
	return append(records,
		event.AgentChanged{Agent: agent},
		event.TrackerUpdated{Title: plan.Title, Steps: plan.Steps},
		event.Notice{Rule: approvedRule, Text: prompts.Text("plan_approved", plan.Text)},
	)
}

type approval struct {
	progress
	automatic func() bool
	// problem is why the approval that opened this turn failed.
	problem string
}

// Approval returns the rule that a failed approval blocks its turn, and that a
// new plan needs no user while automatic holds. It then opens a turn with
// an [event.PlanResolved], for the caller to complete with [Handover].
func Approval(state func() event.State, automatic func() bool) policy.Policy {
	return &approval{progress: progress{state: state}, automatic: automatic}
}

func (a *approval) Observe(r event.Record) {
	a.progress.Observe(r)
	switch r := r.(type) {
	case event.TurnStarted:
		a.problem = ""
	case event.Notice:
		if r.Rule == unusableRule {
			a.problem = r.Text
		}
	}
}

func (a *approval) Decide(at policy.Point) policy.Verdict {
	switch at.(type) {
	case policy.BeforeRequest:
		if a.problem != "" {
			return policy.Verdict{Action: policy.Halt, Limit: event.LimitUser, Reason: a.problem + " Fix the file and approve again, or ask for the plan again."}
		}
	case policy.Idle:
		if plan, ok := a.ready(); ok && a.justProposed && a.automatic() {
			return policy.Verdict{Action: policy.Continue, Records: []event.Record{event.PlanResolved{Path: plan.Path, Decision: event.PlanExecute, Automatic: true}}}
		}
	}
	return policy.Verdict{}
}
