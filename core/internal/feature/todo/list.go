// Package todo owns a session's task list: the tool that edits it, and the
// rule that open steps keep the model working.
package todo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// A List is the task list. Its steps are shared with the log's records, so they are
// never changed in place.
type List struct{ event.TrackerUpdated }

// Open returns a numbered line for each step that is still to be worked on. A
// step with steps under it stands for those, and a blocked one waits for the user.
func (l List) Open() (lines []string) {
	walk(l.Steps, "", func(number string, s event.Step) bool {
		if isOpen(s) && len(s.Steps) == 0 {
			lines = append(lines, number+" "+s.Text)
		}
		return isOpen(s)
	})
	return lines
}

// Markdown returns the list with all that is known of each step.
func (l List) Markdown() string { return render(l.TrackerUpdated, true) }

func isOpen(s event.Step) bool {
	return s.Status == event.StepPending || s.Status == event.StepInProgress
}

func size(list event.TrackerUpdated) (n int) {
	for range list.All() {
		n++
	}
	return n
}

// walk visits steps with their numbers, such as "2.1.", and goes into those for
// which visit returns true.
func walk(steps []event.Step, prefix string, visit func(number string, s event.Step) bool) {
	for i, s := range steps {
		if number := fmt.Sprintf("%s%d.", prefix, i+1); visit(number, s) {
			walk(s.Steps, number, visit)
		}
	}
}

func heading(list event.TrackerUpdated) string {
	return fmt.Sprintf("%s %d/%d", cmp.Or(list.Title, "Tasks"), list.Completed(), size(list))
}

func render(list event.TrackerUpdated, detailed bool) string {
	if len(list.Steps) == 0 {
		return "There are no tasks."
	}
	lines := []string{"# " + heading(list)}
	walk(list.Steps, "", func(number string, s event.Step) bool {
		indent, box, state := strings.Repeat("  ", strings.Count(number, ".")-1), " ", ""
		if s.Status == event.StepCompleted {
			box = "x"
		} else if s.Status != event.StepPending {
			state = " (" + string(s.Status) + ")"
		}
		lines = append(lines, fmt.Sprintf("%s- [%s] %s %s%s", indent, box, number, s.Text, state))
		for _, detail := range [][2]string{{"files", strings.Join(s.Files, ", ")}, {"verify", s.Verify}, {"outcome", s.Outcome}} {
			if detailed && detail[1] != "" {
				lines = append(lines, fmt.Sprintf("%s  %s: %s", indent, detail[0], detail[1]))
			}
		}
		return true
	})
	return strings.Join(lines, "\n")
}

// edit returns a copy of parent in which change has been applied to the step at
// path, which counts from 1. The steps above that one follow its status.
func edit(parent event.Step, path []int, change func(event.Step) event.Step) (_ event.Step, found bool) {
	if len(path) == 0 {
		return follow(change(parent)), true
	}
	i := path[0] - 1
	if i < 0 || i >= len(parent.Steps) {
		return parent, false
	}
	parent.Steps = slices.Clone(parent.Steps)
	parent.Steps[i], found = edit(parent.Steps[i], path[1:], change)
	return follow(parent), found
}

// follow makes a step with steps under it completed exactly when they all are.
func follow(s event.Step) event.Step {
	unfinished := slices.ContainsFunc(s.Steps, func(s event.Step) bool { return s.Status != event.StepCompleted })
	if len(s.Steps) > 0 && !unfinished {
		s.Status = event.StepCompleted
	} else if unfinished && s.Status == event.StepCompleted {
		s.Status = event.StepInProgress
	}
	return s
}

// withStatus sets a step's status. Completing or reopening it does the same to
// the steps under it.
func withStatus(s event.Step, status event.StepStatus) event.Step {
	if (s.Status == event.StepCompleted) != (status == event.StepCompleted) {
		s.Steps = slices.Clone(s.Steps)
		for i, under := range s.Steps {
			s.Steps[i] = withStatus(under, status)
		}
	}
	s.Status = status
	return s
}
