package jobs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

func due(records ...event.Record) (told []event.Notice) {
	var b notices
	for _, r := range records {
		b.Observe(r)
	}
	for _, r := range b.due() {
		if n, ok := r.(event.Notice); ok {
			told = append(told, n)
		}
	}
	return told
}

func TestWhichEndsCallForANotice(t *testing.T) {
	job := event.Job{ID: "1", Status: event.JobCompleted}
	end := event.JobEnded{Job: job}
	reported := event.CallFinished{Result: event.Result{Process: &event.Process{Session: "1", ExitCode: new(0)}}}
	direct := event.JobEnded{Job: event.Job{ID: "2", Direct: true}}
	for name, tc := range map[string]struct {
		records []event.Record
		want    int
	}{
		"unseen":                {[]event.Record{end}, 1},
		"reported after":        {[]event.Record{end, reported}, 0},
		"reported before":       {[]event.Record{reported, end}, 0},
		"told":                  {[]event.Record{end, due(end)[0]}, 0},
		"ended again":           {[]event.Record{end, event.JobSeen{ID: "1"}, event.JobStarted{Job: job}, end}, 1},
		"beside the user's own": {[]event.Record{direct, end}, 1},
		"an earlier process's":  {[]event.Record{end, event.SessionEnded{}}, 0},
	} {
		if got := due(tc.records...); len(got) != tc.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestNoticesAreBounded(t *testing.T) {
	var ends []event.Record
	for i := range 20 {
		ends = append(ends, event.JobEnded{Job: event.Job{ID: fmt.Sprint(i), Output: strings.Repeat("é", 9000) + "last"}})
	}
	notices := due(ends...)
	if last := notices[len(notices)-1].Text; len(notices) != 16 || len(last) > 4096 || !strings.HasSuffix(last, "last") || !strings.Contains(last, "Command 19") {
		t.Errorf("%d notices, the last of %d bytes", len(notices), len(last))
	}
}

func TestAModelThatAlwaysStartsAJobIsLeftWaitingForTheUser(t *testing.T) {
	b := notices{state: func() event.State { return event.State{} }}
	for range 2 {
		b.Observe(event.TurnStarted{})
		turns := 0
		for ; turns < 1000; turns++ {
			b.Observe(event.JobEnded{Job: event.Job{ID: "a"}})
			b.Observe(event.JobEnded{Job: event.Job{ID: "b"}})
			opening := b.Decide(policy.Idle{}).Records
			if opening == nil {
				break
			}
			for _, r := range opening {
				b.Observe(r)
			}
			b.Observe(event.JobStarted{Job: event.Job{ID: "a"}})
			b.Observe(event.JobStarted{Job: event.Job{ID: "b"}})
		}
		if turns != maxNoticeTurns {
			t.Errorf("notices started %d turns", turns)
		}
	}
}

func TestAnUnattendedAnswerIsHeldUpOnlyByAFailureAndNotForEver(t *testing.T) {
	answer := policy.TextReply{Reply: event.Reply{Stop: event.StopEnd, Parts: []event.Part{{Kind: event.PartText, Text: "Done."}}}}
	b := notices{unattended: true}
	end := func(number int, status event.JobStatus) []event.Record {
		b.Observe(event.JobEnded{Job: event.Job{ID: fmt.Sprint(event.SubagentPrefix, number), Status: status, Subagent: event.Subagent{Type: "worker"}}})
		told := b.Decide(answer).Records
		for _, r := range told {
			b.Observe(r)
		}
		return told
	}
	if told := end(1, event.JobStopped); told != nil {
		t.Errorf("a stopped subagent held the answer up with %v", told)
	}
	if told := end(2, event.JobFailed); len(told) != 2 || !strings.Contains(fmt.Sprint(told), "whole answer") {
		t.Errorf("after a failure the model was told %v", told)
	}
	for i := range maxNoticeTurns {
		end(3+i, event.JobFailed)
	}
	if told := end(100, event.JobFailed); told != nil {
		t.Errorf("the model is still told %v", told)
	}
}
