package track

import (
	"context"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/snapshot"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

func newTracker(t *testing.T, ws tool.Workspace) *Tracker {
	tracker := New(Config{
		Tree:  snapshot.Config{Workspace: ws, Copies: func(string) bool { return true }, Warn: func(text string) { t.Log(text) }},
		Store: snapshot.Store(t.TempDir()), Log: store.Memory(), Session: "s",
		Settings: func() config.Agent { return config.Defaults().Agent },
	})
	t.Cleanup(func() { testtree.Must(t, tracker.Close(t.Context())) })
	tracker.append(event.TurnStarted{})
	return tracker
}

type editingRuntime struct {
	runloop.Runtime
	edit func()
}

func (r editingRuntime) Step(context.Context, runloop.Output) (event.Reply, error) {
	r.edit()
	return event.Reply{}, nil
}

func TestRuntimeThatEditsByItselfIsWatched(t *testing.T) {
	ws := testtree.Tree{"a.c": "old"}.Make(t)
	tracker := newTracker(t, ws)
	_, err := tracker.Runtime(editingRuntime{edit: func() { testtree.Tree{"a.c": "new"}.Write(t, ws) }}, true).Step(t.Context(), runloop.Output{})
	testtree.Must(t, err)
	if changed, _ := store.Last[event.FilesChanged](tracker.Log); len(changed.Changes) != 1 {
		t.Errorf("recorded %+v", changed)
	}
	_, err = tracker.Rewind(t.Context(), Rewind{Turn: 1, Files: true})
	if got := testtree.Read(t, ws)["a.c"]; got != "old" {
		t.Errorf("restored %q: %v", got, err)
	}
}

func TestEditOutsideTheWorkspaceIsSaved(t *testing.T) {
	added := testtree.Tree{"a.c": "old"}.Make(t)
	tracker := newTracker(t, testtree.Tree{}.Make(t))
	tracker.Stage(t.Context(), event.Call{ID: "1"}, event.Effect{Class: event.Mutation, Writes: []string{added.Abs("a.c")}}, func() event.Result {
		testtree.Tree{"a.c": "new"}.Write(t, added)
		return event.Result{}
	})
	if changed, _ := store.Last[event.FilesChanged](tracker.Log); len(changed.Changes) != 1 {
		t.Errorf("recorded %+v", changed)
	}
	_, err := tracker.Rewind(t.Context(), Rewind{Turn: 1, Files: true})
	if got := testtree.Read(t, added)["a.c"]; got != "old" {
		t.Errorf("restored %q: %v", got, err)
	}
}
