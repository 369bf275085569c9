package compaction

import (
	"strconv"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
)

func fillOf(total, window, output int) Fill {
	return Fill{event.TokenBudget{SystemPrompt: 1000, Total: total, Window: window}, llm.Info{Window: window, MaxOutput: output}}
}

var refusals = map[string]int{
	"prompt is too long: 210000 tokens > 200000 maximum (HTTP 400)":                            200_000,
	"input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000":              200_000,
	"This model's maximum context length is 128000 tokens. However, you requested 130000":      128_000,
	"This model's maximum prompt length is 131072 but the request contains 140000 tokens":      131_072,
	"The input token count (300000) exceeds the maximum number of tokens allowed (262,144)":    262_144,
	"request (5021 tokens) exceeds the available context size (4096 tokens), try increasing":   4096,
	"the model is loaded with context length of only 8192 tokens":                              8192,
	"Your request exceeded model token limit: 262144":                                          262_144,
	"Your input exceeds the context window of this model (HTTP 400)":                           80_000,
	"context window exceeds limit (2013)":                                                      80_000,
	"maximum context length is 99999999999 tokens":                                             80_000,
	"the request exceeds the available context size (HTTP 400); restart it with -c 65536 more": 80_000,
}

func TestTheWindowIsAsStatedOrElseFourFifthsOfTheRequest(t *testing.T) {
	for refusal, want := range refusals {
		if got := learn(fillOf(100_000, 1_000_000, 0), refusal).Window; got != want {
			t.Errorf("%q gave %d, want %d", refusal, got, want)
		}
	}
}

func FuzzLearn(f *testing.F) {
	for refusal := range refusals {
		f.Add(refusal)
	}
	f.Fuzz(func(t *testing.T, refusal string) {
		if got := learn(fillOf(100_000, 150_000, 0), refusal).Window; got <= 0 || got > 150_000 {
			t.Errorf("got a window of %d", got)
		}
	})
}

func TestTheLimitLeavesRoomForTheOutput(t *testing.T) {
	for _, c := range []struct{ output, maxContext, threshold, want int }{
		{0, 0, 0, 90_000}, {20_000, 0, 0, 80_000}, {90_000, 0, 0, 75_000}, {0, 50_000, 0, 45_000},
		{0, 500_000, 0, 90_000}, {0, 0, 95_000, 95_000}, {8_000, 0, 500_000, 92_000},
	} {
		var s config.Settings
		s.Context.MaxContextTokens, s.Agent.Harness.AutoCompactionThresholdTokens = c.maxContext, c.threshold
		if got := fillOf(0, 100_000, c.output).limit(&s); got != c.want {
			t.Errorf("%+v gave %d", c, got)
		}
	}
}

func TestTheSizeFollowsTheProvidersCount(t *testing.T) {
	var c Conversation
	c.Observe(event.UserMessage{Text: strings.Repeat("x", 4000)})
	c.Observe(event.Reply{Parts: []event.Part{textPart("Yes.")}, Usage: event.Usage{Input: 2000, Output: 500}})
	c.Observe(event.UserMessage{Text: strings.Repeat("x", 400)})
	if got := c.Budget(); got.Total != 2000+500+2*100 || got.User != 1100 || got.Replies != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestALearntWindowLastsUntilTheServerTakesMore(t *testing.T) {
	var c Conversation
	window := func(claimed int) int { return c.Fill(event.SegmentStarted{}, llm.Info{Window: claimed}).Window }
	c.Observe(event.WindowLearnt{Assumed: 9000, Window: 4000})
	if window(9000) != 4000 || window(20_000) != 20_000 {
		t.Errorf("got %d, and %d once the setting has changed", window(9000), window(20_000))
	}
	if c.Observe(event.Reply{Usage: event.Usage{Input: 5000}}); window(9000) != 9000 {
		t.Errorf("got %d", window(9000))
	}
}

func TestTheEnvelopeHoldsWhatWasAgreedAndWhatChanged(t *testing.T) {
	var e envelope
	for _, r := range []event.Record{
		event.PlanProposed{Text: "the approved plan"}, event.PlanResolved{Decision: event.PlanExecute},
		event.PlanProposed{Text: "REFUSED"}, event.PlanResolved{Decision: event.PlanCancel},
		event.TrackerUpdated{Steps: []event.Step{{Text: "parse", Status: event.StepCompleted, Steps: []event.Step{{Text: "lex", Status: event.StepPending}}}}},
		event.TurnStarted{},
		event.TrackerUpdated{Steps: []event.Step{{Text: "REWOUND"}}},
		event.FilesChanged{Changes: []event.FileChange{{Path: "a.go"}, {Path: "b.go"}}},
		event.Receipt{Verification: event.VerificationFailed, Verifier: "make test"},
		event.Rewound{Turn: 1},
	} {
		e.Observe(r)
	}
	got := e.render(1000)
	for _, want := range []string{"the approved plan", "- [completed] parse\n  - [pending] lex", "b.go, a.go", "make test failed"} {
		if !strings.Contains(got, want) || strings.Contains(got, "REFUSED") || strings.Contains(got, "REWOUND") {
			t.Fatalf("want %q in\n%s", want, got)
		}
	}
}

func TestTheEnvelopeDoesNotGrowWithTheSteps(t *testing.T) {
	var c Conversation
	c.Observe(event.SessionStarted{})
	for n := range 1000 {
		id := strconv.Itoa(n)
		c.Observe(event.Reply{Parts: []event.Part{{Kind: event.PartCall, Call: event.Call{ID: id}}}})
		c.Observe(event.CallFinished{CallID: id, Result: event.Result{Process: &event.Process{SpoolPath: id}, Changes: []event.FileChange{{Path: id}, {Path: "same"}}}})
	}
	c.Observe(event.Compacted{Opening: []event.Part{textPart("Notes.")}, Kept: 2})
	changed := c.envelope.changed.list()
	if len(c.envelope.spools) != 2 || !strings.HasPrefix(changed, "same, 999, 998") || !strings.HasSuffix(changed, " 901, and more") {
		t.Errorf("it holds the spools %v and the files %s", c.envelope.spools, changed)
	}
}

func TestANoticeThatIsStillUnreadOutlastsACompaction(t *testing.T) {
	var c Conversation
	for _, r := range []event.Record{
		event.UserMessage{Text: "Go."}, event.Notice{Text: "ALREADY READ"},
		event.Reply{Parts: []event.Part{textPart("Done.")}}, event.Notice{Text: "Run the tests."},
	} {
		c.Observe(r)
	}
	j := job{Conversation: &c, Order: Order{Config: Config{Settings: &config.Settings{}}}, free: 10_000}
	if got := (event.Reply{Parts: j.opening(nil)}).Text(); !strings.Contains(got, "Run the tests.") || strings.Contains(got, "ALREADY READ") {
		t.Errorf("it opens with\n%s", got)
	}
}

func TestMaskingSaysThatAnImageIsGone(t *testing.T) {
	shot := llm.Result{Call: event.Call{ID: "c"}, Text: "shot.png", Images: []event.Image{{}}}
	j := job{old: []*llm.Message{{Results: []llm.Result{shot}}}}
	if got := j.maskOld()["c"]; got != "shot.png\n"+prompts.Text("masked_images") {
		t.Errorf("got %q", got)
	}
}

func TestSizeCallsForACompactionUnlessThatIsOff(t *testing.T) {
	for _, c := range []struct {
		total int
		on    bool
		want  policy.Action
	}{{89_999, true, policy.Pass}, {90_000, true, policy.Compact}, {99_000, false, policy.Pass}} {
		var s config.Settings
		s.Agent.Harness.AutoCompactionEnabled = c.on
		p := Policy(&s, func() Fill { return fillOf(c.total, 100_000, 0) })
		if got := p.Decide(policy.BeforeRequest{}).Action; got != c.want || p.Decide(policy.BeforeCall{}).Action != policy.Pass {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}

func TestTheNewestMessagesKeepAQuarterOfTheWindowAndNoMoreThanTheirCap(t *testing.T) {
	var c Conversation
	for range 100 { // of 1,000 tokens each
		c.Observe(event.Reply{Parts: []event.Part{textPart(strings.Repeat("x", 3996))}})
		c.Observe(event.UserMessage{Text: "more"})
	}
	for limit, want := range map[int]int{40_000: 10, 400_000: 20} {
		j := job{Conversation: &c, Order: Order{Size: Fill{TokenBudget: c.Budget()}}, limit: limit, free: limit}
		if j.split(); len(j.tail) != 2*want {
			t.Errorf("within %d tokens, %d messages are kept", limit, len(j.tail))
		}
	}
}

func TestOnlyFailuresInARowStopCompacting(t *testing.T) {
	s := config.Defaults()
	p := Policy(&s, func() Fill { return fillOf(95_000, 100_000, 0) })
	for _, r := range []event.Record{event.CompactionFailed{}, event.Compacted{}, event.CompactionFailed{}} {
		p.Observe(r)
	}
	if v := p.Decide(policy.BeforeRequest{}); v.Action != policy.Compact {
		t.Errorf("got %+v", v)
	}
}
