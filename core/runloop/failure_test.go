package runloop

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestEveryFailureHasAShortDiagnosis(t *testing.T) {
	long := strings.Repeat("é", 400)
	for status, want := range map[event.Status]string{
		event.StatusError: "correct them", event.StatusNoTool: "on offer", event.StatusRejected: "do without it", event.StatusHookDenied: "do without it",
		event.StatusSuccess: "", event.StatusCancelled: "",
	} {
		got := diagnose(long, event.Result{Status: status, Output: "seen " + long})
		if !strings.Contains(got, want) || strings.Contains(got, "seen") != (want != "") || utf8.RuneCountInString(got) > 300 {
			t.Errorf("%s: got %q", status, got)
		}
	}
}
