package wire_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/llm"
)

var tools = []event.ToolSpec{
	{Name: "f", Description: "Does it.", Schema: json.RawMessage(`{"type":"object"}`)},
	{Name: "apply_patch", Description: "Edits.", Schema: json.RawMessage(`{"type":"object"}`), Grammar: "start: /.+/"},
}

func offer(messages ...*llm.Message) llm.Request {
	return llm.Request{System: "Be brief.", Tools: tools, Messages: messages, CacheKey: "session"}
}

func TestThinkingBlocksReplayInOrderAndUnsignedOnesDoNot(t *testing.T) {
	reply := newFake(inMessages, named("claude-a")).reply(t,
		block("0", `"type":"thinking","thinking":"","signature":"S<1>"`),
		block("1", `"type":"redacted_thinking","data":"D"`),
		block("2", `"type":"thinking","thinking":"unsigned","signature":""`),
		block("3", `"type":"text","text":"\n"`),
		block("4", `"type":"tool_use","id":"t1","name":"f","input":{"z":1,"a":12345678901234567890}`),
		stopped("tool_use"))
	want := `"content":[{"type":"thinking","thinking":"","signature":"S<1>"},{"type":"redacted_thinking","data":"D"},` +
		`{"type":"tool_use","id":"t1","name":"f","input":{"z":1,"a":12345678901234567890}}]`
	expect(t, newFake(inMessages, named("claude-a")).replay(t, resumed(t, reply)), want)
	expect(t, newFake(inMessages, named("claude-b")).replay(t, reply), want)
	expect(t, newFake(inMessages, named("minimax")).replay(t, reply), "!thinking", `"id":"t1"`)
	expect(t, newFake(inResponses, named("claude-a")).replay(t, reply), "!signature")
	reply.Source.Provider = "other"
	expect(t, newFake(inMessages, named("claude-a")).replay(t, reply), "!thinking")
}

func TestBudgetedThinkingWaitsForATurnThatBeganWithIt(t *testing.T) {
	f := newFake(inMessages, func(c *wire.Config) { c.Reasoning = wire.Reasons })
	const on = `"thinking":{"type":"enabled","budget_tokens":4000}`
	own := f.reply(t, block("0", `"type":"thinking","signature":"S"`), block("1", `"type":"tool_use","id":"a","name":"f","input":{}`), stopped("tool_use"))
	expect(t, f.replay(t, own), on)
	expect(t, f.replay(t, foreign("a")), "!"+on)
	expect(t, f.replay(t, event.Reply{Parts: []event.Part{text("Done.")}}), on)
}

func TestBlankTextIsNeverSent(t *testing.T) {
	reply := foreign("a")
	reply.Parts = append(reply.Parts, event.Part{Kind: event.PartText, Text: " ", Wire: json.RawMessage(`"signed"`)})
	for format := range formats {
		expect(t, newFake(format).replay(t, reply), `!"text":`+`" "`, `!"text":""`, `!"content":" "`, `!"content":""`, `!"system"`)
	}
}

func TestAtMostFourCacheMarkersMoveWithTheHistory(t *testing.T) {
	f := newFake(inMessages)
	const marker = `,"cache_control":{"type":"ephemeral"}`
	history := after(foreign("a"))
	f.request(t, offer(history...))
	history = append(history, after(foreign("b"), text("note"))[1:]...)
	sent := f.request(t, offer(history...))
	expect(t, sent, `{"type":"object"}`+marker+"}]", `"Be brief."`+marker, `"a","content":"result"`+marker, `"note"`+marker)
	if n := strings.Count(sent, marker); n != 4 {
		t.Errorf("got %d markers in %s", n, sent)
	}
}

func TestResponsesReplaysOnlyEncryptedReasoningThatIsFollowed(t *testing.T) {
	const (
		whole   = `"id":"rs_1","type":"reasoning","summary":[],"encrypted_content":"E"`
		bare    = `"id":"rs_1","type":"reasoning","summary":[{"text":"hm"}]`
		message = `"id":"msg_1","type":"message","phase":"commentary","content":[{"text":"Looking."}]`
		blank   = `"id":"msg_2","type":"message","content":[{"text":""}]`
		call    = `"id":"fc_1","type":"function_call","call_id":"c1","name":"f","arguments":"{}"`
	)
	for name, test := range map[string]struct{ items, want []string }{
		"whole":         {[]string{whole, message, call}, []string{"{" + whole + "}", `"id":"msg_1","phase":"commentary"`, `"id":"fc_1","call_id":"c1"`}},
		"bare":          {[]string{bare, message, call}, []string{"!rs_1", "!msg_1", "!fc_1", `"phase":"commentary"`}},
		"last":          {[]string{message, whole}, []string{"!rs_1", "Looking."}},
		"follower lost": {[]string{whole, blank, call}, []string{"!rs_1", "!msg_2", "!fc_1", `"call_id":"c1"`}},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, members := range test.items {
				events = append(events, item(members))
			}
			f := newFake(inResponses)
			sent := f.replay(t, f.reply(t, append(events, completed)...))
			expect(t, sent, append(test.want, `"store":false`, `"include":["reasoning.encrypted_content"]`)...)
		})
	}
}

func TestAFreeformCallGoesBackAsTheModelTakesIt(t *testing.T) {
	f := newFake(inResponses, with(wire.Quirks{Freeform: true}))
	reply := f.reply(t, item(`"type":"custom_tool_call","call_id":"c1","name":"apply_patch","input":"+\"a\"\n"`), completed)
	if want := (event.Call{ID: "c1", Name: "apply_patch", Args: `{"input":"+\"a\"\n"}`, Freeform: true}); reply.Calls()[0] != want {
		t.Fatalf("got %+v", reply.Calls())
	}
	expect(t, f.request(t, offer(after(reply)...)),
		`{"type":"custom","name":"apply_patch","description":"Edits.","format":{"type":"grammar","syntax":"lark","definition":"start: /.+/"}}`,
		`"strict":false`, `"input":"+\"a\"\n"`, `"custom_tool_call_output"`)
	expect(t, newFake(inResponses).request(t, offer(after(reply)...)), "!custom", `"function_call_output"`, `"arguments":"{\"input\"`)
}

func TestGeminiSignaturesStayInPlaceAndEveryCallIsAnsweredInOneTurn(t *testing.T) {
	f := newFake(inGemini)
	reply := f.reply(t, candidate(`{"text":"a"},{"text":"b"},{"functionCall":{"name":"f","args":{}},"thoughtSignature":"S"}`, ""),
		candidate(`{"functionCall":{"name":"g","args":{}}}`, "STOP"))
	expect(t, f.replay(t, reply),
		`[{"text":"ab"},{"functionCall":{"name":"f","args":{}},"thoughtSignature":"S"},{"functionCall":{"name":"g","args":{}}}]`,
		`[{"functionResponse":{"name":"f","response":{"output":"result"}}},{"functionResponse":{"name":"g","response":{"output":"result"}}}]`)
	expect(t, newFake(inGemini, named("another")).replay(t, reply), `!"S"`, `"name":"f","args":{}},"thoughtSignature":"skip_thought_signature_validator"`)
}

func TestGeminiSignaturesSurviveChatCompletions(t *testing.T) {
	f := newFake(inChat, with(wire.Quirks{SignedCalls: true}))
	const extra = `"extra_content":{"google":{"thought_signature":"S"}}`
	reply := f.reply(t, delta(`"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"},`+extra+`}]`), finish("stop"))
	expect(t, f.replay(t, reply), extra)
	expect(t, f.replay(t, foreign("a")), "skip_thought_signature_validator")
}

func TestGeminiGetsSchemasInTheFieldThatTakesAllOfJSONSchema(t *testing.T) {
	const schema = `{"type":"object","additionalProperties":false,"properties":{"a":{"type":["string","null"]}}}`
	sent := newFake(inGemini).request(t, llm.Request{Tools: []event.ToolSpec{{Name: "f", Schema: json.RawMessage(schema)}}})
	expect(t, sent, `"parametersJsonSchema":`+schema, `!"parameters"`)
}

func TestChatReasoningGoesBackInTheFieldThatItCameIn(t *testing.T) {
	for came, want := range map[string]string{
		`"reasoning_content":"hm","reasoning":"hm"`: `"content":"ok","reasoning_content":"hm"}`,
		`"reasoning":"hm"`:                          `"content":"ok","reasoning":"hm"}`,
		`"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]}]`: `[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"ok"}]`,
	} {
		f := newFake(inChat)
		reply := f.reply(t, delta(came), delta(`"content":[{"type":"text","text":"ok"}]`), finish("stop"))
		if reply.Reasoning() != "hm" || reply.Text() != "ok" {
			t.Errorf("got %+v", reply)
		}
		expect(t, f.replay(t, resumed(t, reply)), want)
	}
	expect(t, newFake(inChat, with(wire.Quirks{NeedsReasoning: true})).replay(t, foreign("a")), `"reasoning_content":" "`)
	expect(t, newFake(inChat).replay(t, foreign("a")), "!reasoning")
}

func TestStrictChatTemplatesGetAlternatingRoles(t *testing.T) {
	history := after(foreign("a"), text("one"), text("two"))
	for alternates, want := range map[bool]string{false: "system user assistant tool user", true: "system user assistant tool assistant user"} {
		sent := newFake(inChat, with(wire.Quirks{Alternates: alternates})).request(t, offer(history...))
		if got := strings.Join(captures(`"role":"(\w+)"`, sent), " "); got != want {
			t.Errorf("got roles %s, want %s", got, want)
		}
		expect(t, sent, `"content":"one\n\ntwo"`)
	}
}

func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestForeignCallIDsAreMappedStably(t *testing.T) {
	reply := foreign("functions.read:0", "functions.read_0", strings.Repeat("x", 41), "call_1")
	for format := range formats {
		for valid, quirks := range map[string]wire.Quirks{`^[a-zA-Z0-9_-]{1,40}$`: {}, `^[a-zA-Z0-9]{9}$`: {ShortIDs: true}} {
			sent := newFake(format, with(quirks)).replay(t, reply)
			uses := map[string]int{}
			for _, id := range captures(`id":"([^"]+)"`, sent) {
				uses[id]++
			}
			for id, n := range uses {
				if len(uses) != 4 || n != 2 || !regexp.MustCompile(valid).MatchString(id) {
					t.Errorf("%s: bad ID %s in %s", format, id, sent)
				}
			}
			expect(t, newFake(format, with(quirks)).replay(t, reply), sent)
		}
	}
	f := newFake(inChat)
	reply.Source = f.Info().Source
	expect(t, f.replay(t, reply), `"id":"functions.read:0"`, `"tool_call_id":"functions.read:0"`)
}

func TestToolsAreLeftOutWhereTheyCannotBeForbiddenOrUsed(t *testing.T) {
	req := offer(user("hi"))
	expect(t, newFake(inChat, func(c *wire.Config) { c.Tools = false }).request(t, req), "!tool")
	req.NoTools = true
	expect(t, newFake(inChat).request(t, req), `"tools"`, `"tool_choice":"none"`)
	expect(t, newFake(inChat, with(wire.Quirks{IgnoresToolChoice: true})).request(t, req), "!tool")
}

func TestAChangedHistoryIsEncodedAfresh(t *testing.T) {
	history := after(foreign("a"))
	for format := range formats {
		f := newFake(format)
		for _, messages := range [][]*llm.Message{history, history[:1], history, {user("other"), history[1], history[2]}, after(foreign("a"), text("more"))} {
			if got, want := f.request(t, offer(messages...)), newFake(format).request(t, offer(messages...)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		}
	}
}

// megabyte returns a history of that size.
func megabyte() []*llm.Message {
	history := []*llm.Message{user("hi")}
	for i := range 200 {
		step := after(foreign(fmt.Sprint("call_", i)))[1:]
		step[1].Results[0].Text = strings.Repeat("a line of \"output\"\n", 250)
		history = append(history, step...)
	}
	return history
}

func TestARequestDoesNotCopyItsHistory(t *testing.T) {
	req := offer(megabyte()...)
	for format := range formats {
		f := newFake(format)
		size := len(f.request(t, req))
		var before, now runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _ = f.stream(req)
		runtime.ReadMemStats(&now)
		if used := now.TotalAlloc - before.TotalAlloc; size < 1e6 || f.sent.Len() != size || used > uint64(size)/10 {
			t.Errorf("%s allocated %d bytes to send %d", format, used, size)
		}
	}
}

func BenchmarkRequest(b *testing.B) {
	history := megabyte()
	for format := range formats {
		b.Run(string(format), func(b *testing.B) {
			f := newFake(format)
			b.ReportAllocs()
			for b.Loop() {
				newest := *history[len(history)-1]
				history[len(history)-1] = &newest
				_, _ = f.stream(offer(history...))
			}
		})
	}
}

func TestGeminiGetsResultsInAContentOfTheirOwn(t *testing.T) {
	history := after(foreign("a"), text("notice"))
	history[2].Results[0].Images = []event.Image{{MediaType: "image/png", Data: []byte("p")}}
	for inside, want := range map[bool]string{
		true:  `"parts":[{"inlineData":{"mimeType":"image/png","data":"cA=="}}]}}]},{"role":"user","parts":[{"text":"notice"}]}`,
		false: `"response":{"output":"result"}}}]},{"role":"user","parts":[{"text":"Image from f`,
	} {
		expect(t, newFake(inGemini, with(wire.Quirks{ResultImages: inside})).request(t, offer(history...)), want)
	}
}

func TestANameThatAModelMadeUpGoesBackInAFormThatIsAllowed(t *testing.T) {
	reply := foreign("a")
	reply.Parts[0].Call.Name = "no such<tool>" + strings.Repeat("x", 99)
	for format := range formats {
		expect(t, newFake(format).replay(t, reply), `"no_such_tool_`+strings.Repeat("x", 51)+`"`, "!<tool>")
	}
}

func TestDeferredToolsAreLeftToTheProvidersSearch(t *testing.T) {
	req := llm.Request{Messages: []*llm.Message{user("hi")}, Tools: []event.ToolSpec{
		{Name: "near", Schema: []byte("{}")}, {Name: "far", Schema: []byte("{}"), Deferred: true},
	}}
	searching := func(c *wire.Config) { c.SearchesTools = true }
	expect(t, newFake(inResponses, searching).request(t, req), `"name":"far","defer_loading":true`, `{"type":"tool_search"}`)
	expect(t, newFake(inMessages).request(t, req), "!defer", "!tool_search")
	f := newFake(inMessages, searching)
	expect(t, f.request(t, req), `"name":"near","input_schema":{},"cache_control"`, `"defer_loading":true},{"type":"tool_search_tool_bm25_20251119"`)

	reply := f.reply(t, block("0", `"type":"server_tool_use","id":"srvtoolu_1","name":"tool_search_tool_bm25","input":{}`),
		`{"type":"content_block_delta","index":0,"delta":{"partial_json":"{\"query\":\"far\"}"}}`,
		block("1", `"type":"tool_search_tool_result","tool_use_id":"srvtoolu_1","content":{"tool_references":[{"tool_name":"far"}]}`),
		block("2", `"type":"server_tool_use","id":"srvtoolu_unanswered"`),
		block("3", `"type":"tool_use","id":"a","name":"far","input":{}`), stopped("tool_use"))
	expect(t, f.replay(t, reply), `"input":{"query":"far"}},{"type":"tool_search_tool_result","tool_use_id":"srvtoolu_1","content":{"tool_references"`,
		"!unanswered", `"content":[{"type":"tool_result","tool_use_id":"a"`)

	f = newFake(inResponses, searching)
	reply = f.reply(t, item(`"type":"tool_search_output","tools":[]`), item(`"type":"function_call","call_id":"a","name":"far","namespace":"far"`), completed)
	expect(t, f.replay(t, reply), `{"type":"tool_search_output","tools":[]}`, `"namespace":"far"`)
}

func TestAPDFIsSentAsADocumentOrNotAtAll(t *testing.T) {
	pdf := event.Part{Kind: event.PartImage, Image: &event.Image{MediaType: event.MediaPDF, Data: []byte("%PDF")}}
	request := offer(&llm.Message{Role: llm.User, Parts: []event.Part{pdf}})
	takes := func(c *wire.Config) { c.Images, c.PDFs = true, true }
	expect(t, newFake(inMessages, takes).request(t, request), `{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"JVBERg=="}`)
	expect(t, newFake(inResponses, takes).request(t, request), `{"type":"input_file","file_data":"data:application/pdf;base64,JVBERg==","filename":"document.pdf"}`)
	expect(t, newFake(inMessages, func(c *wire.Config) { c.Images = true }).request(t, request), "!JVBERg")
}
