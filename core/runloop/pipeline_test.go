package runloop

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/tool"
)

func calling(names ...string) (reply event.Reply) {
	for i, name := range names {
		reply.Parts = append(reply.Parts, event.Part{Kind: event.PartCall, Call: event.Call{ID: fmt.Sprint(i), Name: name}})
	}
	return reply
}

// held is an inspection that says when it starts, and ends when it is let go.
type held struct{ started, release chan struct{} }

func (held) Spec() event.ToolSpec { return event.ToolSpec{Name: "look"} }

func (h held) Prepare(json.RawMessage) (tool.Action, error) {
	return tool.Action{Effect: event.Effect{Class: event.Inspection}, Run: func(context.Context, func(string)) event.Result {
		h.started <- struct{}{}
		<-h.release
		return event.Result{}
	}}, nil
}

func loopWith(tools ...tool.Tool) *Loop {
	log := store.Memory()
	find := func(name string) tool.Tool {
		if i := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Spec().Name == name }); i >= 0 {
			return tools[i]
		}
		return nil
	}
	return New(Config{Log: log, Runtime: NewNative(log, nil), FindTool: find, Parallel: func() int { return 2 }})
}

func TestOnlySoManyInspectionsRunAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		look := held{make(chan struct{}, 3), make(chan struct{})}
		go loopWith(look).batch(t.Context(), calling("look", "look", "look"))
		synctest.Wait()
		together := len(look.started)
		close(look.release)
		if synctest.Wait(); together != 2 || len(look.started) != 3 {
			t.Errorf("%d ran together, and %d in all", together, len(look.started))
		}
	})
}

func TestADiagnosisIsRecordedButNotSent(t *testing.T) {
	l := loopWith()
	l.batch(t.Context(), calling("absent"))
	if call, _ := store.Last[event.CallFinished](l.Log); call.Result.Diagnosis == "" || call.Result.Text() != call.Result.Output {
		t.Errorf("got %+v", call)
	}
}

func TestCallsThatTheRequestForbadeAreDropped(t *testing.T) {
	if got := new(Native).complete(calling("look"), llm.Info{}, true); len(got.Parts) > 0 {
		t.Errorf("got %+v", got)
	}
}
