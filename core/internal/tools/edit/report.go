package edit

import (
	"fmt"
	"iter"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/text/diff"
)

// Changes returns what the plan does to each file, with keys masked.
func (p *Plan) Changes() (changes []event.FileChange) {
	for _, f := range p.changed() {
		change := event.FileChange{Path: p.workspace.Show(f.path), Kind: event.FileUpdated}
		switch {
		case !f.before.exists:
			change.Kind = event.FileAdded
		case !f.after.exists:
			change.Kind = event.FileDeleted
		}
		_, before, err := decode(f.before.data + f.before.link)
		_, after, err2 := decode(f.after.data + f.after.link)
		if err == nil && err2 == nil {
			change.Diff, change.Added, change.Removed = diff.Unified(before, after)
			change.Diff = p.mask.Hide(change.Diff)
		}
		changes = append(changes, change)
	}
	return changes
}

// Summary tells the model, in a line for each file, what the plan did. It takes
// the plan's [Plan.Changes].
func (p *Plan) Summary(changes []event.FileChange) (lines []string) {
	changed := p.changed()
	for i, f := range changed {
		c := changes[i]
		var line string
		switch {
		case f.movedFrom != nil && f.after.exists:
			line = fmt.Sprintf("Moved %s to %s", p.workspace.Show(f.movedFrom.path), c.Path)
			if !f.after.same(f.origin()) {
				line += " and updated it"
			}
		case c.Kind == event.FileUpdated:
			line = fmt.Sprintf("Updated %s (+%d -%d)", c.Path, c.Added, c.Removed)
		case c.Kind == event.FileAdded:
			line = fmt.Sprintf("Added %s (+%d)", c.Path, c.Added)
		case slices.ContainsFunc(changed, func(to *file) bool { return to.movedFrom == f && to.after.exists }):
			continue
		default:
			line = "Deleted " + c.Path
		}
		lines = append(lines, p.mask.Hide(line+f.remarks()))
	}
	return lines
}

// remarks returns what the model may not expect of the change to f.
func (f *file) remarks() (text string) {
	if f.places > 1 {
		text += fmt.Sprintf(" in %d places", f.places)
	}
	if f.tolerance > exact {
		text += "; your text differed from the file's in white space or punctuation"
	}
	if err := brokenSyntax(f.path, f.origin(), f.after); err != nil {
		text += "; it no longer parses: " + err.Error()
	}
	return text
}

// Known yields the path and the bytes of each file that, after the plan, holds
// only what the model has read or written.
func (p *Plan) Known() iter.Seq2[string, string] {
	return func(yield func(path, data string) bool) {
		for _, f := range p.files {
			if f.after.exists && f.after.known && !yield(f.path, f.after.data) {
				return
			}
		}
	}
}
