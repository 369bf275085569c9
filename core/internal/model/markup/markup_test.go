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
		func(d event.Delta) { deltas = append(deltas, d.Text) })
	return reply, deltas
}

// outcome returns the clean text with the calls after it, and checks that the
// deltas agree with the reply.
func outcome(t *testing.T, pieces ...string) string {
	t.Helper()
	reply, deltas := stream(texts(pieces...))
	text := reply.Text()
	if shown := strings.Join(deltas, ""); shown != text {
		t.Fatalf("%q showed %q but stored %q", pieces, shown, text)
	}
	for _, c := range reply.Calls() {
		if c.Name == "" || !json.Valid([]byte(c.Args)) {
			t.Fatalf("%q gave the call %+v", pieces, c)
		}
		text += "→" + c.Name + c.Args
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
)

var cases = []struct{ name, in, want string }{
	{"prose", "a[0] < b[1] || <b>c</b> <|other|> <", same},
	{"plain XML", `<invoke name="run"><parameter name="cmd">1</parameter></invoke>`, same},
	{"filler", "a]]<]minimax[>[b]<]mini", "a]b]<]mini"},
	{"filler inside a marker", "a<|e]<]minimax[>[nd|>b", "ab"},
	{"harmony", "<|start|>assistant<|channel|>analysis<|message|>hm `<|end|><|start|>assistant<|channel|>final<|message|>Hi<|return|>", "Hi"},
	{"harmony with no role", "<|channel|>commentary to=x <|constrain|>json<|message|>{}<|call|>ok", "ok"},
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
	{"a call that never closes", strings.Replace(minimax, "</invoke>", "", 1), ""},
	{"a mention loses no prose", "Its <minimax:tool_call> tag is odd.", "Its tag is odd."},
	{"code span", "`<|end|>` and `` ` ]<]minimax[>[ " + dsml + "``", same},
	{"after a code span", "`a`<|end|>b", "`a`b"},
	{"a lone backtick ends with its line", "a`\n" + dsml, "a`\n" + `→run{"cmd":"1"}`},
	{"fence", "````xml\n```\n\n" + minimax + "\n````\n", same},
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
		if !strings.Contains(text, "<") && whole != text {
			t.Fatalf("text with no markup became %q", whole)
		}
	})
}

func TestACutOffBlockNeverBecomesACall(t *testing.T) {
	for _, block := range []string{dsml, wrapped, minimax} {
		for i := strings.Index(block, ">") + 1; i < len(block); i++ {
			if got := outcome(t, block[:i]); got != "" {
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

func BenchmarkPlainText(b *testing.B) {
	const delta, deltas = "and the `next` word ", 1000
	s := texts(slices.Repeat([]string{delta}, deltas)...)
	b.SetBytes(int64(len(delta) * deltas))
	for b.Loop() {
		stream(s)
	}
}
