package review

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	// maxShown is the most bytes of a diff that one request shows.
	maxShown = 300_000
	// maxNamed is how many of the files that do not fit are named.
	maxNamed = 200
)

// Changes are what a review is to cover.
type Changes struct {
	// Diff is what [Script] printed for Range and the Named files.
	Diff, Range string
	Named       []string
	Workspace   tool.Workspace
	// Hides reports whether a path is kept from the model.
	Hides func(path string) bool
	// Window is the model's, in tokens.
	Window int
}

// Opening returns the records that start the review, or nil if there is nothing
// to review. It tells the user of that, and of each hidden file, through record.
func (c Changes) Opening(record func(...event.Record) error) ([]event.Record, error) {
	ws := c.Workspace
	var notes []event.Record
	files := slices.DeleteFunc(git.SplitDiff(c.Diff), func(f git.FileDiff) bool {
		hidden := c.Hides(ws.Resolve(f.Path))
		if hidden {
			notes = append(notes, event.Note{Warning: true, Text: fmt.Sprintf("%q may hold secrets, so it is left out of the review.", f.Path)})
		}
		return hidden
	})
	for _, name := range c.Named {
		changed := func(f git.FileDiff) bool { return tool.Workspace(ws.Abs(name)).Contains(ws.Abs(f.Path)) }
		if _, err := os.Lstat(ws.Abs(name)); err != nil && !strings.ContainsAny(name, "*?[:") && !slices.ContainsFunc(files, changed) {
			return nil, fmt.Errorf("cannot review %q: there is no such file in the workspace or the changes", name)
		}
	}
	if len(files) == 0 {
		return nil, record(append(notes, event.Note{Text: "There are no changes to review."})...)
	}
	return c.show(files), record(notes...)
}

// show returns the records that give the model as many files as fit, and name the rest.
func (c Changes) show(files []git.FileDiff) []event.Record {
	// A byte for each token of the window leaves two thirds of it for reading.
	shown, omitted := fit(files, min(maxShown, max(c.Window, 8192)))
	opening := []event.Record{event.UserMessage{
		Text:        "Review " + cmp.Or(c.Range, "the uncommitted changes") + ".",
		Attachments: []event.Attachment{{Path: "changes.diff", Text: shown}},
	}}
	instructions := []string{prompts.Text("review")}
	if c.Range != "" {
		instructions = append(instructions, prompts.Text("review_range", c.Range))
	}
	if len(omitted) > 0 {
		named := fmt.Sprintf("%q", omitted[:min(len(omitted), maxNamed)])
		if len(omitted) > maxNamed {
			named += fmt.Sprintf(" and %d more", len(omitted)-maxNamed)
		}
		instructions = append(instructions, prompts.Text("review_omitted", named))
		warning := fmt.Sprintf("The diff is too large for one request: %d of its %d files are left for the model to look up. Review fewer files at a time to be sure of them.", len(omitted), len(files))
		opening = append(opening, event.Note{Text: warning, Warning: true})
	}
	return append(opening, event.Notice{Rule: openingRule, Text: strings.Join(append(instructions, prompts.Text("review_form")), "\n\n")})
}

// fit leaves out the largest files first, since those are the generated ones.
func fit(files []git.FileDiff, budget int) (shown string, omitted []string) {
	bySize, texts := make([]int, len(files)), make([]string, len(files))
	for i := range bySize {
		bySize[i] = i
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return len(files[a].Body) - len(files[b].Body) })
	for _, i := range bySize {
		if f := files[i]; f.Body != "" && len(f.Body) <= budget {
			text := numbered(f)
			budget -= len(text)
			if budget >= 0 {
				texts[i] = text
			}
		}
	}
	for i, f := range files {
		if texts[i] == "" {
			omitted = append(omitted, f.Path)
		}
	}
	return strings.Join(texts, ""), omitted
}
