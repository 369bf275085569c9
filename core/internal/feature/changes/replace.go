package changes

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

// Content is what stands at a path: a file's bytes or a link's target. The zero
// Content is nothing.
type Content struct {
	Data []byte
	Mode fs.FileMode
}

// Exists reports whether there is a file or a link.
func (c Content) Exists() bool { return c.Mode != 0 }

func (c Content) state() state {
	if !c.Exists() {
		return state{}
	}
	return state{storedMode(c.Mode), digestOf(c.Data)}
}

// Present returns what is at an absolute path now.
func Present(path string) (Content, error) {
	now, data := look(path)
	switch {
	case now.mode.IsDir():
		return Content{}, fmt.Errorf("%s is a folder", path)
	case now.state().exists() && data == nil:
		return Content{}, fmt.Errorf("%s is %s", path, now.backup.missing())
	}
	return Content{data, now.mode}, nil
}

// A Replacement puts New in place of Old at an absolute path.
type Replacement struct {
	Path     string
	Old, New Content
}

// Replace makes replacements for the user as one restore, which [Undo] reverses, and
// tells the model. It changes nothing unless each path holds its Old content. No turn
// may be running.
func (t *Tracker) Replace(ctx context.Context, replacements ...Replacement) error {
	t.awaitScanIfBegun(ctx)
	ctx = context.WithoutCancel(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.scanned.Load() {
		t.recordPending(ctx)
	}
	var chosen []*restoration
	for _, r := range replacements {
		now, present := look(r.Path)
		name := t.Workspace.Show(r.Path)
		switch {
		case now.state() != r.Old.state():
			return fmt.Errorf("%s has just changed, so nothing was reverted", name)
		case !t.Copies(r.Path) || t.Mask.Finds(present) || t.Mask.Finds(r.New.Data):
			return fmt.Errorf("%s may hold a secret, so no copy can be saved first and nothing was reverted", name)
		}
		chosen = append(chosen, &restoration{path: r.Path, name: name, now: now, present: present, want: r.New.state(), content: r.New.Data})
	}
	slices.SortFunc(chosen, func(a, b *restoration) int { return strings.Compare(a.path, b.path) })
	w, err := t.prepareRestore(Rewind{}, chosen)
	if err != nil {
		return err
	}
	err = apply(chosen)
	restored, _ := t.finishRestore(ctx, w, chosen) // apply has said why any was left
	if len(restored) > 0 {
		t.append(event.Notice{Rule: "files_restored", Text: prompts.Text("change_reverted", strings.Join(restored, ", "))})
	}
	return cmp.Or(err, t.Log.Checkpoint())
}
