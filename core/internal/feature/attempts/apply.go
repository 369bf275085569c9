package attempts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
	"github.com/vtcode-go/vtcode/core/tool"
)

const applyName = "apply_attempt"

// applyTool copies the winner's changes into the workspace. Only vtcode calls it.
type applyTool struct{ chooser *chooser }

func (applyTool) Spec() event.ToolSpec {
	return event.ToolSpec{Name: applyName, Schema: json.RawMessage(`{"type":"object"}`)}
}

// A transfer is one file that an attempt changed.
type transfer struct {
	from, to string
	info     fs.FileInfo // nil if it was deleted
}

func (t applyTool) Prepare(json.RawMessage) (tool.Action, error) {
	a := t.chooser.winner
	if a == nil {
		return tool.Action{}, errors.New("there is no attempt to apply")
	}
	transfers, err := a.transfers()
	if err != nil {
		return tool.Action{}, err
	}
	effect := event.Effect{Class: event.Mutation, Title: fmt.Sprintf("Apply attempt %d", a.number)}
	for _, t := range transfers {
		effect.Writes = append(effect.Writes, t.to)
	}
	return tool.Action{Effect: effect, Run: func(context.Context, func(string)) event.Result {
		if err := a.apply(transfers); err != nil {
			return tool.Failure(err)
		}
		return tool.Success("")
	}}, nil
}

// transfers lists the attempt's changes, with deletions first, as they may make room for others.
func (a *attempt) transfers() (list []transfer, err error) {
	workspace, copied := a.host.Env().Workspace(), a.setup.Workspace()
	var deletions []transfer
	for _, name := range a.end.Receipt.ChangedFiles {
		if !filepath.IsLocal(name) {
			continue // it is outside the copy, so the attempt changed the file itself
		}
		t := transfer{from: copied.Abs(name), to: workspace.Abs(name)}
		if throughLink(copied, t.from) || throughLink(workspace, t.to) {
			return nil, fmt.Errorf("a link leads to %s", name)
		}
		switch info, err := os.Lstat(t.from); {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), err == nil && info.IsDir():
			deletions = append(deletions, t)
		case err != nil:
			return nil, err
		case info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink:
			t.info = info
			list = append(list, t)
		}
	}
	return slices.Concat(deletions, list), nil
}

func throughLink(w tool.Workspace, path string) bool {
	return w.Resolve(filepath.Dir(path)) != filepath.Dir(path)
}

func (a *attempt) apply(transfers []transfer) error {
	for _, t := range transfers {
		now, err := os.Lstat(t.to)
		name := a.host.Env().Workspace().Show(t.to)
		switch {
		case err != nil || now.IsDir():
		case now.ModTime().After(a.began):
			return fmt.Errorf("%s has changed since the attempts began", name)
		case a.host.Hides(t.to):
			return fmt.Errorf("%s may hold secrets, so the attempt never saw what it would replace", name)
		}
	}
	for _, t := range transfers {
		if err := t.apply(a); err != nil {
			return fmt.Errorf("only some files were written, which undo takes back: %w", err)
		}
	}
	return nil
}

func (t transfer) apply(a *attempt) error {
	if now, err := os.Lstat(t.to); err == nil && (t.info == nil || !t.info.Mode().IsRegular() || !now.Mode().IsRegular()) {
		if err := os.Remove(t.to); err != nil {
			return err
		}
	}
	if t.info == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(t.to), 0o777); err != nil {
		return err
	}
	if t.info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(t.from)
		if err != nil {
			return err
		}
		return os.Symlink(a.copy.ToOriginal(target), t.to)
	}
	data, err := os.ReadFile(t.from)
	if err != nil {
		return err
	}
	if err := overwrite.File(t.to, data, t.info.Mode().Perm()); err != nil {
		return err
	}
	return os.Chmod(t.to, t.info.Mode().Perm())
}
