package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

const configs = "charm.land/catwalk@v1.2.3/internal/providers/configs/"

var pi = fstest.MapFS{
	"package.json": {Data: []byte(`{"name":"pi","version":"4"}`)},
	"dist/providers/data/groq.json": {Data: []byte(`{"api":{
		"a":{"id":"both","type":"chat","contextWindow":70,"cost":{"input":1,"output":2,"tiers":[{"inputTokensAbove":50,"input":3,"output":4}]}},
		"b":{"id":"new","type":"chat","contextWindow":80,"reasoning":true,"input":["image"],"thinkingLevelMap":{"off":"none","medium":null}},
		"c":{"id":"left-out","type":"image"}}}`)},
}

func TestWritesRowsForBuiltInProvidersOnly(t *testing.T) {
	var out strings.Builder
	err := generate(&out, fstest.MapFS{
		configs + "groq.json":  {Data: []byte(`{"models":[{"id":"both","context_window":9,"default_max_tokens":5,"cost_per_1m_in":9}]}`)},
		configs + "other.json": {Data: []byte(`{"models":[{"id":"left-out"}]}`)},
		configs + "anthropic.json": {Data: []byte(`{"models":[{"id":"a","context_window":200,"default_max_tokens":50,
			"can_reason":true,"reasoning_levels":["low","high"],"default_reasoning_effort":"high","supports_attachments":true,
			"cost_per_1m_in":3,"cost_per_1m_out":15,"cost_per_1m_in_cached":3.75,"cost_per_1m_out_cached":0.3}]}`)},
		configs + "deepseek.json": {Data: []byte(`{"models":[{"id":"d","context_window":9,"default_reasoning_effort":"low",
			"cost_per_1m_in":0.39999999999999997,"cost_per_1m_out":2.5,"cost_per_1m_in_cached":0.03,"cost_per_1m_out_cached":2.5}]}`)},
	}, pi)
	want := "four prices\n" +
		"anthropic\ta\t200\t50\ttrue\ttrue\tlow,high\thigh\t3\t15\t0.3\t3.75\n" +
		"deepseek\td\t9\t0\tfalse\tfalse\t\t\t0.4\t2.5\t0.03\t0\n" +
		"groq\tboth\t70\t5\tfalse\tfalse\t\t\t1\t2\t0\t0\t50\t3\t4\t0\t0\n" +
		"groq\tnew\t80\t0\ttrue\ttrue\tnone,low,high\t\t0\t0\t0\t0\n"
	if err != nil || !strings.Contains(out.String(), want) || strings.Contains(out.String(), "left-out") || !strings.Contains(out.String(), "catwalk@v1.2.3") {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestWritesNothingFromABadArchive(t *testing.T) {
	for _, name := range []string{"elsewhere.json", configs + "openai.json"} {
		var out strings.Builder
		if err := generate(&out, fstest.MapFS{name: {Data: []byte("{")}}, pi); err == nil || out.Len() > 0 {
			t.Errorf("%s: got %v and %q", name, err, &out)
		}
	}
}
