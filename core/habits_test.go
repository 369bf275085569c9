package core_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// notesOf returns all that a log tells the user.
func notesOf(log []event.Record) (text string) {
	for _, note := range only[event.Note](log) {
		text += note.Text + "\n"
	}
	return text
}

func TestMentionsTakeHomeFoldersAndLinesAndSayWhatIsMissing(t *testing.T) {
	b := newBench(t, fine, fine).attended()
	b.write("src/a.go", "one\ntwo\nthree\nfour\n")
	b.write("src/deep/b.go", "inside\n")
	b.write("../home/my notes", "from home\n")
	b.say(`see @src/a.go:2-3, @src and @"~/my notes", not @src/typo.go or @db:rows`)
	sent := b.lastSent()
	holds(t, sent, `<file path="src/a.go:2-3">`, "two", "three", "src/a.go\nsrc/deep/b.go", "from home")
	if strings.Contains(sent, "four") || strings.Contains(sent, "inside") {
		t.Errorf("sent %s", sent)
	}
	b.say("why does this fail?\n@Override\n@app.route('/x')\n")
	if _, log := b.close(); !strings.HasSuffix(notesOf(log), "Nothing was attached for @src/typo.go: there is no such file or folder.\n") {
		t.Errorf("said %q", notesOf(log))
	}
}

func TestSideQuestionSeesTheConversationAndStaysOutOfIt(t *testing.T) {
	b := newBench(t, fine, shell("until [ -e go ]; do sleep 0.01; done"), agenttest.Say("It is **blue**."), fine).attended()
	b.say("the colour is blue")
	b.respond(func(r event.Record) core.Input {
		switch r := r.(type) {
		case event.ApprovalRequested:
			return core.Answer{CallID: r.CallID, Decision: event.AllowOnce}
		case event.CallAdmitted:
			return core.Typed{Text: "/btw which colour?"}
		case event.Note:
			if r.Question != "" {
				b.write("go", "")
			}
		}
		return nil
	})
	b.say("wait")
	_, log := b.close()
	holds(t, notesOf(log), "It is **blue**.")
	requests := b.model.Requests()
	holds(t, fmt.Sprint(requests[2].Messages), "the colour is blue", "which colour?")
	if last := requests[3]; strings.Contains(fmt.Sprint(last.Messages), "which colour?") || !last.Extends(requests[1]) || len(only[event.Spent](log)) != 1 {
		t.Errorf("sent %+v", last.Messages)
	}
}

func TestRememberSavesAFactWithNoRequest(t *testing.T) {
	b := newBench(t, fine).attended()
	b.must(b.try("/remember We use pnpm."))
	if err := b.try("/remember sk-0123456789012345678901234"); err == nil {
		t.Error("a key was remembered")
	}
	_, _ = b.session.Close()
	b.session = nil
	b.say("hello")
	holds(t, b.model.Requests()[0].System, "- We use pnpm.")
}

func TestAddDirAllowsEditsInAFolder(t *testing.T) {
	b := newBench(t)
	b.write("../home/lib/other.md", "")
	dir, file := "~/lib", filepath.Join(b.home, "lib", "notes.md")
	b.model.Add(writeFile(file, "early\n"), fine, writeFile(file, "late\n"), fine)
	if b.say("write"); textOf(file) == "early\n" || b.try("/add-dir "+file) == nil {
		t.Fatal("the folder was writable from the start, or a missing one was added")
	}
	b.must(b.try("/add-dir " + dir))
	if b.say("again"); textOf(file) != "late\n" {
		t.Errorf("the file holds %q", textOf(file))
	}
}

func TestExportWritesANewFileOnly(t *testing.T) {
	b := newBench(t, fine).attended()
	b.say("hello there")
	b.must(b.try("/export chat.md"))
	holds(t, b.read("chat.md"), "hello there", "Fine.")
	b.write("chat.md", "mine")
	if err := b.try("/export chat.md"); err == nil || b.read("chat.md") != "mine" {
		t.Errorf("the file was replaced: %v", err)
	}
}

func TestSessionIsFoundByItsName(t *testing.T) {
	b := newBench(t, fine).attended()
	b.say("one")
	b.must(b.try("/rename Cart work"))
	b.close()
	first := b.Resume
	b.Resume = ""
	b.model.Add(fine)
	b.say("two")
	for _, taken := range []string{"cart WORK", first, core.Latest, ""} {
		if b.try("/rename "+taken) == nil {
			t.Errorf("%q was taken", taken)
		}
	}
	if id, err := unstable.ArchiveOf(b.session.Setup()).Find("cart work"); id != first {
		t.Errorf("found %q, %v", id, err)
	}
}

func TestOtherAgentsSpellingsWork(t *testing.T) {
	b := newBench(t, writeFile("notes.md", "x\n"), fine).attended()
	b.respond(func(r event.Record) core.Input {
		if q, ok := r.(event.QuestionAsked); ok {
			first := q.Questions[0]
			return core.Choices{ID: q.ID, Rule: q.Rule, Answers: map[string]event.Choice{first.ID: {Selected: first.Options[0].Label}}}
		}
		return nil
	})
	b.say("write")
	b.must(b.try("/undo"))
	b.holds("notes.md", "(missing)")
	b.must(b.try("/redo"))
	b.holds("notes.md", "x\n")
	b.must(b.try("/cost"))
	b.must(b.try("/clear"))
	s := b.session
	if _, log := b.close(); !strings.Contains(notesOf(log), "of them from the cache") {
		t.Errorf("said %q", notesOf(log))
	}
	if next, ok := s.Successor(); next != "" || !ok {
		t.Errorf("the successor is %q, %t", next, ok)
	}
}
