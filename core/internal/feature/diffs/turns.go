package diffs

import (
	"context"
	"os"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/text/diff"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// maxShown is the size of the largest file whose lines are compared. Git is told the same.
const maxShown = 2 << 20

// sinceTurn compares with the start of one of the user's turns, or for 0 with now.
func (c Comparer) sinceTurn(ctx context.Context, turn int) (found comparison, err error) {
	if turn == 0 {
		return found, nil
	}
	originals, err := c.Tracker.Originals(ctx, turn)
	byName := map[string]changes.Original{}
	found.earlier = func(name string) (changes.Content, error) {
		data, err := byName[name].Read()
		return changes.Content{Data: data, Mode: byName[name].Mode}, err
	}
	for _, o := range originals {
		change := c.describe(o)
		byName[change.Path], found.changes = o, append(found.changes, change)
	}
	return found, err
}

// describe compares a file with its original. Where there are no lines to show, the diff says why.
func (c Comparer) describe(o changes.Original) event.FileChange {
	change := event.FileChange{Path: c.Tracker.Workspace.Show(o.Path), Kind: o.Kind}
	without := func(why string) event.FileChange {
		change.Diff = why + "\n"
		return change
	}
	if c.Hides(o.Path) {
		return without("It may hold secrets, so it is not shown.")
	}
	if info, err := os.Lstat(o.Path); err == nil && info.Size() > maxShown {
		return without("It is too large to show.")
	}
	present, err := changes.Present(o.Path)
	var before []byte
	if err == nil && o.Read != nil {
		before, err = o.Read()
	}
	switch {
	case err != nil:
		return without("It cannot be shown: " + err.Error() + ".")
	case textfile.Binary(before) || textfile.Binary(present.Data):
		return without("It is a binary file.")
	}
	change.Diff, change.Added, change.Removed = diff.Unified(string(before), string(present.Data))
	change.Diff = c.Tracker.Mask.Hide(change.Diff)
	return change
}
