package main

import (
	"testing"
	"time"
)

func parse(body string) *request { return parseRequest([]byte(body), time.Time{}) }

func TestOnlyAppendingExtendsARequest(t *testing.T) {
	last := parse(`{"system":"s","messages":[{"content":[{"type":"text","text":"a","cache_control":{}}]}]}`)
	for body, want := range map[string]bool{
		`{"system":"s","messages":[{"content":"a"},{"content":"b"}]}`:              true,
		`{"system":"s","messages":[{"content":"a"}]}`:                              false,
		`{"system":"s","messages":[{"content":"A"},{"content":"b"}]}`:              false,
		`{"system":"S","messages":[{"content":"a"},{"content":"b"}]}`:              false,
		`{"system":"s","tools":[{}],"messages":[{"content":"a"},{"content":"b"}]}`: false,
	} {
		if got := parse(body).extends(last); got != want {
			t.Errorf("%s: extends is %v", body, got)
		}
	}
}

func TestARunningCommandIsPolledUntilItsOutputIsWhole(t *testing.T) {
	c := &command{accepts: func(output string) bool { return output == "session ID 7 a"+"session ID 7 exit code: 0 b" }}
	s := &script{turns: []turn{{c}}, final: say("done"), beforeFinal: func() {}}
	report := func(result string) reply {
		return s.next(parse(`{"tools":[{"name":"bash"},{"name":"write_stdin"}],"messages":[{"content":"` + prompt +
			`"},{"content":[{"tool_use_id":"` + c.callID + `","content":[{"text":"` + result + `"}]}]}]}`))
	}
	report("")
	if got := report("session ID 7 a").calls; len(got) != 1 || got[0].arguments != `{"chars":"","session_id":7}` {
		t.Fatalf("the poll is %v", got)
	}
	if got := report("session ID 7 exit code: 0 b").deltas; len(got) != 1 || got[0] != "done" {
		t.Errorf("the last reply is %q: %v", got, s.err)
	}
}

func TestAQuerySplitOverReadsIsAnsweredOnce(t *testing.T) {
	const output = "\x1b[1m\x1b[6n\x1b]11;?\x07"
	x := newXterm()
	for split := range len(output) {
		got := string(x.answer([]byte(output[:split]), 0)) + string(x.answer([]byte(output), split))
		if got != "\x1b[1;1R\x1b]11;rgb:0000/0000/0000\x07" {
			t.Errorf("split at %d: %q", split, got)
		}
	}
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"tools":[{"function":{"name":"bash"}}],"input":[{"role":"system","call_id":"c","output":"x"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		r := parse(body)
		r.result("c")
		r.tools()
		if r.extends(r) || r.instructionBytes() > len(body) {
			t.Errorf("%q extends itself, or is smaller than its instructions", body)
		}
	})
}

func TestTheCacheEndsAtTheFirstChange(t *testing.T) {
	parse := func(body string) *request { return parseRequest([]byte(body), time.Time{}) }
	last := parse(`{"system":"a","messages":[1,22]}`)
	for body, uncached := range map[string]int{
		`{"system":"a","messages":[1,22,333]}`: 3,
		`{"system":"a","messages":[7,22,333]}`: 6,
		`{"system":"b","messages":[1,22,333]}`: 36,
	} {
		if got := len(body) - parse(body).cachedBytes(last); got != uncached {
			t.Errorf("%s: %d bytes are not cached, want %d", body, got, uncached)
		}
	}
}
