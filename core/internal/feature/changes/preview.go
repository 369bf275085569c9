package changes

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/text/diff"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// A Preview is what restoring files would do.
type Preview struct {
	// Changes lead from the present files to the earlier ones. Ignored files come last
	// and have no diff, and a repository's history is one change to its .git folder.
	Changes []event.FileChange
	// Conflicts are the paths among them that may hold somebody else's work, sorted.
	Conflicts []string
	// Optional are ignored files that a check or a background job wrote, or that were
	// made by a command and have changed since. They stay unless they are overwritten by name.
	Optional []string
	// Lost are files that stay as they are, because there is or can be no copy of one side.
	Lost    []string
	reasons []string // for each of Lost
	// Notes are what else the user should know, such as where to find what they saved
	// between two calls.
	Notes []string
}

// Preview says what restoring the files from before a turn, [Undo] or [Redo] would do.
func (t *Tracker) Preview(ctx context.Context, turn int) (Preview, error) {
	t.Sweep(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	plan, err := t.plan(ctx, turn)
	var p Preview
	var last []event.FileChange
	for _, r := range plan.restorations {
		change := event.FileChange{Path: r.name, Kind: r.kind()}
		switch {
		case r.lost != "":
			p.Lost, p.reasons = append(p.Lost, r.name), append(p.reasons, r.lost)
			continue
		case change.Kind == "":
			continue
		case r.optional:
			p.Optional = append(p.Optional, r.name)
			continue
		case r.repository:
			last = append(last, event.FileChange{Path: r.name, Kind: event.FileUpdated})
		case r.ignored:
			last = append(last, change)
		default:
			if !textfile.Binary(r.present) && !textfile.Binary(r.content) {
				change.Diff, change.Added, change.Removed = diff.Unified(string(r.present), string(r.content))
				change.Diff = t.Mask.Hide(change.Diff)
			}
			p.Changes = append(p.Changes, change)
		}
		if r.conflict {
			p.Conflicts = append(p.Conflicts, r.name)
		}
	}
	for _, objects := range plan.objects {
		last = append(last, event.FileChange{Path: t.Workspace.Show(t.gitFolderOf(objects)), Kind: event.FileUpdated})
	}
	slices.SortFunc(last, func(a, b event.FileChange) int { return strings.Compare(a.Path, b.Path) })
	p.Changes = append(p.Changes, slices.Compact(last)...)
	slices.Sort(p.Conflicts)
	p.Conflicts = slices.Compact(p.Conflicts)
	for _, path := range slices.Sorted(maps.Keys(plan.kept)) {
		p.Notes = append(p.Notes, fmt.Sprintf("What you saved to %s during a turn is in %s.", t.Workspace.Show(path), nameSome(plan.kept[path])))
	}
	return p, err
}

// String lists the files for a person.
func (p Preview) String() string {
	const most = 40
	verbs := map[event.ChangeKind]string{event.FileAdded: "bring back", event.FileDeleted: "remove", event.FileUpdated: "restore"}
	var lines []string
	for _, c := range p.Changes {
		line := fmt.Sprintf("%-10s  %s", verbs[c.Kind], c.Path)
		if filepath.Base(c.Path) == ".git" {
			line += "  (history, branches and index)"
		}
		if _, conflict := slices.BinarySearch(p.Conflicts, c.Path); conflict {
			line += "  (may hold your own changes)"
		} else if len(lines) >= most {
			continue
		}
		lines = append(lines, line)
	}
	if len(lines) < len(p.Changes) {
		lines = append(lines, fmt.Sprintf("and %d more", len(p.Changes)-len(lines)))
	}
	for i, path := range p.Lost[:min(len(p.Lost), most)] {
		lines = append(lines, fmt.Sprintf("%-10s  %s  (%s)", "leave", path, p.reasons[i]))
	}
	if len(p.Lost) > 0 {
		lines = append(lines, fmt.Sprintf("Files that cannot be restored: %d.", len(p.Lost)))
	}
	if len(lines) == 0 {
		lines = []string{"No file would change."}
	}
	if len(p.Optional) > 0 {
		lines = append(lines, "These ignored files, probably a build's output, stay unless you overwrite them: "+nameSome(p.Optional)+".")
	}
	return strings.Join(append(lines, p.Notes[:min(len(p.Notes), most)]...), "\n")
}
