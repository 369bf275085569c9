package planning

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

var (
	// A step starts at "1." or "Step 1:", which may be a heading or in bold.
	numberPattern = pattern(`(?i)^([ \t]*)(?:#+ +)?(?:\*\*)?(?:step +\d+[.):]?|\d+[.)])(?:\*\*)?\s+(.*)`)
	// A label follows a space or a mark, so that "src/file:12" holds none.
	labelPattern = pattern(`(?i)(?:^|[\s>→(;|])([*_]*(?:files?|targets?|(verify)))[*_]*:(?:\*\*|__)?`)
	// A target without a label is code, a path, or a name with a dot in it.
	targetPattern = pattern("`[^`]+`|\\w/\\w|\\w\\w\\.[A-Za-z]")
)

// parseSteps reads the numbered steps of a section. What follows a step's first
// line belongs to it, a list nested under it included.
func parseSteps(lines []string) (steps []event.Step, faults faultList) {
	var items [][]string
	indent := 0
	for _, line := range lines {
		if m := numberPattern().FindStringSubmatch(line); m != nil && (items == nil || len(m[1]) <= indent) {
			items, indent = append(items, []string{m[2]}), len(m[1])
		} else if last := len(items) - 1; last >= 0 {
			items[last] = append(items[last], line)
		}
	}
	if items == nil {
		return nil, faultList{"it has no numbered step"}
	}
	for i, item := range items {
		step, targeted := parseStep(strings.Join(item, "\n"))
		if step.Text == "" {
			faults = append(faults, fmt.Sprintf("step %d does not say what to do", i+1))
		}
		if !targeted {
			faults = append(faults, fmt.Sprintf(`step %d names no target after "files:"`, i+1))
		}
		if step.Verify == "" {
			faults = append(faults, fmt.Sprintf(`step %d names no check after "verify:"`, i+1))
		}
		steps = append(steps, step)
	}
	return steps, faults
}

func parseStep(text string) (step event.Step, targeted bool) {
	step.Status = event.StepPending
	labels := labelPattern().FindAllStringSubmatchIndex(text, -1)
	// Going backwards, each label's value is what is left after it.
	for _, at := range slices.Backward(labels) {
		value := unwrap(firstLine(text[at[1]:]))
		if isVerify := at[4] >= 0; !isVerify {
			step.Files = append(files(value), step.Files...)
		} else if value != "" {
			step.Verify = value
		}
		text = text[:at[2]]
	}
	step.Text = strings.ReplaceAll(firstLine(text), "**", "")
	return step, len(step.Files) > 0 || targetPattern().MatchString(text)
}

// firstLine returns the first line that says anything, without the bullets and
// arrows around it.
func firstLine(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimRight(strings.TrimLeft(line, " \t-*"), " \t\n-–—>→(;,|")
		if line != "" && !isFence(line) {
			return line
		}
	}
	return ""
}

// unwrap takes off the brackets or backticks that enclose a whole value.
func unwrap(value string) string {
	for _, pair := range [...]string{"[]", "``"} {
		n := len(value)
		if n < 2 || value[0] != pair[0] || value[n-1] != pair[1] {
			continue
		}
		// A mark that closes before one opens, as in "[a] and [b]", ends the first pair.
		if i := strings.IndexAny(value[1:n-1], pair); i < 0 || value[1+i] != pair[1] {
			value = strings.TrimSpace(value[1 : n-1])
		}
	}
	return value
}

func files(list string) (names []string) {
	for name := range strings.SplitSeq(list, ",") {
		name = unwrap(strings.TrimSpace(name))
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}
