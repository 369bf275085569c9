package planning

import (
	"strings"
	"testing"
)

func TestWhatAMessageMeans(t *testing.T) {
	for _, c := range []struct {
		messages string
		want     Intent
	}{
		{"LGTM!|yes|Ship it.|go|implement now|`implement`|execute the plan|Start  implementing", Approve},
		{"approve|approved|accept|accepted|looks good|start|start implementation|start coding|execute plan", Approve},
		{"approve it|approve the plan|approve this plan|accept it|accept the plan|accept this plan", Approve},
		{"implement it|implement the plan|implement this plan|execute it|execute this plan", Approve},
		{"Looks good, go ahead and implement|ok, approved, thanks|yes please|go now", Approve},
		{"go ahead|proceed|do it|sounds good|looks good to me|ok|OK.|y|Sure, let's do it|that sounds good, please proceed with the plan", Approve},
		{"No.|keep planning|Do not implement|continue planning|stay in planning|edit the plan|revise the plan", Stay},
		{"cancel|/plan off|Abandon plan!|exit planning workflow", Cancel},
		{"|...|thanks|that|ok?|ok but smaller|don't proceed|do it differently|sounds good to them|continue|I don't approve|approve?|lgtm？|lgtm but rename x|lgtm 👎|execute|no, use x|ok cancel|yesterday", Feedback},
	} {
		for message := range strings.SplitSeq(c.messages, "|") {
			if got := Interpret(message); got != c.want {
				t.Errorf("%q: got %d, want %d", message, got, c.want)
			}
		}
	}
}

func TestOnlyTheStartOfAMessageAsksForAPlan(t *testing.T) {
	for message, want := range map[string]bool{
		"Make a plan: add retries": true, "plan this": true, "come up with a plan " + strings.Repeat("long ", 99): true,
		"create a plan": true, "Write a plan.": true,
		"make a planet": false, "don't make a plan": false, "plan": false, "create a plan.md file": false, "write a plan_test": false,
	} {
		if Requested(message) != want {
			t.Errorf("%.40q: want %v", message, want)
		}
	}
}
