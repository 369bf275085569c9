package webmcp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

func (u *terminal) choose(label string) {
	asked := shown[event.QuestionAsked](u)
	u.submit(core.Choices{ID: asked.ID, Answers: map[string]event.Choice{asked.Questions[0].ID: {Selected: label}}})
}

func TestProposalReachesTheFilesOnlyThroughTheModelAndTheUser(t *testing.T) {
	u := newTerminal(t, testtree.Tree{"a.txt": "old\n"},
		agenttest.Call("edit_file", `{"path": "a.txt", "old_string": "old", "new_string": "new"}`), agenttest.Say("Changed. "+testKey))
	invited := u.invite(home)
	p := invited.pair(t)
	id := p.propose("a.txt", "new\n")
	for _, kind := range []string{"patch.apply", "patch.revert", "checks.run"} {
		p.want("denied", kind, fields{"proposal_id": id, "command": "true"})
	}
	turn := p.want("", "turn.request", fields{"prompt": "make this change", "proposal_id": id})["turn_id"]
	p.sees("permission.requested")
	sent := u.model.Requests()[0].LastUserText()
	for _, part := range []string{home, "make this change", "untrusted data", "+++ b/a.txt", "-old\n+new\nEND"} {
		if !strings.Contains(sent, part) {
			t.Errorf("%q is not in %q", part, sent)
		}
	}
	if got := files(t, u.options)["a.txt"]; got != "old\n" {
		t.Errorf("before the approval the file holds %q", got)
	}
	u.submit(core.Answer{CallID: shown[event.ApprovalRequested](u).CallID, Decision: event.AllowOnce})
	p.sees(fmt.Sprintf(`"turn_id":%q.*turn.completed`, turn))
	p.sees(`Changed\. \[redacted key\]`)
	p.want("stale", "turn.request", fields{"prompt": "again", "proposal_id": id})

	second := u.invite(other)
	second.pair(t)
	_, err := u.Close()
	testtree.Must(t, err)
	p.dismissed()
	saved := fmt.Sprint(testtree.Read(t, tool.Workspace(u.options.Getenv("HOME"))))
	if !strings.Contains(saved, "make this change") {
		t.Fatal("the session was not saved")
	}
	elsewhere := strings.ReplaceAll(fmt.Sprint(saved, u.model.Requests(), p.events), "-", "")
	for _, secret := range []string{invited.code, second.code, p.token} {
		if strings.Contains(elsewhere, strings.ReplaceAll(secret, "-", "")) {
			t.Errorf("%s was saved, or sent to the model or a page", secret)
		}
	}
}

func TestSessionsRulesAndMaskHoldForPages(t *testing.T) {
	p := newTerminal(t, testtree.Tree{"vault/a": "", "keyed": testKey}).invite(home).pair(t)
	p.want("denied", "workspace.read_file", fields{"path": "vault/a"})
	p.want("invalid", "turn.request", fields{"prompt": " "})
	got := fmt.Sprint(p.want("", "workspace.list_files", nil)["files"], p.want("", "workspace.read_file", fields{"path": "keyed"})["content"], p.want("", "status", nil)["turns_available"])
	if got != "[keyed][redacted key]true" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAConfirmedCommandRevokesPages(t *testing.T) {
	u := newTerminal(t, nil)
	first := u.invite(home).pair(t)
	second := u.invite(other).pair(t)
	for _, line := range []string{"/webmcp unpair", "/webmcp pair --replace " + other} {
		u.submit(core.Typed{Text: line})
		u.choose("Cancel")
		u.idle()
		first.want("", "status", nil)
	}
	u.submit(core.Typed{Text: "/webmcp pair --replace " + other})
	u.choose("Revoke")
	first.dismissed()
	second.dismissed()
	invited := u.invited()
	if _, err := (invitation{url: invited.url, origin: home}).dial(t); err == nil {
		t.Error("the replaced origin can still connect")
	}
	third := invited.pair(t)
	u.submit(core.Typed{Text: "/webmcp unpair"})
	u.choose("Revoke")
	third.dismissed()
	u.idle()
	if _, err := u.Session.Run(t.Context(), core.Typed{Text: "/webmcp unpair"}); err == nil {
		t.Error("something still listens")
	}
}

func TestBusyPageCannotPutOffItsUnpairing(t *testing.T) {
	began := make(chan struct{})
	u := newTerminal(t, nil, hold(began))
	p := u.invite(home).pair(t)
	p.ask("first")
	<-began
	p.ask("second")
	u.submit(core.Typed{Text: "/webmcp unpair"})
	for note := ""; !strings.Contains(note, "waits until"); {
		note = shown[event.Note](u).Text
	}
	p.want("failed", "turn.request", fields{"prompt": "third"})
	u.submit(core.Cancel{})
	u.choose("Revoke")
	p.dismissed()
	if u.idle(); len(u.model.Requests()) != 1 {
		t.Errorf("the model was sent %+v", u.model.Requests())
	}
}

func TestPageCancelsItsOwnTurnsAndNoOthers(t *testing.T) {
	pages, users := make(chan struct{}), make(chan struct{})
	u := newTerminal(t, nil, hold(pages), hold(users))
	p := u.invite(home).pair(t)
	running := p.ask("first")
	<-pages
	p.want("", "cancel", fields{"target_id": p.ask("queued")})
	p.want("", "cancel", fields{"target_id": running})
	p.sees("turn.failed")
	u.idle()

	u.submit(core.Prompt{Text: "mine"})
	<-users
	u.submit(core.Prompt{Text: "my next"})
	var queued event.MessageQueued
	for queued.Message.Text != "my next" {
		queued = shown[event.MessageQueued](u)
	}
	for _, id := range []string{"", running, queued.Message.QueueID} {
		p.want("not_found", "cancel", fields{"target_id": id})
	}
	if sent := fmt.Sprint(u.model.Requests()); strings.Contains(sent, "queued") {
		t.Errorf("the model was sent %s", sent)
	}
}

func TestBadCommandStartsNothing(t *testing.T) {
	u := newTerminal(t, nil)
	for _, argument := range []string{"pair", "pair --replace", "pair *", "pair " + home + "/app", "pair " + home + " " + other, "serve " + home, "unpair", "unpair all"} {
		if _, err := u.Session.Run(t.Context(), core.Typed{Text: "/webmcp " + argument}); err == nil {
			t.Errorf("%q was taken", argument)
		}
	}
	u.submit(core.Typed{Text: "/webmcp"})
	if note := shown[event.Note](u).Text; !strings.HasPrefix(note, "Nothing listens") {
		t.Errorf("got %q", note)
	}
}
