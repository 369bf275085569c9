package guard

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

type records = []event.Record

// ran returns a batch of one call, which a zero effect has refused.
func ran(args string, effect event.Effect, result event.Result) records {
	log := records{event.Reply{Parts: []event.Part{{Kind: event.PartCall, Call: event.Call{ID: "c", Args: args}}}}}
	if effect.Class != "" {
		log = append(log, event.CallAdmitted{CallID: "c", Effect: effect})
	}
	return append(log, event.CallFinished{CallID: "c", Result: result})
}

// times returns n batches that differ only in their arguments.
func times(n int, effect event.Effect, result event.Result) (log records) {
	for i := range n {
		log = append(log, ran(fmt.Sprint(i), effect, result)...)
	}
	return log
}

// follow shows p a turn, and returns the rules of the notices that it gives
// between the batches, followed by "stop" if it then wants no more calls.
func follow(p policy.Policy, parts ...records) string {
	var told []string
	decide := func() policy.Action {
		v := p.Decide(policy.BeforeRequest{})
		for _, r := range v.Records {
			if notice, ok := r.(event.Notice); ok {
				told = append(told, notice.Rule)
				p.Observe(notice)
			}
		}
		return v.Action
	}
	p.Observe(event.TurnStarted{})
	for _, r := range slices.Concat(parts...) {
		if _, ok := r.(event.Reply); ok {
			decide()
		}
		p.Observe(r)
	}
	if decide() != policy.Pass {
		told = append(told, "stop")
	}
	return strings.Join(told, " ")
}

func TestWhatEarnsANoticeOrAStop(t *testing.T) {
	var (
		line      = event.Result{Status: event.StatusSuccess, Output: "a line"}
		cutOff    = event.Result{Status: event.StatusSuccess, Output: "a line", Partial: true}
		failed    = event.Result{Status: event.StatusError, Output: "a line"}
		live      = event.Result{Status: event.StatusSuccess, Process: &event.Process{Session: "1"}}
		command   = ran("", event.Effect{Class: event.Mutation}, line)
		refusals  = slices.Repeat(slices.Concat(times(3, event.Effect{}, failed), command), 3)
		code      = records{event.FilesChanged{}}
		rereading = times(12, reading, line)
		ended     = event.Result{Status: event.StatusSuccess, Process: &event.Process{Session: "1", ExitCode: new(0)}}
		spooled   = event.Result{Status: event.StatusSuccess, Output: "a line", Process: &event.Process{SpoolPath: "f"}}
		searching = event.Effect{Class: event.Inspection, Search: true, Reads: []string{"a.go"}}
		nextTurn  = records{event.TurnStarted{Auto: true}}
	)
	for name, c := range map[string]struct {
		log  []records
		want string
	}{
		"the same call twice":           {[]records{command, command}, ""},
		"three times":                   {[]records{command, command, command}, "repetition"},
		"with other results":            {[]records{slices.Repeat(slices.Concat(ran("", reading, cutOff), ran("", reading, event.Result{Status: event.StatusSuccess, Partial: true, Output: "b"})), 3)}, ""},
		"in two turns":                  {[]records{slices.Repeat(command, 4), nextTurn, slices.Repeat(command, 4)}, "repetition repetition"},
		"waits on an ended command":     {[]records{slices.Repeat(ran("", waiting, ended), 5)}, "repetition stop"},
		"calls that were cancelled":     {[]records{times(20, event.Effect{}, event.Result{Status: event.StatusCancelled})}, ""},
		"the same call four times":      {[]records{slices.Repeat(command, 4)}, "repetition"},
		"and five":                      {[]records{slices.Repeat(command, 5)}, "repetition stop"},
		"waits on a live command":       {[]records{slices.Repeat(ran("", waiting, live), 20)}, ""},
		"refusals that add up":          {[]records{refusals, refusals}, "stop"},
		"with an edit between":          {[]records{refusals, code, refusals}, ""},
		"with a check that passes":      {[]records{refusals, ran("", event.Effect{Class: event.Verifier}, line), refusals}, ""},
		"with one that fails":           {[]records{refusals, ran("", event.Effect{Class: event.Verifier}, failed), refusals}, "stop"},
		"reading the same lines":        {[]records{rereading, rereading[:3]}, "repeated_evidence stop"},
		"after an edit":                 {[]records{rereading, code, rereading}, "repeated_evidence"},
		"after a check":                 {[]records{rereading, ran("", event.Effect{Class: event.Verifier}, failed), rereading[3:]}, "repeated_evidence"},
		"refusals between reads":        {[]records{rereading, times(1, event.Effect{}, failed), rereading[:3]}, "repeated_evidence stop"},
		"images":                        {[]records{times(20, reading, event.Result{Status: event.StatusSuccess, Images: []event.Image{{}}})}, ""},
		"finding nothing":               {[]records{times(12, reading, event.Result{Status: event.StatusSuccess})}, "stop"},
		"five searches of a file":       {[]records{times(5, searching, cutOff)}, ""},
		"six":                           {[]records{times(6, searching, cutOff)}, "many_searches"},
		"and six after an edit":         {[]records{times(6, searching, cutOff), code, times(6, searching, cutOff)}, "many_searches"},
		"output that was spooled":       {[]records{times(20, reading, spooled)}, ""},
		"after a compaction":            {[]records{rereading, {event.Compacted{}}, rereading}, "repeated_evidence"},
		"output that is cut off":        {[]records{times(20, reading, cutOff)}, ""},
		"output that failed":            {[]records{times(20, reading, failed)}, ""},
		"the turn after a stop is told": {[]records{{event.ToolsStopped{Cause: "x"}, event.TurnStarted{}}, command, command}, "tools_back"},
	} {
		s := config.Defaults()
		if got := follow(Limits(&s, true), c.log...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCallsThatOverlapShareTheirTime(t *testing.T) {
	s := config.Defaults()
	s.Agent.Harness.MaxToolWallClockSecs = 3
	p := Limits(&s, true)
	follow(p, records{
		event.CallAdmitted{CallID: "a"}, event.CallAdmitted{CallID: "b"},
		event.CallFinished{CallID: "a", Duration: 2 * time.Second}, event.CallFinished{CallID: "b", Duration: 2 * time.Second},
	})
	if v := p.Decide(policy.BeforeCall{}); v.Action != policy.Pass {
		t.Errorf("got %+v", v)
	}
}

func TestFoldedOutputIsMentionedOnceInASegment(t *testing.T) {
	printed := ran("", reading, event.Result{Status: event.StatusSuccess, Output: "x", Process: &event.Process{}})
	var s config.Settings
	if got := follow(FoldedOutput(&s), printed); got != "" {
		t.Errorf("with nothing folded, got %q", got)
	}
	s.UI.ToolDisplayMode = "compact"
	if got := follow(FoldedOutput(&s), printed, printed, printed, records{event.Compacted{}}, printed); got != "folded_output folded_output" {
		t.Errorf("got %q", got)
	}
}

func TestACallRestoresTheRetryOfAnEmptyReply(t *testing.T) {
	p, empty := UsableReply(), policy.TextReply{Reply: event.Reply{Stop: event.StopEnd}}
	p.Observe(p.Decide(empty).Records[0])
	second := p.Decide(empty).Action
	if p.Observe(event.CallAdmitted{}); second != policy.Halt || p.Decide(empty).Action != policy.Continue {
		t.Errorf("got %v, and then %+v", second, p.Decide(empty))
	}
}

func TestAWaitIsNeitherCountedNorRefused(t *testing.T) {
	var s config.Settings
	s.Agent.Harness.MaxToolCallsPerTurn = 1
	for _, wait := range []event.Effect{waiting, {Class: event.Inspection, Waits: true}} {
		p := Limits(&s, true)
		decide := func(e event.Effect) policy.Action { return p.Decide(policy.BeforeCall{Effect: e}).Action }
		follow(p, ran("", wait, event.Result{}))
		first := decide(reading)
		if p.Observe(event.CallAdmitted{Effect: reading}); first != policy.Pass || decide(reading) != policy.WrapUp || decide(wait) != policy.Pass {
			t.Errorf("after %+v, got %v, %v and %v", wait, first, decide(reading), decide(wait))
		}
	}
}

func TestALimitOfZeroIsOff(t *testing.T) {
	if got := follow(Limits(&config.Settings{}, true), times(50, event.Effect{}, event.Result{Status: event.StatusRejected})); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheUserCanGoOnAfterARefusalOrADeclinedExtension(t *testing.T) {
	var s config.Settings
	s.Tools.MaxToolLoops = 1
	p := Limits(&s, false)
	follow(p, ran("", reading, event.Result{}), records{event.QuestionAnswered{Rule: loopsRule}})
	if stop, _ := p.Decide(policy.BeforeRequest{}).Records[0].(event.ToolsStopped); !stop.Declined {
		t.Errorf("declining gave %+v", stop)
	}
	if v := UsableReply().Decide(policy.TextReply{Reply: event.Reply{Stop: event.StopRefusal}}); v.Limit != event.LimitUser {
		t.Errorf("a refusal gave %+v", v)
	}
}

func TestAnInterruptionIsToldOnce(t *testing.T) {
	call := ran("", reading, event.Result{})
	if got := follow(&Interruption{}, records{event.TurnEnded{Outcome: event.Cancelled}}, call, call, records{event.TurnEnded{Outcome: event.Blocked}}); got != interruptionRule {
		t.Errorf("got %q", got)
	}
}

func TestEachRunHasItsOwnTurns(t *testing.T) {
	var s config.Settings
	s.Automation.FullAuto.MaxTurns = 1
	if got := follow(TurnBudget(&s), records{event.SessionEnded{}, event.TurnStarted{}}); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestABlockedTurnCountsItsRefusals(t *testing.T) {
	s, refused := config.Defaults(), event.Result{Status: event.StatusRejected}
	p := Limits(&s, true)
	follow(p, times(1, event.Effect{}, refused), times(1, reading, event.Result{}), times(2, event.Effect{}, refused))
	v := p.Decide(policy.TurnEnding{End: event.TurnEnded{Outcome: event.Blocked}})
	if !slices.Equal(v.Records, records{event.Refusals{Streak: 2, Total: 3, StreakCap: 8, TotalCap: 16}}) {
		t.Errorf("got %+v", v)
	}
}

func TestALimitInPlanModeAsksForThePlan(t *testing.T) {
	p := Limits(&config.Settings{}, true)
	follow(p, records{event.AgentChanged{Agent: event.AgentPlan}}, times(6, reading, event.Result{Status: event.StatusSuccess}))
	if stop, _ := p.Decide(policy.BeforeRequest{}).Records[0].(event.ToolsStopped); stop.Instruction != prompts.Text("plan_synthesis", stop.Cause) {
		t.Errorf("got %+v", stop)
	}
}
