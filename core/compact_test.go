package core_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/tool"
	"github.com/vtcode-go/vtcode/core/unstable"
)

const firstInstruction = "Count the beans, and never touch jar 7."

// A jar is a tool that prints as many bytes as it is asked for.
type jar struct{}

func (jar) Spec() event.ToolSpec {
	return event.ToolSpec{Name: "jar", Description: "Opens a jar.", Schema: json.RawMessage(`{"type":"object"}`)}
}

func (jar) Prepare(raw json.RawMessage) (tool.Action, error) {
	var args struct{ N, Size int }
	err := json.Unmarshal(raw, &args)
	return tool.Action{Effect: event.Effect{Class: event.Inspection}, Run: func(context.Context, func(string)) event.Result {
		return tool.Success(beans(args.N, args.Size))
	}}, err
}

func beans(n, size int) string {
	return fmt.Sprintf("jar %d\n", n) + strings.Repeat("a few more beans\n", size/17)
}

func openJar(n, size int) agenttest.Reply {
	return agenttest.Call("jar", fmt.Sprintf(`{"n":%d,"size":%d}`, n, size))
}

func jarBench(t *testing.T, window int, replies ...agenttest.Reply) *bench {
	b := newBench(t, replies...).set("tools.max_tool_loops=0", "agent.max_task_retries=0")
	b.Tools = []tool.Tool{jar{}}
	b.model.About.Window, b.model.About.MaxOutput = window, window/4
	return b
}

// allText returns everything that a request's messages say.
func allText(r agenttest.Request) string {
	var text strings.Builder
	for _, m := range r.Messages {
		for _, result := range m.Results {
			text.WriteString(result.Text + "\n")
		}
		for _, c := range m.Calls {
			text.WriteString(c.Args + "\n")
		}
		text.WriteString(m.Text + "\n")
	}
	return text.String()
}

func newest(requests []agenttest.Request) agenttest.Request { return requests[len(requests)-1] }

// holds checks that text has each piece, and none that starts with "!".
func holds(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if absent, ok := strings.CutPrefix(piece, "!"); ok == strings.Contains(text, absent) {
			t.Errorf("want %s in\n%.3000s", piece, text)
		}
	}
}

// A beanCounter opens jars until it has done its steps, and writes notes when asked.
type beanCounter struct {
	steps, size int
	// refuse returns the failure for a request of so many tokens, if it has one.
	refuse    func(tokens int) agenttest.Reply
	reasoning string
	onStep    func(step int)

	done, summaries, refusals, largest int
}

func (c *beanCounter) script(t *testing.T) agenttest.Reply {
	return agenttest.Reply{Forever: true, Compute: func(r agenttest.Request) (reply agenttest.Reply) {
		text := allText(r)
		if !strings.Contains(text, firstInstruction) && !r.Compact {
			t.Errorf("the first instruction is missing after step %d", c.done)
		}
		tokens := (len(r.System) + len(text)) / 3
		if c.refuse != nil {
			if reply = c.refuse(tokens); reply.Status != 0 {
				c.refusals++
				return reply
			}
		}
		switch c.largest = max(c.largest, tokens); {
		case len(r.Tools) == 0 || r.Compact:
			c.summaries++
			reply = agenttest.Say(fmt.Sprintf("Notes: %d jars are done.", c.done))
		case c.done == c.steps || r.NoTools:
			reply = agenttest.Say("Counted.")
		default:
			if c.done++; c.onStep != nil {
				c.onStep(c.done)
			}
			reply = agenttest.Join(agenttest.Think(c.reasoning), openJar(c.done, c.size))
		}
		reply.Usage = event.Usage{Input: int64(tokens), Output: 10}
		return reply
	}}
}

func refuseOver(window int, message string) func(int) agenttest.Reply {
	return func(tokens int) (r agenttest.Reply) {
		if tokens > window {
			r = agenttest.Status(http.StatusBadRequest, strings.ReplaceAll(message, "N", fmt.Sprint(tokens)))
		}
		return r
	}
}

func (b *bench) completes(line string) {
	b.Helper()
	if end := b.say(line); end.Outcome != event.Completed {
		b.Fatalf("%.40q ended as %+v", line, end)
	}
}

func TestALongTaskFinishesInASmallWindow(t *testing.T) {
	for _, c := range []struct {
		name                 string
		configured, refusals int
		message              string
	}{
		{"as configured", 24_000, 0, "prompt is too long"},
		{"smaller and stated", 200_000, 1, "prompt is too long: N tokens > 24000 maximum"},
		{"smaller and unstated", 200_000, 1, "prompt is too long"},
	} {
		t.Run(c.name, func(t *testing.T) {
			counter := &beanCounter{steps: 2000, size: 1500, refuse: refuseOver(24_000, c.message)}
			b := jarBench(t, c.configured, counter.script(t))
			b.completes(firstInstruction)
			end, records := b.close()
			if counter.done != 2000 || counter.refusals != c.refusals || counter.summaries == 0 || end.ExitCode != 0 {
				t.Errorf("got %+v and %+v", counter, end)
			}
			if spent := only[event.Spent](records); len(spent) != counter.summaries || end.Usage.Output != int64(10*(2001+counter.summaries)) {
				t.Errorf("%d summaries cost %d records, and the total is %+v", counter.summaries, len(spent), end.Usage)
			}
			// Only a compaction or a summary breaks the provider's cache.
			breaks, requests := 0, b.model.Requests()
			for i := 1; i < len(requests); i++ {
				if !requests[i].Extends(requests[i-1]) {
					breaks++
				}
			}
			if compactions := len(only[event.Compacted](records)); breaks != compactions+counter.summaries || compactions > 200 {
				t.Errorf("%d breaks for %d compactions and %d summaries", breaks, compactions, counter.summaries)
			}
		})
	}
}

func TestAStepCostsNoMoreLateInASession(t *testing.T) {
	var allocated []uint64
	counter := &beanCounter{steps: 1600, size: 600, onStep: func(step int) {
		if step%400 == 0 {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			allocated = append(allocated, stats.TotalAlloc)
		}
	}}
	b := jarBench(t, 8_000, counter.script(t))
	b.completes(firstInstruction)
	if early, late := allocated[1]-allocated[0], allocated[3]-allocated[2]; late > early*5/4 {
		t.Errorf("400 steps allocated %d bytes early on and %d later", early, late)
	}
}

func TestMaskingComesFirstAndKeepsTheOutputInAFile(t *testing.T) {
	counter := &beanCounter{steps: 12, size: 6000}
	b := jarBench(t, 24_000, counter.script(t))
	b.completes(firstInstruction)
	_, records := b.close()
	text := allText(newest(b.model.Requests()))
	path := regexp.MustCompile(`jar 1\n\[Output removed.* in (.*)]`).FindStringSubmatch(text)
	if path == nil || counter.summaries != 0 || len(only[event.Compacted](records)) != 1 {
		t.Fatalf("%d summaries, and\n%.2000s", counter.summaries, text)
	}
	if saved, err := os.ReadFile(path[1]); string(saved) != beans(1, 6000) {
		t.Errorf("the file holds %.100q: %v", saved, err)
	}
	holds(t, text, beans(12, 6000))
}

// chat has the user say "message 1" and so on, each with a long answer.
func (b *bench) chat(from, to int) {
	b.Helper()
	for i := from; i <= to; i++ {
		b.model.Add(agenttest.Say(fmt.Sprintf("answer %d.%s", i, strings.Repeat(" and so on", 100))))
		b.completes(fmt.Sprintf("message %d.", i))
	}
}

// next returns the request that one more message makes.
func (b *bench) next() agenttest.Request {
	b.Helper()
	b.model.Add(agenttest.Say("Fine."))
	b.completes("What now?")
	return newest(b.model.Requests())
}

func TestMaskingNamesTheFileThatACommandAlreadyHas(t *testing.T) {
	b := jarBench(t, 24_000)
	for n := range 12 {
		b.model.Add(shell(fmt.Sprintf("seq %d 9000; exit 1", n)))
	}
	b.model.Add(agenttest.Say("Done."))
	b.set("context.dynamic.tool_output_threshold=6000").completes(firstInstruction)
	_, log := b.close()
	first := only[event.CallFinished](log)[0]
	holds(t, only[event.Compacted](log)[0].Masked[first.CallID], first.Result.Process.SpoolPath)
}

func TestMaskingThatFreesLittleIsNotEnough(t *testing.T) {
	b := jarBench(t, 128_000, openJar(1, 6000), agenttest.Say("Done."))
	b.completes(firstInstruction)
	b.chat(1, 4)
	b.model.Add(agenttest.Say("The notes."))
	b.say("/compact")
	holds(t, allText(b.next()), "The notes.")
}

func TestCompactKeepsTheUsersWordsAndTheFiles(t *testing.T) {
	b := jarBench(t, 128_000, call("read_file", "path", "old.txt"), call("write_file", "path", "new.txt", "content", "x"), agenttest.Say("Done."))
	b.set("context.dynamic.retained_user_messages=6").write("old.txt", "y")
	b.completes(firstInstruction)
	b.chat(1, 8)
	b.model.Add(agenttest.Say("The notes."))
	b.say("/compact the parser")
	summary := newest(b.model.Requests())
	holds(t, allText(summary), "dwell on: the parser", "answer 1.", "[call] read_file", "!answer 8.")

	text := allText(b.next())
	holds(t, text, firstInstruction, "The notes.", "Files changed: new.txt", "old.txt", "message 3.", "answer 8.", "!message 2.", "!answer 3.")
	_, records := b.close()
	c := only[event.Compacted](records)[0]
	if len(summary.Tools) > 0 || strings.Count(text, "message 8.") != 1 || c.Trigger != event.TriggerManual || c.After.Total >= c.Before.Total || c.After.Summary == 0 {
		t.Errorf("got %+v and\n%s", c, text)
	}
}

func TestAFailedCompactionChangesNothing(t *testing.T) {
	for name, reply := range map[string]agenttest.Reply{
		"empty":   {},
		"cut off": {Text: "The not", Stop: event.StopLength},
		"refused": {Text: "No.", Stop: event.StopRefusal},
		"failed":  agenttest.Status(http.StatusServiceUnavailable, "down"),
		"stopped": {Fault: agenttest.Stall},
	} {
		t.Run(name, func(t *testing.T) {
			b := jarBench(t, 128_000)
			b.chat(1, 4)
			before := newest(b.model.Requests())
			if name == "stopped" {
				reply.Hook = func(context.Context) { _ = b.session.Submit(core.Cancel{}) }
			}
			b.model.Add(reply)
			b.say("/compact")
			after := b.next()
			if _, records := b.close(); !after.Extends(before) || len(only[event.CompactionFailed](records)) != 1 {
				t.Errorf("got %+v and\n%s", only[event.CompactionFailed](records), allText(after))
			}
		})
	}
}

func TestASummaryIsRetriedLikeAnyRequest(t *testing.T) {
	b := jarBench(t, 128_000).set("agent.max_task_retries=1")
	b.chat(1, 4)
	b.model.Add(agenttest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"0.001"}}}, agenttest.Say("The notes."))
	b.say("/compact")
	holds(t, allText(b.next()), "The notes.")
}

func TestASummaryThatIsTooLongIsMadeInSmallerPieces(t *testing.T) {
	b := jarBench(t, 128_000)
	b.chat(1, 12)
	b.model.Add(agenttest.Status(http.StatusBadRequest, "prompt is too long"), agenttest.Reply{Text: "The notes.", Forever: true})
	b.say("/compact")
	if _, log := b.close(); len(only[event.Compacted](log)) != 1 || len(only[event.Spent](log)) < 2 {
		t.Errorf("got %+v after %+v", only[event.CompactionFailed](log), only[event.Spent](log))
	}
}

func TestCompactDuringATurnAppliesBeforeTheNextRequest(t *testing.T) {
	b := jarBench(t, 128_000)
	b.chat(1, 4)
	step := openJar(1, 100)
	step.Hook = func(context.Context) {
		_ = b.session.Submit(core.Typed{Text: "/compact"})
		await(b, func(event.CompactionRequested) bool { return true })
		_ = b.session.Submit(core.Prompt{Text: "Use a spoon.", Steer: true})
	}
	b.model.Add(step, agenttest.Say("The notes."), agenttest.Say("Done."))
	b.completes("Open it.")
	b.close()
	holds(t, b.lastSent(), beans(1, 100), "Use a spoon.")
	holds(t, allText(newest(b.model.Requests())), "The notes.", "!answer 1.")
}

func TestAResumedSessionKeepsItsRequestsAndItsWindow(t *testing.T) {
	counter := &beanCounter{steps: 150, size: 500, refuse: refuseOver(12_000, "maximum context length is 12000 tokens, not N")}
	b := jarBench(t, 200_000, counter.script(t))
	b.completes(firstInstruction)
	b.close()
	sent := b.model.Requests()

	counter.steps = 300
	b.completes("More.")
	b.close()
	if first := b.model.Requests()[len(sent)]; !first.Extends(newest(sent)) || counter.refusals != 1 || counter.done != 300 {
		t.Errorf("got %+v after\n%.2000s", counter, allText(first))
	}
}

func TestRewindFollowsCompactions(t *testing.T) {
	b := jarBench(t, 128_000)
	rewind := func(turn int) agenttest.Request {
		_, err := b.session.Rewind(unstable.Rewind{Turn: turn, Conversation: true})
		b.must(err)
		return b.next()
	}
	b.chat(1, 4)
	plain := b.next() // turn 5
	b.model.Add(agenttest.Say("The notes."))
	b.say("/compact")
	compacted := b.next() // turn 6
	b.chat(7, 7)
	if got := rewind(6); !reflect.DeepEqual(got.Messages, compacted.Messages) {
		t.Errorf("after the compaction, got\n%s", allText(got))
	}
	if got := rewind(5); !reflect.DeepEqual(got.Messages, plain.Messages) {
		t.Errorf("before the compaction, got\n%s", allText(got))
	}
	b.model.Add(agenttest.Say("Other notes."))
	b.say("/compact")
	holds(t, allText(b.next()), "Other notes.", "!The notes.", "!message 7.")
}

func TestHistoryOverTheWindowIsSummarisedInPieces(t *testing.T) {
	counter := &beanCounter{steps: 300, size: 400}
	b := jarBench(t, 200_000, counter.script(t))
	b.completes(firstInstruction)
	b.close()

	b.model.About.Window, b.model.About.MaxOutput, counter.largest = 12_000, 3_000, 0
	b.completes("And now?")
	var read strings.Builder
	for _, r := range b.model.Requests()[301:] {
		read.WriteString(allText(r))
	}
	for n := 1; n <= 300; n++ {
		holds(t, read.String(), beans(n, 400))
	}
	if counter.summaries < 4 || counter.largest > 9_000 {
		t.Errorf("got %+v", counter)
	}
}

func TestABatchLargerThanTheWindowIsCutToFit(t *testing.T) {
	b := jarBench(t, 24_000, agenttest.Join(openJar(1, 23_000), openJar(2, 23_000), openJar(3, 23_000), openJar(4, 23_000), openJar(5, 50)), agenttest.Say("Done."))
	b.completes(firstInstruction)
	b.close()
	if holds(t, b.lastSent(), "jar 1\n", "jar 4\n", "spool_path", beans(5, 50)); len(b.lastSent()) > 30_000 {
		t.Errorf("the results take %d bytes", len(b.lastSent()))
	}
}

func TestAMessageThatCannotFitStopsOnlyItsOwnTurn(t *testing.T) {
	counter := &beanCounter{refuse: refuseOver(24_000, "prompt is too long")}
	b := jarBench(t, 24_000, counter.script(t))
	end := b.say(firstInstruction + "\n" + beans(1, 200_000))
	if holds(t, end.Reason, "too long", "send less"); end.Outcome != event.Blocked || counter.summaries > 0 {
		t.Errorf("got %+v after %+v", end, counter)
	}
	b.completes("Read it in parts.")
	holds(t, b.lastSent(), "spool_path", "Read it in parts.")
}

func TestAFailedRequestGetsOneCompactionAndOneRetry(t *testing.T) {
	tooLong, down := agenttest.Status(http.StatusBadRequest, "prompt is too long"), agenttest.Status(http.StatusBadGateway, "down")
	notes, done := agenttest.Say("The notes."), agenttest.Say("Done.")
	for name, c := range map[string]struct {
		setting string
		replies []agenttest.Reply
		want    event.Outcome
	}{
		"too long":                {"", []agenttest.Reply{openJar(1, 99), tooLong, notes, done}, event.Completed},
		"too long twice":          {"", []agenttest.Reply{tooLong, notes, tooLong}, event.Blocked},
		"and again after a reply": {"", []agenttest.Reply{tooLong, notes, openJar(1, 99), tooLong, notes, done}, event.Completed},
		"with automatic off":      {"agent.harness.auto_compaction_enabled=false", []agenttest.Reply{tooLong, notes, done}, event.Completed},
		"once tools are off":      {"agent.harness.max_tool_calls_per_turn=1", []agenttest.Reply{openJar(1, 99), openJar(2, 99), tooLong, notes, done}, event.Completed},
		"down after results":      {"", []agenttest.Reply{openJar(1, 99), down}, event.Failed},
		"down with no results":    {"", []agenttest.Reply{down}, event.Failed},
		"another error":           {"", []agenttest.Reply{openJar(1, 99), agenttest.Status(http.StatusBadRequest, "no")}, event.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			b := jarBench(t, 128_000).set(strings.Fields(c.setting)...)
			b.chat(1, 3)
			b.model.Add(c.replies...)
			end := b.say("Open it.")
			b.close()
			last := newest(b.model.Requests())
			if holds(t, allText(last), "Open it."); end.Outcome != c.want || last.NoTools != strings.Contains(b.lastSent(), "Tools are off for this reply") {
				t.Errorf("got %+v", end)
			}
		})
	}
}

func TestCompactionThatKeepsFailingStopsTheTurn(t *testing.T) {
	step := 0
	b := jarBench(t, 128_000, agenttest.Reply{Forever: true, Compute: func(r agenttest.Request) agenttest.Reply {
		if step++; len(r.Tools) == 0 {
			return agenttest.Reply{}
		}
		return openJar(step, 400)
	}}).set("agent.harness.auto_compaction_threshold_tokens=6000")
	end := b.say(firstInstruction)
	if holds(t, end.Reason, "limit of 6000 tokens", "wrote no summary"); end.Outcome != event.Blocked {
		t.Errorf("got %+v", end)
	}
}

func TestRandomSessionsStayValidAndKeepTheRequest(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		size := func() int { return random.IntN(40 << random.IntN(11)) }
		asked, step := "", 0
		b := jarBench(t, 12_000, agenttest.Reply{Forever: true, Compute: func(r agenttest.Request) agenttest.Reply {
			if step++; len(r.Tools) > 0 && !strings.Contains(allText(r), asked) {
				t.Errorf("seed %d: request %d lacks the user's message", seed, step)
			}
			switch move := random.IntN(20); {
			case move == 0:
				return agenttest.Status(http.StatusBadRequest, "prompt is too long")
			case move == 1:
				return agenttest.Status(http.StatusBadGateway, "down")
			case move < 5 || len(r.Tools) == 0:
				return agenttest.Say(beans(step, size()))
			}
			return agenttest.Join(agenttest.Say(beans(0, size()/8)), openJar(step, size()), openJar(-step, size()))
		}})
		for turn := 1; turn <= 12; turn++ {
			asked = beans(turn, size()/2)
			b.say(asked)
			switch random.IntN(6) {
			case 0:
				b.say("/compact")
			case 1:
				b.close()
			case 2:
				_, err := b.session.Rewind(unstable.Rewind{Turn: turn, Conversation: true})
				b.must(err)
			}
		}
		b.must(b.model.Err())
	}
}

func TestASummaryThatWouldTakeSeveralRequestsReadsLessOfEachResult(t *testing.T) {
	counter := &beanCounter{steps: 8, size: 20_000}
	b := jarBench(t, 200_000, counter.script(t))
	b.completes(firstInstruction)
	b.model.About.Window, b.model.About.MaxOutput = 24_000, 6_000
	if b.say("/compact the jars"); counter.summaries != 1 {
		t.Errorf("got %+v", counter)
	}
}
