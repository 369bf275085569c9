package todo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	toolName = "task_tracker"
	maxSteps = 500
)

// Tool is task_tracker. Its calls change nothing but the log, so they are
// inspections.
type Tool struct {
	Workspace tool.Workspace
	// File is where the list is saved.
	File string
	// Record appends to the log.
	Record func(event.Record)
	// State has the list as it now stands.
	State func() event.State
	// prepared is the list that the newest call would leave, if that differs.
	prepared  *event.TrackerUpdated
	savedDone atomic.Bool
}

// Spec implements [tool.Tool].
func (*Tool) Spec() event.ToolSpec { return prompts.Tool(toolName) }

// Observe implements [event.Observer]. A call takes effect as it is admitted,
// not as it runs: inspections run together, and each must build on the last.
func (t *Tool) Observe(r event.Record) {
	if call, ok := r.(event.CallAdmitted); ok && call.Tool == toolName && t.prepared != nil {
		t.Record(*t.prepared)
	}
}

// Prepare implements [tool.Tool].
func (t *Tool) Prepare(raw json.RawMessage) (tool.Action, error) {
	var args arguments
	if err := cmp.Or(tool.Decode(raw, &args), tool.Decode(raw, &args.step)); err != nil {
		return tool.Action{}, err
	}
	args.Action = strings.ToLower(strings.TrimSpace(args.Action))
	next, err := t.apply(args)
	if err != nil {
		return tool.Action{}, err
	}
	if size(next) > max(maxSteps, size(t.State().Todo)) {
		return tool.Action{}, fmt.Errorf("the list can hold %d steps; make them fewer and larger", maxSteps)
	}
	t.prepared = &next
	if reflect.DeepEqual(next, t.State().Todo) {
		t.prepared = nil
	}
	result := event.Result{Output: render(next, args.Action == "list")}
	if len(next.Steps) > 0 {
		result.Header = "tracker_file: " + t.File
	}
	return tool.Action{
		Effect: event.Effect{Class: event.Inspection, Title: "Track " + heading(next)},
		Run:    func(context.Context, func(string)) event.Result { return result },
	}, nil
}

type arguments struct {
	Action string `json:"action" required:"true"`
	Title  string `json:"title"`
	Items  []item `json:"items" alias:"steps"`
	Parent string `json:"parent_index_path"`
	Index  string `json:"index_path" alias:"index"`
	step   fields
}

// fields are what a call says about one step. Those left empty keep their values.
type fields struct {
	Text    string   `json:"description" alias:"text"`
	Status  string   `json:"status"`
	Files   []string `json:"files"`
	Verify  string   `json:"verify"`
	Outcome string   `json:"outcome"`
}

// An item is a step's text, or an object with its fields.
type item struct{ fields }

func (i *item) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &i.Text) == nil {
		return nil
	}
	return tool.Decode(data, &i.fields)
}

func (f fields) status() event.StepStatus {
	return event.StepStatus(strings.ToLower(plain.Line(f.Status)))
}

func (f fields) check(isNew bool) error {
	if isNew && plain.Line(f.Text) == "" {
		return errors.New(`a new step needs a "description"`)
	}
	if !slices.Contains([]event.StepStatus{"", event.StepPending, event.StepInProgress, event.StepCompleted, event.StepBlocked}, f.status()) {
		return fmt.Errorf(`the argument "status" must be pending, in_progress, completed or blocked, not %.60q`, f.Status)
	}
	return nil
}

func (t *Tool) fill(s event.Step, f fields) event.Step {
	s.Text, s.Verify, s.Outcome = cmp.Or(plain.Line(f.Text), s.Text), cmp.Or(plain.Line(f.Verify), s.Verify), cmp.Or(plain.Line(f.Outcome), s.Outcome)
	if len(f.Files) > 0 {
		s.Files = nil
		for _, file := range f.Files {
			s.Files = append(s.Files, t.Workspace.Show(t.Workspace.Abs(plain.Line(file))))
		}
	}
	return withStatus(s, cmp.Or(f.status(), s.Status, event.StepPending))
}

// apply returns the list as a call would leave it.
func (t *Tool) apply(args arguments) (event.TrackerUpdated, error) {
	if err := args.step.check(false); err != nil {
		return t.State().Todo, err
	}
	switch args.Action {
	case "list":
		return t.State().Todo, nil
	case "create":
		return t.create(args)
	case "add":
		return t.add(args)
	case "update":
		if len(t.State().Todo.Steps) == 0 {
			return t.State().Todo, errors.New("there is no list to update; create one, or go on without")
		}
		if strings.Trim(args.Index, " .") == "" {
			return t.State().Todo, errors.New(`update needs the argument "index_path", such as 2 or 2.1`)
		}
		return t.change(args.Index, func(s event.Step) event.Step { return t.fill(s, args.step) })
	}
	return t.State().Todo, fmt.Errorf(`the argument "action" must be create, add, update or list, not %.60q`, args.Action)
}

func (t *Tool) create(args arguments) (event.TrackerUpdated, error) {
	if len(args.Items) == 0 {
		return event.TrackerUpdated{}, errors.New(`create needs the argument "items", with at least one step`)
	}
	steps, err := t.newSteps(args.Items)
	return event.TrackerUpdated{Title: plain.Line(args.Title), Steps: steps}, err
}

// add also takes what create does: models give a step as a title, or several as items.
func (t *Tool) add(args arguments) (event.TrackerUpdated, error) {
	if len(args.Items) == 0 {
		args.step.Text = cmp.Or(args.step.Text, args.Title)
	}
	items := args.Items
	for i := range items {
		items[i].Status = cmp.Or(items[i].Status, args.step.Status)
	}
	if args.step.Text != "" || len(items) == 0 {
		items = slices.Insert(items, 0, item{args.step})
	}
	steps, err := t.newSteps(items)
	if err != nil {
		return t.State().Todo, err
	}
	return t.change(args.Parent, func(parent event.Step) event.Step {
		parent.Steps = slices.Concat(parent.Steps, steps)
		return parent
	})
}

func (t *Tool) newSteps(items []item) (steps []event.Step, err error) {
	for _, item := range items {
		if err := item.check(true); err != nil {
			return nil, err
		}
		steps = append(steps, t.fill(event.Step{}, item.fields))
	}
	return steps, nil
}

// change edits the step with this number. No number names the list itself.
func (t *Tool) change(number string, change func(event.Step) event.Step) (event.TrackerUpdated, error) {
	var path []int
	for _, part := range strings.FieldsFunc(number, func(r rune) bool { return r == '.' || r == ' ' }) {
		n, _ := strconv.Atoi(part) // no step has the number 0
		path = append(path, n)
	}
	root, found := edit(event.Step{Steps: t.State().Todo.Steps}, path, change)
	if !found {
		return t.State().Todo, fmt.Errorf("there is no step %.60q; they count from 1:\n%s", number, render(t.State().Todo, false))
	}
	return event.TrackerUpdated{Title: t.State().Todo.Title, Steps: root.Steps}, nil
}
