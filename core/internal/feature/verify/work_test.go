package verify

import (
	"fmt"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

// fold returns the work of a session after the start of its first turn and some records.
func fold(records ...event.Record) *work {
	w := &work{files: classifier{workspace: "/work", root: "/work"}}
	w.Observe(event.TurnStarted{})
	for _, r := range records {
		w.Observe(r)
	}
	return w
}

func changed(callID string, kind event.ChangeKind, path string) event.FilesChanged {
	return event.FilesChanged{CallID: callID, Changes: []event.FileChange{{Path: path, Kind: kind}}}
}

func exited(command string, code int) event.CallFinished {
	return event.CallFinished{CallID: "call", Result: event.Result{Process: &event.Process{Command: command, ExitCode: &code}}}
}

func TestWhatNeedsACheck(t *testing.T) {
	const own = event.CheckCall + "1"
	report := changed(own, event.FileAdded, "report.out")
	testRun := event.CallAdmitted{CallID: "test", Effect: event.Effect{Class: event.Verifier}}
	edit := changed("call", event.FileUpdated, "a.c")
	for name, tc := range map[string]struct {
		records []event.Record
		want    bool
	}{
		"an edit":                         {[]event.Record{edit}, true},
		"documentation":                   {[]event.Record{changed("call", event.FileUpdated, "README.md")}, false},
		"unknown changes":                 {[]event.Record{event.FilesChanged{Unknown: true}}, true},
		"the check's report":              {[]event.Record{report}, false},
		"that report, written again":      {[]event.Record{report, changed(own, event.FileUpdated, "report.out")}, false},
		"that report, edited":             {[]event.Record{report, changed("call", event.FileUpdated, "report.out")}, true},
		"the report of the model's run":   {[]event.Record{testRun, changed("test", event.FileAdded, "report.out")}, false},
		"a source that the check adds":    {[]event.Record{changed(own, event.FileAdded, "a.c")}, true},
		"a setting that the check adds":   {[]event.Record{changed(own, event.FileAdded, "Makefile")}, true},
		"an edit that passed":             {[]event.Record{edit, event.Receipt{Verification: event.VerificationPassed}}, false},
		"a failure":                       {[]event.Record{event.Receipt{Verification: event.VerificationFailed}}, true},
		"a failure that the user accepts": {[]event.Record{edit, event.Receipt{Verification: event.FailedBefore, Accepted: true}}, false},
		"a rewind":                        {[]event.Record{event.FilesRestored{Turn: 1}}, true},
		"an undo that changes nothing":    {[]event.Record{event.FilesRestored{Undo: true}}, false},
	} {
		if got := fold(tc.records...).unchecked; got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestUnknownChangesStayUnknownUntilAPass(t *testing.T) {
	w := fold(event.FilesChanged{Unknown: true}, changed("call", event.FileUpdated, "a.c"))
	if !w.unknown {
		t.Error("a later edit made the changes known")
	}
	w.Observe(event.Receipt{Verification: event.VerificationPassed})
	if w.unknown {
		t.Error("a pass left the changes unknown")
	}
}

func TestTheStartingTurnIsThatOfTheEarliestUncheckedWork(t *testing.T) {
	edit, turn := changed("call", event.FileUpdated, "a.c"), event.TurnStarted{}
	for want, records := range map[int][]event.Record{
		1: {turn, edit, event.FilesRestored{Turn: 1}},
		2: {turn, edit, turn, edit},
		3: {edit, event.Receipt{Verification: event.VerificationPassed}, turn, turn, event.TurnStarted{Auto: true}, edit},
	} {
		if got := fold(records...).startTurn; got != want {
			t.Errorf("got turn %d, want %d", got, want)
		}
	}
}

func TestAnEditByACommandThatChangesNothingIsOnlyATry(t *testing.T) {
	for command, want := range map[string]bool{"sed -i s/a/b/ a.c": true, "cat a.c": false} {
		if got := fold(exited(command, 0)).episode.onlyTried(); got != want {
			t.Errorf("%s: got %t", command, got)
		}
	}
	if fold(changed("call", event.FileUpdated, "README.md"), exited("sed -i s/a/b/ a.c", 0)).episode.onlyTried() {
		t.Error("a turn that changed a file only tried")
	}
}

func TestAFailedRunStandsUntilOnePasses(t *testing.T) {
	failed := exited("make test", 2)
	for want, records := range map[string][]event.Record{
		"make test": {failed, exited("ls", 0), exited("ls none", 1)},
		"":          {failed, exited("make test", 0)},
	} {
		if got := fold(records...).episode.failedRun; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyTheModelsOwnChangeAnswersANotice(t *testing.T) {
	told := event.Notice{Rule: outcomeRule + string(event.VerificationFailed)}
	edit, bySuite := changed("call", event.FileUpdated, "a.c"), changed(event.CheckCall+"1", event.FileUpdated, "a.c")
	for i, tc := range []struct {
		records []event.Record
		want    bool
	}{
		{[]event.Record{told, edit}, true},
		{[]event.Record{told, edit, bySuite}, true},
		{[]event.Record{told, bySuite}, false},
		{[]event.Record{edit, told}, false},
		{[]event.Record{told, event.FilesRestored{Turn: 1}, edit}, false},
	} {
		if got := fold(tc.records...).episode.changedSinceTold; got != tc.want {
			t.Errorf("case %d: got %t", i, got)
		}
	}
}

func TestAReceiptListsEachChangeOnceButNoRestore(t *testing.T) {
	w := fold(
		event.FilesChanged{Changes: []event.FileChange{{Path: "listed.c"}}, Lost: []string{"listed.bin"}}, event.Receipt{},
		event.FilesRestored{Turn: 1}, changed("", event.FileUpdated, "restored.c"), changed("call", event.FileUpdated, "a.c"),
		event.FilesRestored{Undo: true}, event.TurnStarted{}, event.FilesChanged{Changes: []event.FileChange{{Path: "b.c"}}, Lost: []string{"b.bin"}},
	)
	if got := fmt.Sprint(w.unlistedFiles(), w.lostFiles()); got != "[a.c b.c] [b.bin]" {
		t.Error(got)
	}
}

func TestRunningATestCommandNamesItOnlyWhenTheModelWasAsked(t *testing.T) {
	question := event.Notice{Rule: nameRule}
	runs := func(callID string, class event.Class) event.Record {
		return event.CallAdmitted{CallID: callID, Effect: event.Effect{Class: class, Command: "make all"}}
	}
	for i, tc := range []struct {
		records []event.Record
		want    string
	}{
		{[]event.Record{question, runs("call", event.Verifier)}, "make all"},
		{[]event.Record{question, runs("call", event.Mutation)}, ""},
		{[]event.Record{question, runs(event.CheckCall+"1", event.Verifier)}, ""},
		{[]event.Record{question, event.TurnEnded{}, runs("call", event.Verifier)}, ""},
		{[]event.Record{event.Notice{Rule: pausedRule}, runs("call", event.Verifier)}, ""},
	} {
		w := fold(append(tc.records, event.SessionEnded{})...)
		// A resumed session asks again unless it has an answer.
		if w.naming.command != tc.want || w.naming.asked != (tc.want != "") {
			t.Errorf("case %d: %+v", i, w.naming)
		}
	}
}

func TestOnlyTheModelsChangingCallsCountAsActions(t *testing.T) {
	v := &Verifier{}
	for id, class := range map[string]event.Class{"edit": event.Mutation, "read": event.Inspection, event.CheckCall + "1": event.Verifier} {
		v.Stage(t.Context(), event.Call{ID: id}, event.Effect{Class: class}, func() event.Result { return event.Result{} })
	}
	if got := v.runs.actionCount(); got != 1 {
		t.Errorf("%d calls counted", got)
	}
}
