package outputschema

import (
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

var schemas = []struct{ text, problem string }{
	{`{}`, ""},
	{`{"$schema": "http://json-schema.org/draft-07/schema#", "type": ["string", "null"]}`, ""},
	{`{"properties": {"type": {"const": {"type": "tree"}}, "next": {"$ref": "#"}}}`, ""},
	{`{"$ref": "#/$defs/n", "$defs": {"n": {"anyOf": [{"type": "null"}, {"items": {"$ref": "#/$defs/n"}}]}}}`, ""},
	{`{"$id": "urn:node", "items": {"$ref": "urn:node"}}`, ""},
	{``, "not JSON"},
	{"{\n\"type\": \"object\",}", "not JSON at line 2"},
	{`{"items": {"minimum": "1"}}`, `"minimum" cannot be a JSON string`},
	{`[]`, "not a JSON object"},
	{`null`, "not a JSON object"},
	{`{"required": "name"}`, "required"},
	{`{"pattern": "("}`, "pattern"},
	{`{"properties": {"default": {"type": "strng"}}}`, `#/properties/default/type is "strng"`},
	{`{"$schema": "http://json-schema.org/draft-04/schema#"}`, "draft-07 or 2020-12"},
	{`{"$ref": "#/$defs/gone"}`, "gone"},
	{`{"$ref": "https://example.invalid/s.json"}`, "not fetched"},
	{`{"$ref": "#"}`, "circle"},
	{`{"$id": "s://a.invalid", "if": {"$ref": "//"}}`, "spelt"},
	{`{"$id": "s://a.invalid/a", "items": {"$id": "s://a.invalid/b", "$ref": "#"}}`, "circle"},
	{`{"$defs": {"a b": {"allOf": [{"$ref": "#/$defs/c"}]}, "c": {"not": {"$ref": "#/$defs/a%20b"}}}}`, "circle"},
	{`{"$anchor": "top", "anyOf": [{"$ref": "#top"}]}`, "circle"},
	{`{"$id": "https://example.invalid/s", "if": {"$ref": "https://example.invalid/s#"}}`, "circle"},
}

func TestOnlyAUsableSchemaIsTaken(t *testing.T) {
	for _, c := range schemas {
		_, err := Parse([]byte(c.text))
		if (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s: error %v, want %q", c.text, err, c.problem)
		}
	}
}

func FuzzAnUnfencedAnswerFits(f *testing.F) {
	for _, c := range schemas {
		f.Add(c.text, "```json\n[null]\n```")
	}
	f.Fuzz(func(t *testing.T, schema, text string) {
		if s, err := Parse([]byte(schema)); err == nil {
			if inside, ok := s.unfence(text); ok && s.check(inside) != nil {
				t.Errorf("%q does not fit", inside)
			}
		}
	})
}

func numbers(t *testing.T) *Schema {
	t.Helper()
	s, err := Parse([]byte(`{"type": "array", "items": {"type": "number"}}`))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOnlyAFenceAroundAWholeAnswerIsStripped(t *testing.T) {
	for text, stripped := range map[string]bool{
		"```json\n[1]\n```": true, "\n````JSON\r\n[1]\r\n````\n": true, "```[1]```": true,
		"[1]": false, "```json\n{}\n```": false, "```": false, "```json\n[1]\n```\nBut it is a guess.": false,
	} {
		if got, ok := numbers(t).unfence(text); ok != stripped || ok && got != "[1]" {
			t.Errorf("%q gave %q, %v", text, got, ok)
		}
	}
}

func TestAMisfitIsJudgedAfterTheOtherRules(t *testing.T) {
	misfit := policy.TextReply{Reply: event.Reply{Parts: []event.Part{{Kind: event.PartText, Text: "Done."}}}}
	for others, want := range map[policy.Action]policy.Action{
		policy.Pass: policy.Continue, policy.WrapUp: policy.Halt,
		policy.Continue: policy.Continue, policy.Run: policy.Run, policy.Halt: policy.Halt,
	} {
		v := NewRule(numbers(t)).Check(t.Context(), misfit, policy.Verdict{Action: others})
		if v.Action != want || (len(v.Records) > 0) != (others == policy.Pass) {
			t.Errorf("after action %d: %+v", others, v)
		}
	}
}

func TestTheSchemaIsToldAgainWhenItMayHaveBeenLost(t *testing.T) {
	for i, record := range []event.Record{event.TurnStarted{Auto: true}, event.TurnStarted{}, event.Compacted{}, event.ContextReset{}} {
		rule := NewRule(numbers(t))
		rule.Observe(rule.Decide(policy.BeforeRequest{}).Records[0])
		rule.Observe(record)
		if got := rule.Decide(policy.BeforeRequest{}).Records; len(got) != min(i, 1) {
			t.Errorf("after %#v: %v", record, got)
		}
	}
}
