package hooks

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/config"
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
		"another exit code":    {at: preToolUse, code: 1, stdout: `{"decision":"block"}`, fails: true},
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

func TestAMatcherFitsTheWholeValue(t *testing.T) {
	for matcher, want := range map[string]bool{"": true, "*": true, "edit_file|x": true, "edit": false, "x|file": false, "edit.*": true, "broken(": true, "Edit|Write": true, "Bash": false} {
		k := kind{groups: []config.HookGroup{{Matcher: matcher, Hooks: []config.Hook{{Command: "true"}}}}}
		if got := k.matching("edit_file", input{ToolName: "edit_file"}) != nil; got != want {
			t.Errorf("%q matches: %v, want %v", matcher, got, want)
		}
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
