package guard

import (
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

const foldedRule = "folded_output"

type foldedOutput struct {
	settings     *config.Settings
	folded, told bool
}

// FoldedOutput returns the rule that tells the model, once, that the screen
// folds away what commands print.
func FoldedOutput(s *config.Settings) policy.Policy { return &foldedOutput{settings: s} }

func (f *foldedOutput) Observe(r event.Record) {
	switch r := r.(type) {
	case event.CallFinished:
		f.folded = f.folded || r.Result.Process != nil && !r.Result.Failed() && strings.TrimSpace(r.Result.Output) != ""
	case event.Notice:
		f.told = f.told || r.Rule == foldedRule
	case event.ContextReset, event.Compacted:
		f.folded, f.told = false, false
	}
}

func (f *foldedOutput) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); !ok || !f.folded || f.told || f.settings.UI.ToolDisplayMode != "compact" {
		return policy.Verdict{}
	}
	return policy.Verdict{Records: []event.Record{event.Notice{Rule: foldedRule, Text: prompts.Text(foldedRule), Advice: true}}}
}
