package exec

import (
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestAStreamedAnswerIsPrintedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		log  []event.Record
		want string
	}{
		"whole":            {[]event.Record{event.Delta{Text: "Hm.", Reasoning: true}, event.Delta{Text: "One two."}, event.TurnEnded{Final: "One two."}}, "One two.\n"},
		"deltas missed":    {[]event.Record{event.Delta{Text: "One "}, event.TurnEnded{Final: "One two."}}, "One two.\n"},
		"trimmed when cut": {[]event.Record{event.Delta{Text: "One "}, event.TurnEnded{Outcome: event.Blocked, Final: "One"}}, "One \n"},
		"retried":          {[]event.Record{event.Delta{Text: "On"}, event.AttemptFailed{}, event.Delta{Text: "One."}, event.TurnEnded{Final: "One."}}, "On\nOne.\n"},
		"escape codes":     {[]event.Record{event.Delta{Text: "\x1b[2J"}, event.TurnEnded{Final: "\x1b[2J"}}, "␛[2J\n"},
	} {
		var stdout, stderr strings.Builder
		p := printer{Output: Output{Stdout: &stdout, Stderr: &stderr, Stream: true}}
		for _, r := range append(c.log, event.SessionEnded{}) {
			p.print(r)
		}
		if stdout.String() != c.want {
			t.Errorf("%s: printed %q", name, &stdout)
		}
	}
}
