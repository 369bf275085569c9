package verify

import (
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/policy"
)

// pacingAfter returns a policy that allows two batches of changes, and has seen some records.
func pacingAfter(t *testing.T, records ...event.Record) *pacing {
	var settings Settings
	settings.Enabled, settings.Required, settings.MaxUnverifiedMutations = true, "sh all", 2
	p := New(Config{Workspace: "/work", Log: store.Memory(), StateDir: t.TempDir(), Settings: func() Settings { return settings }}).newPacing()
	for _, r := range records {
		p.Observe(r)
	}
	return p
}

func (p *pacing) refuses(effect event.Effect) bool {
	return p.Decide(policy.BeforeCall{Effect: effect}).Action == policy.Deny
}

func TestWhenEditsArePaused(t *testing.T) {
	reply, edit := event.Reply{}, changed("call", event.FileUpdated, "a.c")
	testRun := event.CallAdmitted{CallID: "call", Effect: event.Effect{Class: event.Verifier, Command: "make test"}}
	restore := event.FilesRestored{Turn: 1}
	for name, tc := range map[string]struct {
		then []event.Record
		want bool
	}{
		"a second batch":              {[]event.Record{reply, edit, reply}, true},
		"the rest of that batch":      {[]event.Record{reply, edit}, false},
		"more of the first batch":     {[]event.Record{edit, reply}, false},
		"prose":                       {[]event.Record{reply, changed("call", event.FileUpdated, "sub/a.md"), reply}, false},
		"what a test run writes":      {[]event.Record{reply, testRun, edit, reply}, false},
		"a test run":                  {[]event.Record{reply, edit, reply, testRun, exited("make test", 0)}, false},
		"another call":                {[]event.Record{reply, edit, reply, exited("ls", 0)}, true},
		"a rewind":                    {[]event.Record{reply, restore, edit, reply}, false},
		"an edit after a rewind":      {[]event.Record{reply, restore, edit, edit, reply}, true},
		"a turn after an idle rewind": {[]event.Record{restore, event.TurnStarted{}, reply, edit, reply}, true},
		"plan mode":                   {[]event.Record{reply, edit, reply, event.AgentChanged{Agent: event.AgentPlan}}, false},
	} {
		p := pacingAfter(t, append([]event.Record{reply, edit}, tc.then...)...)
		if got := p.refuses(event.Effect{Class: event.Mutation, Writes: []string{"/work/a.c"}}); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWhatAPauseRefuses(t *testing.T) {
	reply, edit := event.Reply{}, changed("call", event.FileUpdated, "a.c")
	p := pacingAfter(t, edit, reply, edit, reply)
	for name, tc := range map[string]struct {
		effect event.Effect
		want   bool
	}{
		"a read":             {event.Effect{Class: event.Inspection}, false},
		"a command":          {event.Effect{Class: event.Mutation, Command: "touch a.c"}, true},
		"the suite":          {event.Effect{Class: event.Mutation, Command: "sh all | tail"}, false},
		"an edit and a test": {event.Effect{Class: event.Mutation, Command: "touch a.c; make test"}, false},
		"typing":             {event.Effect{Class: event.Mutation, Session: "1", Input: "y"}, true},
		"waiting":            {event.Effect{Class: event.Mutation, Session: "1"}, false},
		"another tool":       {event.Effect{Class: event.Mutation}, true},
	} {
		if got := p.refuses(tc.effect); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}

	notice := p.Decide(policy.BeforeRequest{}).Records
	for _, r := range notice {
		p.Observe(r)
	}
	if again := p.Decide(policy.BeforeRequest{}).Records; len(notice) == 0 || len(again) > 0 {
		t.Errorf("the model was told %v, and then %v", notice, again)
	}
	if err := p.verifier.Log.Append(event.VerificationSet{On: false}); err != nil || p.refuses(event.Effect{Class: event.Mutation}) {
		t.Errorf("edits are paused with the check off: %v", err)
	}
}
