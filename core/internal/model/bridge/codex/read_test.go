package codex

import (
	"encoding/json"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
)

func TestOnlyAPlainShellWrapperIsTakenOff(t *testing.T) {
	for line, want := range map[string]string{
		`/bin/zsh -lc 'make test'`:        "make test",
		`/bin/bash -c "echo 'a' "'$HOME'`: "echo 'a' $HOME",
		`bash -lc ls; rm x`:               `bash -lc ls; rm x`,
		`bash -lc ls extra`:               `bash -lc ls extra`,
		`python -c 'make test'`:           `python -c 'make test'`,
		`bash -lc "$(rm x)"`:              `bash -lc "$(rm x)"`,
	} {
		if got := script(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func FuzzScriptSurvivesQuoting(f *testing.F) {
	f.Add(`echo "it's" $HOME > *.txt`)
	f.Fuzz(func(t *testing.T, command string) {
		quoted, err := syntax.Quote(command, syntax.LangPOSIX)
		if err != nil || command == "" {
			return
		}
		if got := script("/bin/sh -c " + quoted); got != command {
			t.Errorf("%q came back as %q", command, got)
		}
	})
}

func TestAMoveWritesBothPaths(t *testing.T) {
	p := &peer{Child: &bridge.Child{Program: bridge.Program{Host: bridge.Host{Workspace: "/w"}}}}
	e, err := p.readItem([]byte(`{"type": "fileChange", "status": "completed", "changes": [
		{"path": "/w/a", "kind": {"type": "update", "move_path": "/w/b"}, "diff": "@@ -1 +1 @@\n-x\n+y\n"},
		{"path": "/w/c", "kind": {"type": "add"}, "diff": "1\n2\n"}]}`), true)
	done, _ := e.(bridge.Finished)
	if changes := done.Result.Changes; err != nil || len(done.Effect.Writes) != 3 || done.Effect.Title != "Edit a, b, c" ||
		changes[0].Kind != event.FileDeleted || changes[1].Removed != 1 || changes[2].Added != 2 {
		t.Errorf("got %+v, %v", e, err)
	}
}

func TestPiecesOfTextReasoningAndOutputAreToldApart(t *testing.T) {
	for method, want := range map[string]bridge.Event{
		"item/agentMessage/delta":           bridge.Streamed{Text: "a"},
		"item/reasoning/summaryTextDelta":   bridge.Streamed{Text: "a", Reasoning: true},
		"item/commandExecution/outputDelta": bridge.Printed{ID: "1", Text: "a"},
	} {
		if e, err := new(peer).Read(t.Context(), bridge.Message{Method: method, Params: json.RawMessage(`{"itemId": "1", "delta": "a"}`)}); e != want {
			t.Errorf("%s: got %+v, %v", method, e, err)
		}
	}
}

func FuzzReadGivesAnEventOrAnError(f *testing.F) {
	f.Add("item/completed", `{"item": {"type": "commandExecution", "command": "sh -c ls", "exitCode": 1}}`)
	f.Add("item/started", `{"item": {"type": "fileChange", "changes": [{"path": "a", "kind": {"type": "delete"}, "diff": "x"}]}}`)
	f.Add("turn/completed", `{"turn": {"status": "failed"}}`)
	f.Fuzz(func(t *testing.T, method, params string) {
		if method == commandApproval || method == changeApproval || method == toolCall {
			return // they need a child to answer
		}
		p := &peer{Child: &bridge.Child{}, items: map[string]item{}}
		if e, err := p.Read(t.Context(), bridge.Message{Method: method, Params: json.RawMessage(params)}); e != nil && err != nil {
			t.Errorf("got both %+v and %v", e, err)
		}
	})
}
