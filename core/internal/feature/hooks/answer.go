package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const (
	// refuses is the exit code with which a hook says no.
	refuses = 2
	// maxText is how many characters of each thing that a hook says are passed on.
	maxText = 10_000
)

// An answer is what hooks want. Each field is empty, or else holds their words.
type answer struct {
	refusal, question, halt string
	// context is for the model, and message for the user.
	context, message string
}

// and returns the answer of two hooks together.
func (a answer) and(b answer) answer {
	join := func(x, y string) string { return strings.TrimSpace(x + "\n" + y) }
	return answer{
		join(a.refusal, b.refusal), join(a.question, b.question), join(a.halt, b.halt),
		join(a.context, b.context), join(a.message, b.message),
	}
}

// output is the JSON that a hook may print.
type output struct {
	Continue      *bool  `json:"continue"`
	StopReason    string `json:"stopReason"`
	SystemMessage string `json:"systemMessage"`
	Decision      string `json:"decision"`
	Reason        string `json:"reason"`
	Context       string `json:"additionalContext"`
	Specific      struct {
		Event        string                     `json:"hookEventName"`
		Decision     string                     `json:"permissionDecision"`
		Reason       string                     `json:"permissionDecisionReason"`
		Context      string                     `json:"additionalContext"`
		UpdatedInput map[string]json.RawMessage `json:"updatedInput"`
	} `json:"hookSpecificOutput"`
}

// interpret reads how a hook ended. Its JSON counts at any exit code, and cannot
// take back the refusal of code 2. Beside an error, it returns whatever could
// still be understood.
func interpret(k kind, e ending) (answer, error) {
	stdout := strings.TrimSpace(string(smallfile.Text(e.stdout)))
	var out output
	var err error
	if strings.HasPrefix(stdout, "{") {
		if err = json.Unmarshal([]byte(stdout), &out); err != nil {
			err = fmt.Errorf("its output is not the JSON of a hook: %w", err)
		}
	}
	a, unknown := out.answer()
	silent := reflect.ValueOf(out).IsZero()
	switch {
	case e.code == refuses:
		a.refusal = cmp.Or(a.refusal, reason(string(e.stderr), stdout))
		return a, nil
	case e.code != 0 && silent:
		lines := strings.Split(clip(string(e.stderr)), "\n")
		return answer{}, fmt.Errorf("it exited with code %d. %.200s", e.code, lines[len(lines)-1])
	case silent && k.speaks && err == nil && stdout != "{}":
		return answer{context: clip(stdout)}, nil
	}
	return a, cmp.Or(err, unknown)
}

func (out output) answer() (a answer, err error) {
	a = answer{context: clip(cmp.Or(out.Specific.Context, out.Context)), message: clip(out.SystemMessage)}
	if out.Continue != nil && !*out.Continue {
		a.halt = reason(out.StopReason, out.Reason)
	}
	if len(out.Specific.UpdatedInput) > 0 {
		err = errors.New("it rewrites calls with updatedInput, which vtcode ignores")
	}
	for _, decision := range []string{out.Decision, out.Specific.Decision} {
		switch strings.ToLower(decision) {
		case "block", "deny":
			a.refusal = reason(out.Specific.Reason, out.Reason)
		case "ask":
			a.question = reason(out.Specific.Reason, out.Reason)
		case "", "allow", "approve":
		default:
			err = fmt.Errorf("its decision %.40q is not block, deny, ask or allow", decision)
		}
	}
	return a, err
}

// reason is never empty, so that a refusal without words is still one.
func reason(given, otherwise string) string {
	return cmp.Or(clip(given), clip(otherwise), "no reason given")
}

func clip(text string) string {
	text = strings.TrimSpace(textfile.Valid(text))
	if short := fmt.Sprintf("%.*s", maxText, text); short != text {
		return short + "\n[the rest is cut]"
	}
	return text
}
