package core_test

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// await returns the next record of type R after the session's opening.
func await[R event.Record](b *bench, match func(R) bool) {
	b.Helper()
	for e := range b.session.Events(b.Context(), b.session.Opened()) {
		if r, ok := e.Record.(R); ok && match(r) {
			return
		}
	}
	b.Fatal("the session ended first")
}

// served points the bench at a scripted server, as the built-in provider groq.
func (b *bench) served(replies ...agenttest.Reply) *agenttest.Server {
	server := agenttest.NewServer(replies...)
	listener := httptest.NewServer(server)
	b.Cleanup(listener.Close)
	b.Model = nil
	b.set("agent.provider=groq", "agent.credential_storage_mode=file", "provider_overrides.groq.base_url="+listener.URL)
	return server
}

func TestMentionsAttachFilesOnce(t *testing.T) {
	b := newBench(t, agenttest.Say("One."), agenttest.Say("Two.")).attended()
	b.write("a b.txt", "first\n")
	b.write("c.go", "second\n")
	b.write(".env", "A=1\n")
	b.say(`compare @"a b.txt" with @c.go, not me@c.go or @Override`)
	if sent := b.lastSent(); strings.Count(sent, "<file ") != 2 || !strings.Contains(sent, "first") || !strings.Contains(sent, "second") {
		t.Errorf("sent %q", sent)
	}
	if err := b.session.Submit(core.Typed{Text: "see @.env"}); err == nil {
		t.Error(".env was attached")
	}
	b.write("c.go", "changed\n")
	b.say("/etc/hosts is no command")
	if requests := b.model.Requests(); !requests[1].Extends(requests[0]) {
		t.Error("the attachment was rewritten")
	}
	if err := b.session.Submit(core.Typed{Text: "/frobnicate"}); err == nil {
		t.Error("an unknown command was taken")
	}
	b.close()
	if got := b.open().PastPrompts(); len(got) != 2 {
		t.Errorf("the past prompts are %q", got)
	}
}

func TestADirectCommandStartsNoTurnAndReachesTheModelLater(t *testing.T) {
	b := newBench(t, agenttest.Say("I see.")).attended()
	b.say("!echo $((6*7))")
	if n := len(b.model.Requests()); n != 0 {
		t.Fatalf("%d requests were made", n)
	}
	if b.say("why?"); !strings.Contains(b.lastSent(), "42") {
		t.Errorf("sent %q", b.lastSent())
	}
}

func TestTheEditorsFileGoesWithTheNextMessage(t *testing.T) {
	b := newBench(t, agenttest.Say("I see.")).attended()
	b.Env = append(b.Env, "VT_IDE_CONTEXT_FILE="+filepath.Join(b.Workspace, "ide.json"))
	b.write("ide.json", "{broken")
	if got := b.open().EditorFile(); got != "" {
		t.Errorf("a bad file gave %q", got)
	}
	b.write("ide.json", `{"version": 1, "active_file": {"path": "src/a.go", "selection": {"text": "x := 1"}}}`)
	await(b, func(event.EditorChanged) bool { return true })
	if b.say("explain"); b.session.EditorFile() != "src/a.go" || !strings.Contains(b.lastSent(), "x := 1") {
		t.Errorf("sent %q", b.lastSent())
	}
}

func TestAChangedConfigAppliesAndABrokenOneDoesNot(t *testing.T) {
	look := []agenttest.Reply{shell("echo seen"), agenttest.Say("Done.")}
	b := newBench(t, slices.Repeat(look, 3)...).attended()
	b.say("before")
	allowed := b.lastSent()
	b.write("vtcode.toml", "[permissions]\ndeny = ['exec_command(echo *)']\n")
	await(b, func(event.SettingsReloaded) bool { return true })
	b.say("after")
	denied := b.lastSent()
	b.write("vtcode.toml", "[permissions\n")
	await(b, func(n event.Note) bool { return strings.Contains(n.Text, "last good settings") })
	b.say("broken")
	if !strings.Contains(allowed, "seen\n") || !strings.HasPrefix(denied, "Refused") || !strings.HasPrefix(b.lastSent(), "Refused") {
		t.Errorf("sent %q, %q and %q", allowed, denied, b.lastSent())
	}
}

func TestAModelOrKeyChosenMidTurnServesTheNextRequest(t *testing.T) {
	b := newBench(t).attended()
	server := b.served()
	b.must(func() error {
		setup, err := unstable.Load(b.Options)
		b.must(err)
		return setup.SaveKey("groq", "gsk-first-0123456789")
	}())
	first := shell("echo 1")
	first.Hook = func(context.Context) {
		for _, line := range []string{"/model other extreme", "/model openai:any", "/model other:8b high"} {
			b.must(b.session.Submit(core.Typed{Text: line}))
		}
		awaitRecord(b, func(n event.Note) bool { return strings.Contains(n.Text, "goes to other:8b") })
		warnings := slices.DeleteFunc(only[event.Note](recordsSoFar(t, b.session)), func(n event.Note) bool { return !n.Warning })
		if len(warnings) != 2 {
			t.Errorf("an effort that does not exist, or a provider with no key, was taken: %v", warnings)
		}
		b.must(b.session.SaveKey("groq", "gsk-second-0123456789"))
	}
	server.Add(first, agenttest.Say("Done."))
	b.say("go")
	before, after := server.Requests()[0], server.Requests()[1]
	if before.Model == after.Model || after.Model != "other:8b" || !strings.Contains(string(after.Body), `"high"`) ||
		after.Header.Get("Authorization") != "Bearer gsk-second-0123456789" {
		t.Errorf("the second request was %v %s", after.Header, after.Body)
	}
	b.close()
	b.Overrides = slices.DeleteFunc(b.Overrides, func(o string) bool { return o == "agent.provider=groq" })
	if resumed := b.open().Status().Model; resumed.Model != "other:8b" || resumed.Effort != "high" {
		t.Errorf("it resumed with %+v", resumed)
	}
}

func TestDiscoveryAddsWhatAProviderListsAndKeepsIt(t *testing.T) {
	b := newBench(t)
	b.served()
	b.Env = append(b.Env, "GROQ_API_KEY=gsk-0123456789")
	setup, err := unstable.Load(b.Options)
	b.must(err)
	listed := func() (found []bool) {
		for list := range setup.Models(t.Context()) {
			if list.Provider.Name == "groq" {
				found = append(found, list.Reachable && list.Models[len(list.Models)-1].Model == "scripted")
			}
		}
		return found
	}
	cache := filepath.Join(setup.Sources.Dirs.State, "models.json")
	b.must(os.MkdirAll(filepath.Dir(cache), 0o700))
	b.must(os.WriteFile(cache, []byte("corrupt"), 0o600))
	if first, second := listed(), listed(); !slices.Equal(first, []bool{false, true}) || !slices.Equal(second, []bool{true}) {
		t.Errorf("got %v and then %v", first, second)
	}
}

func TestFrontEndsCanSeeTheWorkspace(t *testing.T) {
	b := newBench(t).attended().set(`ui.status_line.command='cut -c1-200; echo second line'`, "ui.status_line.command_timeout_ms=60000")
	b.write(".gitignore", "ignored\n")
	b.write("ignored", "x\n")
	b.write("src/new.go", "package src\n")
	b.must(exec.Command("git", "init", "-q", "-b", "trunk", b.Workspace).Run())
	s := b.open()

	if files, err := s.Files(t.Context()); err != nil || !slices.Equal(files, []string{".gitignore", "src/new.go"}) {
		t.Errorf("the files are %q, %v", files, err)
	}
	if repo := s.Repo(t.Context()); repo != (unstable.Repo{Branch: "trunk", Dirty: true}) {
		t.Errorf("the repository is %+v", repo)
	}
	if found, err := s.Changes(t.Context(), "uncommitted"); err != nil || len(found) != 2 || !strings.Contains(found[1].Diff, "+package src\n") {
		t.Errorf("the changes are %+v, %v", found, err)
	}
	if line, err := s.StatusLine(t.Context(), s.Setup().Config.Settings.UI.StatusLine); err != nil || !strings.HasPrefix(line, `{"cwd":"`+b.Workspace) || strings.Contains(line, "second") {
		t.Errorf("the status line is %q, %v", line, err)
	}
}

func TestSteeringLeftByACancelledTurnIsReadBeforeANewerMessage(t *testing.T) {
	b := newBench(t, agenttest.Reply{Text: "Half", Fault: agenttest.Stall}, agenttest.Say("New it is.")).attended()
	b.must(b.open().Submit(core.Prompt{Text: "go"}))
	await(b, func(event.Delta) bool { return true })
	b.must(b.session.Submit(core.Prompt{Text: "use the old API", Steer: true}))
	b.must(b.session.Submit(core.Cancel{}))
	b.must(b.session.Idle(t.Context()))
	end := b.say("use the new API")
	if _, after, _ := strings.Cut(b.lastSent(), "old API"); end.Final != "New it is." || !strings.Contains(after, "new API") {
		t.Errorf("got %+v after sending %q", end, b.lastSent())
	}
	b.close()
}
