package systemprompt

import (
	"regexp"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

func TestSectionsKeepTheirOrder(t *testing.T) {
	got := Build(Facts{
		Instructions: []Instructions{{Text: "<1>"}, {Text: "<2>"}}, Memory: "<3>", Skills: "<4>",
		Workspace: "<5>", Mode: "<6>", EditTools: []string{"<7>"}, Deferred: "<8>",
	})
	if order := strings.Join(regexp.MustCompile(`<\d>`).FindAllString(got, -1), ""); order != "<1><2><3><4><5><6><7><8>" || !strings.HasPrefix(got, prompts.Text("base")) {
		t.Errorf("got %s in\n%s", order, got)
	}
	if strings.Contains(got, prompts.Text("unattended")) {
		t.Error("a user who is there is said not to be")
	}
}
