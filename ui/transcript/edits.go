package transcript

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/diff"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// What compact mode shows of one call's changes: previewLines of diff, shared among
// up to previewFiles, and otherwise the names of up to listedFiles.
const (
	previewLines = 40
	previewFiles = 5
	listedFiles  = 10
)

// unseen follows the changes found on disk, so that each is shown once, under the
// call that made it.
type unseen struct {
	// held are the changes of calls that have not finished, by call.
	held map[string][]event.Entry
	// reported holds the paths that calls have said they changed, and that have not
	// been found changed yet. Another agent program reports its edits that way.
	reported map[string]bool
	// restoring says that the next changes are a rewind's, which tells of them itself.
	restoring bool
}

// arrange returns the entries to draw now that e has come.
func (t *Transcript) arrange(e event.Entry) []event.Entry {
	u := &t.unseen
	switch r := e.Record.(type) {
	case event.FilesRestored:
		u.restoring = true
	case event.TurnStarted:
		*u = unseen{}
	case event.FilesChanged:
		if u.restoring {
			u.restoring = false
			return nil
		}
		if !slices.ContainsFunc(t.running, hasID(r.CallID)) {
			return []event.Entry{u.withoutReported(e)}
		}
		if u.held == nil {
			u.held = map[string][]event.Entry{}
		}
		u.held[r.CallID] = append(u.held[r.CallID], e)
		return nil
	case event.CallFinished:
		for _, c := range r.Result.Changes {
			if u.reported == nil {
				u.reported = map[string]bool{}
			}
			u.reported[c.Path] = true
		}
		entries := []event.Entry{e}
		for _, held := range u.held[r.CallID] {
			entries = append(entries, u.withoutReported(held))
		}
		delete(u.held, r.CallID)
		return entries
	}
	return []event.Entry{e}
}

// withoutReported takes the paths that already have a row out of a [event.FilesChanged].
func (u *unseen) withoutReported(e event.Entry) event.Entry {
	found := e.Record.(event.FilesChanged)
	var rest []event.FileChange
	for _, c := range found.Changes {
		if !u.reported[c.Path] {
			rest = append(rest, c)
		}
		delete(u.reported, c.Path)
	}
	if len(rest) == len(found.Changes) {
		return e
	}
	found.Changes = rest
	return event.Entry{Record: found} // with no Seq, as the log has another record
}

func (t *Transcript) changedOnDisk(found event.FilesChanged) {
	by := ""
	if event.Delegated(found.CallID) {
		by = "by a subagent"
	}
	t.edited(found.Changes, by)
}

func changeVerb(kind event.ChangeKind) string {
	if kind == event.FileAdded {
		return "Created"
	}
	return kind.Verb()
}

func changeHeading(kind event.ChangeKind, subject string, size event.FileChange, by string) *pager.Block {
	h := heading{tone: theme.Success, verb: changeVerb(kind), subject: subject, facts: diff.Totals(size)}
	if kind == event.FileDeleted {
		h.tone = theme.Failure
	}
	if by != "" {
		h = h.noting(by, theme.Muted)
	}
	return h.block()
}

// edited adds the rows of some changes. by says who made them, if not the model.
func (t *Transcript) edited(changes []event.FileChange, by string) {
	for _, c := range changes {
		head, lines := pager.Blocks{changeHeading(c.Kind, c.Path, c, by)}, t.Diffs.Blocks(c.Path, c.Diff)
		t.addExpanded(slices.Concat(head, lines))
		switch {
		case len(changes) > previewFiles:
		case c.Kind == event.FileDeleted:
			t.addCompact(head)
		default:
			t.addCompact(slices.Concat(head, preview(lines, previewLines/len(changes))))
		}
	}
	if len(changes) > previewFiles {
		t.addCompact(tree(changes, by))
	}
}

// preview shortens a long diff or output to about n lines.
func preview(lines pager.Blocks, n int) pager.Blocks {
	if len(lines) <= n+1 {
		return lines
	}
	return append(slices.Clip(lines[:n]), leftOut(len(lines)-n, "more line"))
}

func leftOut(n int, noun string) *pager.Block {
	return pager.Row(styled.Text("  … "+styled.Count(n, noun)+" (Ctrl+T)", theme.Muted))
}

// tree returns a row of totals with a child for each file.
func tree(changes []event.FileChange, by string) pager.Blocks {
	kind := changes[0].Kind
	if slices.ContainsFunc(changes, func(c event.FileChange) bool { return c.Kind != kind }) {
		kind = event.FileUpdated
	}
	blocks := pager.Blocks{changeHeading(kind, styled.Count(len(changes), "file"), diff.Sum(changes), by)}
	for i, c := range changes[:min(len(changes), listedFiles)] {
		branch := "  ├ "
		if i == len(changes)-1 {
			branch = "  └ "
		}
		row := styled.Join(styled.Text(branch, theme.Border), styled.Summary(c.Path, theme.Plain), diff.Totals(c))
		if c.Kind != kind {
			row = styled.Join(row, styled.Text(" · "+strings.ToLower(changeVerb(c.Kind)), theme.Muted))
		}
		blocks = append(blocks, pager.Row(row))
	}
	if more := len(changes) - listedFiles; more > 0 {
		blocks = append(blocks, leftOut(more, "more file"))
	}
	return blocks
}
