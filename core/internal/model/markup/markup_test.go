package markup_test

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/markup"
	"github.com/vtcode-go/vtcode/core/llm"
)

// A source streams each of its parts as one delta.
type source struct {
	format event.Format
	parts  []event.Part
}

func (s source) Info() llm.Info { return llm.Info{Source: event.Source{Format: s.format}} }

func (s source) Stream(_ context.Context, _ llm.Request, emit func(event.Delta)) (event.Reply, error) {
	for _, p := range s.parts {
		emit(event.Delta{Reasoning: p.Kind == event.PartReasoning, Text: p.Text})
	}
	return event.Reply{Parts: s.parts}, nil
}

func texts(pieces ...string) (s source) {
	for _, piece := range pieces {
		s.parts = append(s.parts, event.Part{Kind: event.PartText, Text: piece})
	}
	return s
}

func stream(s source) (reply event.Reply, deltas []string) {
	schema := json.RawMessage(`{"properties":{"cmd":{"type":"string"},"n":{"type":"integer"}}}`)
	reply, _ = markup.Wrap(s).Stream(context.Background(), llm.Request{Tools: []event.ToolSpec{{Name: "run", Schema: schema}}},
		func(d event.Delta) {
			if !d.Reasoning {
				deltas = append(deltas, d.Text)
			}
		})
	return reply, deltas
}

// outcome returns the clean text with the calls after it, and checks that the
// deltas agree with the reply.
func outcome(t *testing.T, pieces ...string) string {
	t.Helper()
	reply, deltas := stream(texts(pieces...))
	text := reply.Text()
	if shown := strings.Join(deltas, ""); shown != text && !strings.Contains(strings.Join(pieces, ""), "</think>") {
		t.Fatalf("%q showed %q but stored %q", pieces, shown, text)
	}
	for _, c := range reply.Calls() {
		if c.Name == "" || !json.Valid([]byte(c.Args)) {
			t.Fatalf("%q gave the call %+v", pieces, c)
		}
		text += "→" + c.Name + c.Args
	}
	if reply.FailedCall {
		text += failed
	}
	return text
}

func split(text string, random *rand.Rand) (pieces []string) {
	for longest := 1 + random.IntN(20); text != ""; {
		n := min(1+random.IntN(longest), len(text))
		pieces, text = append(pieces, text[:n]), text[n:]
	}
	return pieces
}

const (
	dsml    = `<｜DSML｜invoke name="run"><｜DSML｜parameter name="cmd" string="true">1</｜DSML｜parameter></｜DSML｜invoke>`
	wrapped = "<｜DSML｜tool_calls>\n" + dsml + "\n" + dsml + "\n</｜DSML｜tool_calls>"
	minimax = "<minimax:tool_call>\n<invoke name=\"run\">\n<parameter name=\"cmd\">1</parameter><parameter name=\"n\">2</parameter>\n</invoke>\n</minimax:tool_call>"
	same    = "="
	failed  = "→?"

	asJSON = `{"name": "run", "arguments": {"cmd":"1"}}`
	hermes = "<tool_call>\n" + asJSON + "\n</tool_call>"
	qwen   = "<function=run>\n<parameter=cmd>\n1\n</parameter>\n<parameter=n>\n2\n</parameter>\n</function>"
	glm    = "<tool_call>run\n<arg_key>cmd</arg_key>\n<arg_value>1</arg_value></tool_call>"
	invoke = `<invoke name="run"><parameter name="cmd">1</parameter></invoke>`
	kimi   = `<|tool_calls_section_begin|><|tool_call_begin|>run<|tool_call_argument_begin|>{"cmd":"1"}<|tool_call_end|><|tool_calls_section_end|>`
	ran    = `→run{"cmd":"1"}`
)

var cases = []struct{ name, in, want string }{
	{"prose", "a[0] < b[1] || <b>c</b> <|other|> <", same},
	{"plain XML", strings.Replace(invoke, "run", "other", 1), same},
	{"invoke", "<function_calls>\n" + invoke + invoke + "</function_calls>", ran + ran},
	{"Hermes", "Now." + hermes + "\n" + hermes, "Now.\n" + ran + ran},
	{"Hermes with no closing tag", "<tool_call>" + asJSON, ran},
	{"Hermes with a list", "<tool_call>[" + asJSON + ",]</tool_call>", ran},
	{"Hermes with another name", strings.Replace(hermes, "run", "fly", 1), `→fly{"cmd":"1"}`},
	{"Hermes cut off", hermes[:45], hermes[:45] + failed},
	{"Qwen", "<tool_call>\n" + qwen + "\n</tool_call>", `→run{"cmd":"1","n":2}`},
	{"Qwen with no opening tag", qwen + "\n</tool_call>", `→run{"cmd":"1","n":2}`},
	{"Qwen with its tag in a value", strings.Replace(qwen, "1", "a</parameter>b\n", 1), `→run{"cmd":"a</parameter>b\n","n":2}`},
	{"Qwen cut off", qwen[:33], qwen[:33] + failed},
	{"Llama", `<function=run>{"cmd":"1"}</function><|python_tag|>{"name":"run","parameters":{"cmd":"1"}}<|eom_id|>`, ran + ran},
	{"GLM", glm, ran},
	{"Kimi", "a" + kimi, "a" + ran},
	{"DeepSeek V3", "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>run\n```json\n{\"cmd\":\"1\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>", ran},
	{"Mistral", "[TOOL_CALLS][" + asJSON + `][TOOL_CALLS]run[ARGS]{"cmd":"1"}`, ran + ran},
	{"harmony call in its role", `<|channel|>analysis<|message|>hm<|end|><|start|>assistant to=run<|channel|>commentary json<|message|>{"cmd":"1"}<|call|>`, ran},
	{"bare JSON", asJSON + "\n" + `{"type":"function","function":` + asJSON + "}", ran + ran},
	{"bare JSON that is announced", "I'll run it.\n" + asJSON, "I'll run it.\n" + ran},
	{"bare JSON that may be an example", "It sent:\n" + asJSON, "It sent:\n" + asJSON + failed},
	{"JSON that is an answer", `{"name": "Ann", "parameters": {"age": 3}}`, same},
	{"JSON that declares a tool", `{"name": "run", "description": "Runs.", "parameters": {}}`, same},
	{"a call inside a sentence", "It writes " + invoke + " to act.", "It writes " + invoke + " to act." + failed},
	{"a fence and nothing else", "```json\n" + asJSON + "\n```", "```json\n" + asJSON + "\n```" + failed},
	{"an announced fence", "Let me try.\n```\n" + asJSON + "\n```", "Let me try.\n```\n" + asJSON + "\n```" + failed},
	{"a quoted example", "Qwen writes:\n\n```\n" + hermes + "\n```\nor `" + invoke + "`, or\n\n> " + invoke + "\n\n    " + invoke, same},
	{"ReAct", "Action: run\nAction Input: 1", "Action: run\nAction Input: 1" + failed},
	{"thought", "<think>\nhm `\n</think>\n\nYes", "Yes"},
	{"a thought that the template opened", "hm\n" + hermes + " or not\n</think>\n\nYes", "Yes"},
	{"a thought that never ends", "<think>hm", ""},
	{"think tags that are mentioned", "Both <think> and </think> are tags.", same},
	{"a call ends the thought", "<think>So. " + glm + "</think>", ran},
	{"a call that the thought rejects", "<think>" + hermes + "\nNo.</think>Fine", "Fine"},
	{"a call in thought before an answer", "<think>" + hermes + "</think>Done", "Done" + failed},
	{"filler", "a]]<]minimax[>[b]<]mini", "a]b]<]mini"},
	{"filler inside a marker", "a<|e]<]minimax[>[nd|>b", "ab"},
	{"harmony", "<|start|>assistant<|channel|>analysis<|message|>hm `<|end|><|start|>assistant<|channel|>final<|message|>Hi<|return|>", "Hi"},
	{"harmony with no role", "<|channel|>commentary to=x <|constrain|>json<|message|>{}<|call|>ok", "ok→x{}"},
	{"harmony cut off", "a<|channel|>analysis<|message|>secret", "a"},
	{"stray markers", "a<|start|>b<|message|>c<|channel|>d<|end|>e<|call|><|return|>", "abcde"},
	{"DSML", "Running." + dsml, `Running.→run{"cmd":"1"}`},
	{"DSML in a wrapper", wrapped, `→run{"cmd":"1"}→run{"cmd":"1"}`},
	{"DSML with loose bars", strings.ReplaceAll(dsml, "｜", " || "), `→run{"cmd":"1"}`},
	{"DSML with JSON", strings.Replace(dsml, ` string="true">1`, ` string="false">[1, 2]`, 1), `→run{"cmd":[1,2]}`},
	{"a value cannot add arguments", strings.Replace(dsml, ` string="true">1`, `>1,"n":2`, 1), `→run{"cmd":"1,\"n\":2"}`},
	{"a value holds markup", strings.Replace(dsml, ">1<", ">```<|end|></parameter><", 1) + "<|end|>", "→run{\"cmd\":\"```<|end|></parameter>\"}"},
	{"MiniMax follows the schema", minimax + "Done", `Done→run{"cmd":"1","n":2}`},
	{"MiniMax with filler", strings.ReplaceAll(minimax, "<", "]<]minimax[>[<"), `→run{"cmd":"1","n":2}`},
	{"a call that never closes", strings.Replace(minimax, "</invoke>", "", 1), strings.Replace(minimax, "</invoke>", "", 1) + failed},
	{"a mention loses no prose", "Its <minimax:tool_call> tag is odd.", same},
	{"code span", "`<|end|>` and `` ` ]<]minimax[>[ " + dsml + "``", same},
	{"after a code span", "`a`<|end|>b", "`a`b"},
	{"a lone backtick ends with its line", "a`\n" + dsml, "a`\n" + `→run{"cmd":"1"}`},
	{"fence", "As in\n````xml\n```\n\n" + minimax + "\n````\n", same},
	{"fence in a list", "1. ~~~\n   " + dsml + "\n   ~~~", same},
	{"a fence is not closed by another's start", "```\n```go\n<|end|>\n```", same},
	{"after a fence", "```\na\n```<|return|>", "```\na\n```"},
}

func TestNoiseIsRemovedWhereverTheStreamIsCut(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if c.want == same {
				c.want = c.in
			}
			for i := range len(c.in) {
				if got := outcome(t, c.in[:i], c.in[i:]); got != c.want {
					t.Fatalf("cut at %d: got %q, want %q", i, got, c.want)
				}
			}
		})
	}
}

func TestAnySplitOfAnyMixGivesOneResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var mix strings.Builder
		for range 1 + random.IntN(6) {
			piece := cases[random.IntN(len(cases))].in
			if random.IntN(2) == 0 {
				from := random.IntN(len(piece))
				piece = piece[from : from+random.IntN(len(piece)-from+1)]
			}
			mix.WriteString(piece + []string{"", "", "\n", strings.Repeat(" ", 250)}[random.IntN(4)])
		}
		text := mix.String()
		pieces := split(text, random)
		if whole, got := outcome(t, text), outcome(t, pieces...); got != whole {
			t.Fatalf("%q gave %q, but whole it gave %q", pieces, got, whole)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, c := range cases {
		f.Add(c.in, uint64(1))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		whole := outcome(t, text)
		if got := outcome(t, split(text, rand.New(rand.NewPCG(seed, 0)))...); got != whole {
			t.Fatalf("got %q, but whole it gave %q", got, whole)
		}
		if !strings.ContainsAny(text, "<[{") && strings.TrimSuffix(whole, failed) != text {
			t.Fatalf("text with no markup became %q", whole)
		}
	})
}

func TestACutOffBlockNeverBecomesACall(t *testing.T) {
	for _, block := range []string{dsml, wrapped, minimax} {
		for i := strings.Index(block, ">") + 1; i < len(block); i++ {
			if got := outcome(t, block[:i]); got != failed {
				t.Fatalf("%q gave %q", block[:i], got)
			}
		}
	}
}

func TestPlainTextIsNotHeldBack(t *testing.T) {
	pieces := []string{"Use `", "a[i]", "` if x <", "= y", ", or [b](c) <br>", "."}
	want := []string{"Use `", "a[i]", "` if x ", "<= y", ", or [b](c) <br>", "."}
	if _, got := stream(texts(pieces...)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWireDataStaysValid(t *testing.T) {
	wire := json.RawMessage(`"w"`)
	reasoning := event.Part{Kind: event.PartReasoning, Text: "<|end|>", Wire: wire}
	clean, noisy := event.Part{Kind: event.PartText, Text: "a", Wire: wire}, event.Part{Kind: event.PartText, Text: "a<|end|>", Wire: wire}
	for format, want := range map[event.Format]event.Part{event.FormatResponses: clean, event.FormatGemini: {Kind: event.PartText, Text: "a"}} {
		reply, _ := stream(source{format, []event.Part{reasoning, clean, noisy}})
		if !reflect.DeepEqual(reply.Parts, []event.Part{reasoning, clean, want}) {
			t.Errorf("%s: got %+v", format, reply.Parts)
		}
	}
}

func TestACallInAnyOtherShapeIsFlagged(t *testing.T) {
	tools := []event.ToolSpec{{Name: "write_file"}}
	for text, want := range map[string]bool{
		`write_file(path="a", content="b")`:                   true,
		"write_file\n{\"path\": \"a\"}":                       true,
		"<write_file>\n<path>a</path>\n</write_file>":         true,
		`{'name': 'Write', 'arguments': {'path': 'a'}}`:       true,
		`[Tool call: write_file] {"path": "a"}`:               true,
		"<tool_response>\nok\n</tool_response>":               true,
		`Now I'll call write_file(path="a").`:                 true,
		`It calls write_file(path="a").`:                      false,
		"I used write_file (twice): a and b.":                 false,
		"Call it so:\n```py\nwrite_file(path=\"a\")\n```":     false,
		`{"name": "write_file", "size": 3} is in the config.`: false,
	} {
		reply, _ := markup.Wrap(texts(text)).Stream(t.Context(), llm.Request{Tools: tools}, func(event.Delta) {})
		if reply.FailedCall != want || reply.Text() != text {
			t.Errorf("%q gave %+v", text, reply)
		}
	}
}

func TestWithNoToolsOnOfferOrdinaryTextIsNeverACall(t *testing.T) {
	reply, _ := markup.Wrap(texts(hermes)).Stream(t.Context(), llm.Request{}, func(event.Delta) {})
	if reply.Text() != hermes || reply.FailedCall {
		t.Errorf("got %+v", reply)
	}
}

func TestACallThatTheServerAlsoParsedRunsOnce(t *testing.T) {
	s := texts(hermes)
	s.parts = append(s.parts, event.Part{Kind: event.PartCall, Call: event.Call{ID: "a", Name: "run", Args: `{"cmd": "1"}`}})
	if reply, _ := stream(s); len(reply.Calls()) != 1 {
		t.Errorf("got %+v", reply)
	}
}

func BenchmarkPlainText(b *testing.B) {
	const delta, deltas = "and the `next` word ", 1000
	s := texts(slices.Repeat([]string{delta}, deltas)...)
	b.SetBytes(int64(len(delta) * deltas))
	for b.Loop() {
		stream(s)
	}
}
