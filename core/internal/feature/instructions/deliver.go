package instructions

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	// noticeRule, with a file's path after it, is the rule of the notice that delivers it.
	noticeRule = "instructions:"
	// maxTouches is how many calls are remembered between two requests.
	maxTouches = 256
	// touchesKept is how many of the last calls have their instructions sent again after a compaction.
	touchesKept = 8
	// maxPaths is how many of one call's paths count.
	maxPaths = 200
)

// A delivery follows which files the model has touched, and which instructions
// its history holds.
type delivery struct {
	progress
	marks event.Marks[progress]
}

// progress is copied at each turn, so its lists are never changed in place.
type progress struct {
	// touches are the effects of the last calls, of which the last unseen have
	// not had their instructions looked up.
	touches []event.Effect
	unseen  int
	sent    []string
}

// Observe implements [event.Observer].
func (d *delivery) Observe(r event.Record) {
	d.marks.Observe(r, &d.progress)
	switch r := r.(type) {
	case event.CallAdmitted:
		if e := r.Effect; len(e.Reads)+len(e.Writes) > 0 || e.Command != "" {
			d.touch(event.Effect{Reads: e.Reads, Writes: e.Writes, Command: e.Command, Dir: e.Dir})
		}
	case event.UserMessage:
		for _, attached := range r.Attachments {
			d.touch(event.Effect{Reads: []string{attached.Path}})
		}
	case event.Notice:
		if path, ok := strings.CutPrefix(r.Rule, noticeRule); ok {
			d.sent = append(slices.Clip(d.sent), path)
		}
	case event.TokenBudget: // which precedes each request
		d.unseen = 0
	case event.ContextReset:
		d.forgetSent()
	case event.Compacted:
		if len(r.Opening)+len(r.Sealed.Items) > 0 { // otherwise only results were masked
			d.forgetSent()
		}
	}
}

// forgetSent follows the loss of the conversation so far. The instructions for the
// last calls are then due again.
func (d *delivery) forgetSent() {
	d.sent = nil
	d.unseen = max(d.unseen, min(len(d.touches), touchesKept))
}

func (d *delivery) touch(e event.Effect) {
	d.unseen = min(d.unseen+1, maxTouches)
	kept := d.touches[max(0, len(d.touches)+1-max(d.unseen, touchesKept)):]
	d.touches = append(slices.Clip(kept), e)
}

// due returns a notice for each file of instructions that the model should have and lacks.
func (d *delivery) due(set Set) (notices []event.Record, warnings []string) {
	var paths []string
	for _, e := range d.touches[len(d.touches)-d.unseen:] {
		paths = append(paths, touched(set.places.Workspace, e)...)
	}
	if len(paths) == 0 {
		return nil, nil
	}
	files, warnings := set.For(paths...)
	for _, f := range files {
		if !slices.Contains(d.sent, f.Path) {
			notices = append(notices, event.Notice{Rule: noticeRule + f.Path, Text: prompts.Text("more_instructions", f.Path, f.Text), Advice: true})
		}
	}
	return notices, warnings
}

// touched returns the resolved paths that a call opens, or that its command names.
func touched(ws tool.Workspace, e event.Effect) (paths []string) {
	names := slices.Concat(e.Reads, e.Writes)
	if e.Command != "" {
		command, dir := shell.Analyze(e.Command, ""), tool.Workspace(ws.Abs(e.Dir))
		operands := slices.Concat([]string{"."}, command.Writes, command.Paths)
		for _, part := range command.Parts {
			operands = append(operands, part.Dir)
		}
		for _, operand := range operands[:min(len(operands), maxPaths)] {
			if path := dir.Abs(operand); fspath.Exists(path) {
				names = append(names, path)
			}
		}
	}
	for _, name := range names[:min(len(names), maxPaths)] {
		paths = append(paths, ws.Resolve(name))
	}
	return paths
}
