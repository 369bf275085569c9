package hooks

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
)

func TestWhatAHookPrintsIsUnderstood(t *testing.T) {
	for name, tt := range map[string]struct {
		at             int
		code           int
		stdout, stderr string
		want           answer
		fails          bool
	}{
		"silence":              {at: preToolUse},
		"exit 2":               {at: preToolUse, code: 2, stdout: "noise", stderr: "no\n", want: answer{refusal: "no"}},
		"exit 2 without words": {at: stop, code: 2, want: answer{refusal: "no reason given"}},
		"another exit code":    {at: preToolUse, code: 1, stdout: "noise", fails: true},
		"a denial with exit 1": {at: preToolUse, code: 1, stdout: `{"decision":"block","reason":"r"}`, want: answer{refusal: "r"}},
		"exit 2 with a reason": {at: preToolUse, code: 2, stdout: `{"decision":"block","reason":"r"}`, stderr: "x", want: answer{refusal: "r"}},
		"exit 2 with allow":    {at: preToolUse, code: 2, stdout: `{"decision":"allow"}`, stderr: "x", want: answer{refusal: "x"}},
		"a rewritten call":     {at: preToolUse, stdout: `{"hookSpecificOutput":{"updatedInput":{"command":"ls"}}}`, fails: true},
		"block":                {at: stop, stdout: "\ufeff{\"decision\":\"block\",\"reason\":\"r\"}\r\n", want: answer{refusal: "r"}},
		"deny":                 {at: preToolUse, stdout: `{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"r"}}`, want: answer{refusal: "r"}},
		"ask":                  {at: preToolUse, stdout: `{"hookSpecificOutput":{"permissionDecision":"ask","permissionDecisionReason":"r"}}`, want: answer{question: "r"}},
		"allow":                {at: preToolUse, stdout: `{"hookSpecificOutput":{"permissionDecision":"allow"}}`},
		"a misspelt decision":  {at: preToolUse, stdout: `{"decision":"blok"}`, fails: true},
		"a bad field beside":   {at: preToolUse, stdout: `{"reason":5,"decision":"block"}`, want: answer{refusal: "no reason given"}, fails: true},
		"broken JSON":          {at: promptSubmit, stdout: `{"decision":`, fails: true},
		"continue false":       {at: postToolUse, stdout: `{"continue":false,"stopReason":"r","systemMessage":"m"}`, want: answer{halt: "r", message: "m"}},
		"context":              {at: postToolUse, stdout: `{"hookSpecificOutput":{"additionalContext":"c"}}`, want: answer{context: "c"}},
		"context at the top":   {at: preToolUse, stdout: `{"additionalContext":"c"}`, want: answer{context: "c"}},
		"plain context":        {at: sessionStart, stdout: "c\n", want: answer{context: "c"}},
		"JSON as context":      {at: sessionStart, stdout: `{"name":"app"}`, want: answer{context: `{"name":"app"}`}},
		"plain output":         {at: postToolUse, stdout: "formatted"},
	} {
		got, err := interpret(kinds(config.Lifecycle{})[tt.at], ending{tt.code, []byte(tt.stdout), []byte(tt.stderr)})
		if got != tt.want || (err != nil) != tt.fails {
			t.Errorf("%s: got %+v and %v, want %+v", name, got, err, tt.want)
		}
	}
}

func TestAMatcherIsAListOfNamesOrAnUnanchoredExpression(t *testing.T) {
	for matcher, want := range map[string]bool{
		"Read, Edit": true, "^Edi": true, "_fil.": true, "^file": false,
		"": true, "*": true, "edit_file|x": true, "edit": false, "x|file": false, "edit.*": true, "broken(": true, "Edit|Write": true, "Bash": false,
	} {
		k := kind{groups: []config.HookGroup{{Matcher: matcher, Hooks: []config.Hook{{Command: "true"}}}}}
		if got := k.matching("edit_file", input{ToolName: "edit_file"}) != nil; got != want {
			t.Errorf("%q matches: %v, want %v", matcher, got, want)
		}
	}
}

func TestAMessagesMatcherFitsAllOfIt(t *testing.T) {
	k := kinds(config.Lifecycle{UserPromptSubmit: []config.HookGroup{{Matcher: "yes, .*", Hooks: []config.Hook{{Command: "true"}}}}})[promptSubmit]
	if k.matching("yes, go\non", input{}) == nil || k.matching("oh yes, go", input{}) != nil {
		t.Error("the matcher is not anchored")
	}
}

func TestAHookWrittenForClaudeIsToldInItsTerms(t *testing.T) {
	k := kind{groups: []config.HookGroup{{Format: config.ClaudeFormat, Hooks: []config.Hook{{Command: "true"}}}}}
	told := func(name, args string, e event.Effect) (all string) {
		for _, f := range k.matching(name, callInput(event.Call{Name: name, Args: args}, e)) {
			all += string(encode(f.in))
		}
		return all
	}
	for got, wants := range map[string][]string{
		told("exec_command", `{"cmd":"ls"}`, event.Effect{Command: "ls"}): {`"tool_name":"Bash"`, `"command":"ls"`},
		told("code_search", `{"query":"q"}`, event.Effect{}):              {`"tool_name":"Grep"`, `"pattern":"q"`},
		told("mcp__a__b", `{"x":1}`, event.Effect{}):                      {`"tool_name":"mcp__a__b"`, `{"x":1}`},
		told("apply_patch", `{"input":"@@\n-old\n+new\n"}`, event.Effect{Writes: []string{"/a", "/b"}}): {
			`"tool_name":"Edit"`, `"file_path":"/a"`, `"file_path":"/b"`, `"new_string":"new\n"`, `"old_string":"old\n"`,
		},
	} {
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %s", got, want)
			}
		}
	}
	if k.matching("read_file", input{ToolName: "read_file", failed: true}) != nil {
		t.Error("PostToolUse followed a call that failed")
	}
}

func FuzzAnswersAreBoundedText(f *testing.F) {
	f.Add(0, `{"decision":"block","reason":"r","hookSpecificOutput":{"additionalContext":"c"}}`, "")
	f.Add(2, "", strings.Repeat("é\xff", maxText))
	f.Fuzz(func(t *testing.T, code int, stdout, stderr string) {
		a, _ := interpret(kind{speaks: true}, ending{code, []byte(stdout), []byte(stderr)})
		if code == refuses && a.refusal == "" {
			t.Error("exit code 2 did not refuse")
		}
		for _, text := range []string{a.refusal, a.question, a.halt, a.context, a.message} {
			if !utf8.ValidString(text) || utf8.RuneCountInString(text) > maxText+20 {
				t.Errorf("passed on %q", text)
			}
		}
	})
}
