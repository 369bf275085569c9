package wire_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// A sample is a reply in pieces: its start, an event of text, and its end.
type sample struct{ start, more, end, ping string }

var samples = map[event.Format]sample{
	inChat: {sse(delta(`"role":"assistant"`)), sse(delta(`"content":"word"`)), sse(finish("stop"), "[DONE]"), sse(`{"choices":[]}`)},
	inResponses: {sse(`{"type":"response.created"}`), sse(`{"type":"response.output_text.delta","delta":"word"}`),
		sse(item(`"type":"message","content":[{"text":"word"}]`), completed), sse(`{"type":"keepalive"}`)},
	inMessages: {sse(block("0", `"type":"text"`)), sse(`{"type":"content_block_delta","index":0,"delta":{"text":"word"}}`),
		sse(stopped("end_turn"), `{"type":"message_stop"}`), sse(`{"type":"ping"}`)},
	inGemini: {"", sse(candidate(`{"text":"word"}`, "")), sse(candidate("", "STOP")), sse("{}")},
}

const noise = ": OPENROUTER PROCESSING\n\nevent: ping\ndata: 12:00\n\ndata:\n\n"

func TestCommentsPingsAndLongLinesParse(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	for format, s := range samples {
		stream := "\uFEFF" + noise + s.start + s.ping + strings.ReplaceAll(s.more+noise+s.end, "word", long)
		f := newFake(format).answering(stream)
		f.header.Set("Content-Type", "text/plain")
		if reply, err := f.ask(); err != nil || reply.Text() != long {
			t.Errorf("%s: got %v and %d bytes", format, err, len(reply.Text()))
		}
	}
}

func TestAStreamThatIsCutGarbledOrFailsGivesNoReply(t *testing.T) {
	for format, s := range samples {
		for _, rest := range []string{
			"", s.end[:12], sse(`{"cho`) + s.end,
			sse(`{"error":{"message":"Overloaded"}}`) + s.end,
			"event: error\n" + sse(`{"message":"Overloaded"}`) + s.end,
			"event: error\n" + sse(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
		} {
			reply, err := newFake(format).answering(s.start + s.more + rest).ask()
			if failure(t, err, llm.Transient); len(reply.Parts) > 0 {
				t.Errorf("%s: got %+v after %q", format, reply, rest)
			}
		}
	}
}

func TestFailuresOfEachFormatInsideAStream(t *testing.T) {
	for _, test := range []struct {
		format event.Format
		stream string
		want   llm.Fault
	}{
		{inChat, sse(finish("error"), "[DONE]"), llm.Transient},
		{inChat, sse(`{"choices":[{"error":{"code":400,"message":"no"}}]}`), llm.Permanent},
		{inChat, sse(finish("stop"), `{"error":{"code":502,"message":"no"}}`), llm.Transient},
		{inChat, sse(delta(`"tool_calls":[{"id":"a","function":{"arguments":"{}"}}]`), finish("stop")), llm.Transient},
		{inResponses, sse(`{"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"no"}}}`), llm.TooLong},
		{inResponses, sse(`{"type":"response.failed","response":{"error":{"code":"invalid_prompt","message":"no"}}}`), llm.Permanent},
		{inResponses, sse(`{"type":"error","code":"insufficient_quota","message":"no"}`), llm.Permanent},
		{inResponses, sse(`{"type":"response.output_item.added"}`, completed), llm.Transient},
		{inChat, sse(`{"choices":[{"finish_reason":"stop"}],"x_groq":{"error":"over_capacity"}}`, "[DONE]"), llm.Transient},
		{inChat, "event: error\n" + sse(`{"error":{"message":"no","type":"invalid_request_error","code":"tool_use_failed"}}`), llm.Transient},
		{inResponses, sse(`{"type":"response.failed","response":{"error":{"code":"bio_policy","message":"no"}}}`), llm.Permanent},
		{inResponses, sse(`{"type":"response.failed","response":{"error":{"code":"image_too_large","message":"no"}}}`), llm.Permanent},
		{inResponses, sse(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"an invalid image"}}}`), llm.Transient},
		{inMessages, sse(`{"type":"error","error":{"type":"billing_error","message":"no"}}`), llm.Permanent},
		{inMessages, sse(`{"type":"error","error":{"type":"permission_error","message":"no"}}`), llm.Permanent},
		{inMessages, sse(stopped("server_timeout")), llm.Transient},
		{inMessages, sse(stopped("schema_enforcement_failed")), llm.Transient},
		{inGemini, sse(candidate("", "MISSING_THOUGHT_SIGNATURE")), llm.StaleReasoning},
		{inMessages, sse(`{"type":"content_block_delta","index":3}`, stopped("end_turn")), llm.Transient},
		{inGemini, sse(candidate("", "MALFORMED_FUNCTION_CALL")), llm.Transient},
	} {
		t.Run(string(test.format), func(t *testing.T) {
			_, err := newFake(test.format).answering(test.stream).ask()
			failure(t, err, test.want)
		})
	}
}

func TestStopReasons(t *testing.T) {
	for _, test := range []struct {
		format event.Format
		last   string
		want   event.Stop
	}{
		{inChat, `{"choices":[{"delta":{"tool_calls":[]},"finish_reason":"tool_calls"}]}`, event.StopEnd},
		{inChat, `{"choices":[{"delta":{"refusal":"No."},"finish_reason":"stop"}]}`, event.StopRefusal},
		{inChat, finish("content_filter"), event.StopRefusal},
		{inResponses, `{"type":"response.completed","response":{"usage":{"output_tokens":8000}}}`, event.StopLength},
		{inResponses, `{"type":"response.completed","response":{"output":[{"type":"message","content":[{"refusal":"No."}]}]}}`, event.StopRefusal},
		{inMessages, stopped("model_context_window_exceeded"), event.StopLength},
		{inMessages, stopped("pause_turn"), event.StopLength},
		{inGemini, candidate("", "ESCALATION"), event.StopRefusal},
		{inGemini, `{"promptFeedback":{"blockReason":"SAFETY"}}`, event.StopRefusal},
	} {
		if reply := newFake(test.format).reply(t, test.last); reply.Stop != test.want || reply.Calls() != nil {
			t.Errorf("%s: got %+v", test.last, reply)
		}
	}
}

func TestChatCallFragmentsJoinIntoTheRightCalls(t *testing.T) {
	// A fragment is index|id|name|arguments, and a call id|name|arguments.
	for name, test := range map[string]struct{ fragments, want string }{
		"interleaved":      {`0|a|f|{"x" 1|b|g|{"y" 0|||:1} 1|||:2}`, `a|f|{"x":1} b|g|{"y":2}`},
		"no index":         {`|a|f|{"x" |||:1} |b|f| |||{}`, `a|f|{"x":1} b|f|{}`},
		"one index":        {`0|a|f|{} 0|b|f|{"x": 0|||{}}`, `a|f|{} b|f|{"x":{}}`},
		"no IDs":           {`0||f|{"x":1} 0||f|{"x":1} 0||g|`, `|f|{"x":1} |f|{"x":1} |g|`},
		"all repeated":     {`0|a|f|{"x" 0|a|f|:1} 0|a|f|`, `a|f|{"x":1}`},
		"name repeated":    {`0|a|f|{"x" 0||f|:1}`, `a|f|{"x":1}`},
		"an ID each":       {`0|a|f|{"x" 0|b||:1}`, `a|f|{"x":1}`},
		"one ID for two":   {`0|a|f|{"x":1} 0|a|f|{"x":2} 1|a|f|{}`, `a|f|{"x":1} a|f|{"x":2} a|f|{}`},
		"cumulative":       {`0|a|f|{"x" 0|||{"x":1 0|||{"x":12}`, `a|f|{"x":12}`},
		"nested alike":     {`0|a|f|{"x": 0|||{"x":1 0|||}}`, `a|f|{"x":{"x":1}}`},
		"resent":           {`0|a|f|{"x" 0|||:1} 0|a|f|{"x":1}`, `a|f|{"x":1}`},
		"empty first":      {`0|a|f|{} 0|||{"x":1}`, `a|f|{"x":1}`},
		"two bare objects": {`0|a|f|{"x":1} 0|||{"x":2}`, `a|f|{"x":1} |f|{"x":2}`},
		"stray index":      {`0|a|f|{"x" 1|||:1}`, `a|f|{"x":1}`},
		"name later":       {`0|a|| 0||f|{}`, `a|f|{}`},
		"not JSON":         {`0|a|f|{"x":`, `a|f|{"x":`},
	} {
		var events, got []string
		for fragment := range strings.FieldsSeq(test.fragments) {
			f := strings.Split(fragment, "|")
			if f[0] != "" {
				f[0] = `"index":` + f[0] + ","
			}
			args := strings.ReplaceAll(f[3], `"`, `\"`)
			events = append(events, delta(`"tool_calls":[{`+f[0]+`"id":"`+f[1]+`","function":{"name":"`+f[2]+`","arguments":"`+args+`"}}]`))
		}
		for _, c := range newFake(inChat).reply(t, append(events, finish("stop"))...).Calls() {
			got = append(got, c.ID+"|"+c.Name+"|"+c.Args)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestFragmentsOfSignedReasoningGoBackWhole(t *testing.T) {
	var events []string
	for _, fragment := range []string{`"text":"a"`, `"text":"b"`, `"signature":"s"`, `"text":"c"`, `"data":"d"`, `"data":"d"`} {
		events = append(events, delta(`"reasoning_details":[{"type":"t",`+fragment+`}]`))
	}
	f := newFake(inChat)
	expect(t, f.replay(t, f.reply(t, append(events, delta(`"content":"x"`), finish("stop"))...)),
		`[{"type":"t","text":"ab","signature":"s","index":0},{"type":"t","text":"c","index":0},{"type":"t","data":"d","index":0}]`)
}

func TestEachTokenIsCountedOnce(t *testing.T) {
	want := event.Usage{Input: 100, CachedInput: 60, Output: 30}
	for _, test := range []struct {
		format event.Format
		events []string
		cost   float64
	}{
		{inChat, []string{finish("stop"), `{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":30,"prompt_cache_hit_tokens":60,"cost":0.5}}`}, 0.5},
		{inChat, []string{finish("stop"), `{"x_groq":{"usage":{"prompt_tokens":100,"completion_tokens":30,"cached_tokens":60,"cost":{"total":1}}}}`}, 0},
		{inChat, []string{`{"choices":[{"finish_reason":"stop","usage":{"prompt_tokens":100,"completion_tokens":30,"cached_tokens":60,` +
			`"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":2}}}]}`}, 2.25},
		{inResponses, []string{`{"type":"response.completed","response":{"usage":{"input_tokens":100,"output_tokens":10,"total_tokens":130,` +
			`"input_tokens_details":{"cached_tokens":60},"cost_in_usd_ticks":5000000000}}}`}, 0.5},
		{inMessages, []string{`{"type":"message_start","message":{"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":1}}}`,
			`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":30}}`}, 0},
		{inGemini, []string{candidate("", "STOP"), `{"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":60,"candidatesTokenCount":30}}`}, 0},
	} {
		if reply := newFake(test.format).reply(t, test.events...); reply.Usage != want || reply.Cost != test.cost {
			t.Errorf("%s: got %+v at $%v", test.events, reply.Usage, reply.Cost)
		}
	}
}

func TestResponsesShowsSummariesButNotRawReasoning(t *testing.T) {
	f := newFake(inResponses)
	reply := f.reply(t, `{"type":"response.reasoning_text.delta","delta":"private"}`,
		`{"type":"response.reasoning_summary_text.delta","delta":"a"}`, `{"type":"response.reasoning_summary_part.added","summary_index":1}`,
		`{"type":"response.reasoning_summary_text.delta","delta":"b"}`,
		item(`"type":"reasoning","content":[{"text":"private"}],"summary":[{"text":"a"},{"text":"b"}]`), completed)
	if reply.Reasoning() != "a\n\nb" || f.reasoning.String() != "a\n\nb" || f.shown.Len() > 0 {
		t.Errorf("got %q, after showing %q and %q", reply.Reasoning(), &f.reasoning, &f.shown)
	}
}

// drip makes the server send each piece a minute after the last, then hold the
// response open.
func (f *fake) drip(pieces ...string) *fake {
	f.answer = func(ctx context.Context) io.Reader {
		r, w := io.Pipe()
		context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
		go func() {
			for _, piece := range pieces {
				select {
				case <-time.After(time.Minute):
					_, _ = io.WriteString(w, piece)
				case <-ctx.Done():
					return
				}
			}
		}()
		return r
	}
	return f
}

func repeat(piece string, n int) []string {
	return strings.SplitAfterN(strings.Repeat(piece, n), piece, n)
}

func TestPingsHoldOffTheIdleTimeoutButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for format, s := range samples {
			if _, err := newFake(format).drip(append(append([]string{s.start}, repeat(s.more, 20)...), s.end)...).ask(); err != nil {
				t.Errorf("%s: a slow reply failed: %v", format, err)
			}
			think := func(ping string, minutes int) error {
				_, err := newFake(format).drip(append(append([]string{s.start + s.more}, repeat(ping, minutes)...), s.end)...).ask()
				return err
			}
			if err := errors.Join(think(s.ping, 25), think(": alive\n\n", 25)); err != nil {
				t.Errorf("%s: a long think was cut: %v", format, err)
			}
			expect(t, failure(t, think(noise+s.ping, 40), llm.Transient).Message, "no reply")
		}
	})
}

func TestEmptyDeltasAreProgressButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ask := func(format event.Format, each string, minutes int) error {
			_, err := newFake(format).drip(append(repeat(sse(each), minutes), samples[format].end)...).ask()
			return err
		}
		arguments := `{"type":"response.function_call_arguments.delta","delta":"x"}`
		if err := errors.Join(ask(inChat, delta(""), 20), ask(inResponses, arguments, 60)); err != nil {
			t.Error(err)
		}
		expect(t, failure(t, ask(inChat, delta(""), 60), llm.Transient).Message, "no reply")
	})
}

func TestAStallAtAnyPointEndsInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := samples[inChat]
		for _, test := range []struct {
			status     int
			sent, want string
			after      time.Duration
		}{
			{200, "", "no reply for 5m", 5 * time.Minute},
			{200, s.more + s.more[:10], "no reply for 5m", 5 * time.Minute},
			{200, s.more + sse(finish("stop")) + "data: {", "<nil>", 3 * time.Second},
			{401, `{"error":`, "ACME_KEY", 3 * time.Second},
		} {
			f := newFake(inChat)
			f.status, f.answer = test.status, func(ctx context.Context) io.Reader {
				r, w := io.Pipe()
				context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
				go func() { _, _ = io.WriteString(w, test.sent) }()
				return r
			}
			start := time.Now()
			_, err := f.ask()
			if expect(t, fmt.Sprint(err), test.want); time.Since(start) != test.after {
				t.Errorf("%+v took %v", test, time.Since(start))
			}
		}
	})
}

func TestAServerThatKeepsTheResponseOpenIsWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := samples[inChat]
		f := newFake(inChat).drip(s.more + s.end)
		for _, want := range []time.Duration{100 * time.Millisecond, 0} {
			start := time.Now()
			if _, err := f.ask(); err != nil || time.Since(start)-time.Minute != want {
				t.Errorf("got %v after %v", err, time.Since(start))
			}
		}
	})
}

func TestCancellingReturnsTheContextsError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := newFake(inChat).drip(samples[inChat].more).Stream(ctx, offer(user("hi")), func(event.Delta) { cancel() })
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

// endless repeats its text for ever, at most a TLS record at a time.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p[:min(len(p), 16<<10)], e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestAnEndlessEventOrReplyIsRefused(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	for _, text := range []string{long, strings.Repeat("data: x\n", 1000), sse(delta(`"reasoning":"` + long + `"`))} {
		f := newFake(inChat)
		f.answer = func(context.Context) io.Reader { return &endless{text: text} }
		_, err := f.ask()
		expect(t, failure(t, err, llm.Permanent).Message, "16 MB")
	}
}

// fuzz checks that any stream gives a clean error, or a reply that survives the
// log and can be sent back.
func fuzz(f *testing.F, format event.Format, seeds ...string) {
	s := samples[format]
	f.Add(s.start + s.more + s.end)
	f.Add(sse(`{"error":{"code":429,"message":"a\nb","details":[{"retryDelay":"2s"}]}}`))
	f.Add(sse(seeds...) + s.end)
	f.Fuzz(func(t *testing.T, stream string) {
		m := newFake(format).answering(stream)
		reply, err := m.ask()
		if err != nil {
			if failed, ok := errors.AsType[*llm.Error](err); !ok || strings.ContainsAny(failed.Message, "\n\r\x1b") {
				t.Fatalf("got %#v", err)
			}
			return
		}
		if again := resumed(t, reply); !reflect.DeepEqual(again, reply) || reply.Usage.Input < 0 || reply.Cost < 0 || math.IsInf(reply.Cost, 0) {
			t.Fatalf("got  %+v\nthen %+v", reply, again)
		}
		if reply.Source = m.Info().Source; !reply.Empty() {
			for i := range reply.Parts {
				reply.Parts[i].Call.Args = "{}"
			}
			m.replay(t, reply)
		}
	})
}

func FuzzChat(f *testing.F) {
	fuzz(f, inChat, delta(`"reasoning":"a","reasoning_details":[{"type":"reasoning.text","text":"<a>","signature":"s"}]`),
		delta(`"content":[{"thinking":[{"text":"a"}]}],"tool_calls":[{"id":"a","function":{"name":"f","arguments":{"a":1}},"extra_content":{"a": "<"}}]`))
}

func FuzzResponses(f *testing.F) {
	fuzz(f, inResponses, item(`"type":"reasoning", "encrypted_content":"<e>","summary":[{"text":"a"}]`),
		item(`"type":"custom_tool_call","id":"i","call_id":"c","name":"f","input":"x"`), item(`"type":"web_search_call"`))
}

func FuzzMessages(f *testing.F) {
	fuzz(f, inMessages, block("0", `"type":"thinking","thinking":"a"`), `{"type":"content_block_delta","index":0,"delta":{"signature":"s"}}`,
		block("1", `"type":"tool_use","id":"a","name":"f","input":{}`), block("2", `"type":"redacted_thinking","data":"d"`))
}

func FuzzGemini(f *testing.F) {
	fuzz(f, inGemini, candidate(`{"text":"a","thought":true},{"functionCall":{"name":"f","args":{"a":"b"}},"thoughtSignature":"s"}`, ""))
}

func BenchmarkDelta(b *testing.B) {
	for format, s := range samples {
		b.Run(string(format), func(b *testing.B) {
			const deltas = 1000
			f := newFake(format).answering(s.start + strings.Repeat(s.more, deltas) + s.end)
			for b.Loop() {
				f.shown.Reset()
				_, _ = f.ask()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/deltas, "ns/delta")
		})
	}
}

func TestAReplyWithNoStreamOrNoFinishReasonIsRead(t *testing.T) {
	for _, test := range []struct {
		format event.Format
		body   string
	}{
		{inChat, `{"choices":[{"message":{"content":"hi","tool_calls":[{"function":{"name":"f","arguments":{"a":1}}}]}}]}`},
		{inChat, sse(delta(`"content":"hi","tool_calls":[{"function":{"name":"f","arguments":"{\"a\":1}"}}]`), "[DONE]")},
		{inResponses, `{"output":[{"type":"message","content":[{"text":"hi"}]},{"type":"function_call","name":"f","arguments":"{\"a\":1}"}]}`},
		{inMessages, "\n" + `{"content":[{"type":"text","text":"hi"},{"type":"tool_use","name":"f","input":{"a":1}}],"stop_reason":"tool_use"}`},
		{inMessages, sse(block("0", `"type":"text","text":"hi"`), block("1", `"type":"tool_use","name":"f","input":{"a":1}`), `{"type":"message_stop"}`)},
		{inGemini, "[" + candidate(`{"text":"hi"}`, "") + "," + candidate(`{"functionCall":{"name":"f","args":{"a":1}}}`, "STOP") + "]"},
	} {
		f := newFake(test.format).answering(test.body)
		reply, err := f.ask()
		if err != nil || reply.Text() != "hi" || f.shown.String() != "hi" || len(reply.Calls()) != 1 || reply.Calls()[0].Args != `{"a":1}` {
			t.Errorf("%s: got %+v and %v, and showed %q", test.body, reply, err, &f.shown)
		}
		_, err = f.answering(test.body[:len(test.body)-9]).ask()
		failure(t, err, llm.Transient)
	}
}

func TestARefusalKeepsItsExplanation(t *testing.T) {
	reply := newFake(inMessages).reply(t, `{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"category":"cyber","explanation":"Not\u001b that."}}}`)
	expect(t, reply.StopDetail, "Not that.")
}
