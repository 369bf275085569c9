package copilot

import (
	"fmt"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
)

func read(t *testing.T, p *peer, kind, data string) (bridge.Event, error) {
	return p.Read(t.Context(), bridge.Message{Method: "session.event", Params: fmt.Appendf(nil, `{"event": {"type": %q, "data": %s}}`, kind, data)})
}

func idlePeer() *peer { return &peer{Child: &bridge.Child{}, calls: map[string]*call{}} }

func TestOnlyTheNewPartOfOutputIsPassedOn(t *testing.T) {
	p := idlePeer()
	p.started(data{ToolCallID: "1", ToolName: "bash"})
	for _, step := range [][2]string{{"a", "a"}, {"ab", "b"}} {
		e, err := read(t, p, "tool.execution_partial_result", fmt.Sprintf(`{"toolCallId": "1", "partialOutput": %q}`, step[0]))
		if want := (bridge.Printed{ID: "1", Text: step[1]}); e != want || err != nil {
			t.Errorf("got %+v, %v; want %+v", e, err, want)
		}
	}
}

func TestTextAndReasoningAreStreamedApart(t *testing.T) {
	for kind, reasoning := range map[string]bool{"assistant.message_delta": false, "assistant.reasoning_delta": true} {
		if e, err := read(t, idlePeer(), kind, `{"deltaContent": "a"}`); e != (bridge.Streamed{Text: "a", Reasoning: reasoning}) {
			t.Errorf("%s: got %+v, %v", kind, e, err)
		}
	}
}

func TestACallOfItsOwnThatFailsFinishesOnceAsAFailure(t *testing.T) {
	p := idlePeer()
	p.session.Available = []string{"view"}
	p.started(data{ToolCallID: "1", ToolName: "view"})
	const failed = `{"toolCallId": "1", "success": false, "error": {"message": "no such file"}}`
	first, _ := read(t, p, "tool.execution_complete", failed)
	second, _ := read(t, p, "tool.execution_complete", failed)
	if done, _ := first.(bridge.Finished); done.Result.Status != event.StatusError || second != nil {
		t.Errorf("got %+v and then %+v", first, second)
	}
}

func FuzzWhatRulesCannotJudgeIsAnEscalation(f *testing.F) {
	for _, request := range []string{
		`"kind": "read", "path": "a"`, `"kind": "read"`, `"kind": "write", "fileName": "a"`,
		`"kind": "url", "url": "https://example.com"`, `"kind": "shell", "fullCommandText": "ls"`, `"kind": "memory"`,
	} {
		f.Add(`{"permissionRequest": {` + request + `}}`)
	}
	f.Fuzz(func(t *testing.T, data string) {
		got, _ := read(t, idlePeer(), "permission.requested", data)
		asked, ok := got.(bridge.Asked)
		e := asked.Effect
		judged := e.Command == "" && (len(e.Reads) > 0 && e.Class == event.Inspection || len(e.Writes) > 0 || e.Host != "")
		if ok && !judged && e.Escalate == "" {
			t.Errorf("%+v would run unasked", e)
		}
	})
}
