package transcript

import (
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// What vtcode tells a model about a failure starts with the fact, and goes on with
// advice. This file picks out the fact, which is the part for the user.

// observations returns what vtcode knows of a command that its output does not show,
// such as that the sandbox stopped it or undid a change.
func observations(result event.Result) (blocks pager.Blocks) {
	if result.Process == nil {
		return nil
	}
	for _, note := range result.Process.Notes {
		blocks = append(blocks, pager.Indented(theme.Warning, firstSentence(note))...)
	}
	if result.Advise {
		blocks = append(blocks, pager.Indented(theme.Warning, firstSentence(result.Diagnosis))...)
	}
	return blocks
}

func firstSentence(text string) string {
	if first, _, more := strings.Cut(text, ". "); more {
		return first + "."
	}
	return text
}

// toolFault returns what went wrong, for a call that vtcode itself failed or refused.
func toolFault(result event.Result) (fault string, ok bool) {
	fault, isError := strings.CutPrefix(result.Output, "error: ")
	if result.Process != nil || !isError && result.Status != event.StatusRejected {
		return "", false
	}
	fault, _, _ = strings.Cut(fault, "\n")
	fault, _, _ = strings.Cut(firstSentence(fault), "; ")
	return styled.Clip(fault, excerptBytes), true
}
