package edit

import (
	"slices"
	"strings"
)

// tabWidth is how many spaces a model sends for a tab when nothing shows otherwise.
const tabWidth = 4

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func blank(line string) bool { return strings.TrimSpace(line) == "" }

// A sample is the indentation of one line of a hunk, as the model sent it and
// as the file has it.
type sample struct {
	line         int
	sent, actual string
}

// samples translate a model's indentation into a file's.
type samples []sample

// compareIndents returns nil if the model sent the indentation that actual has.
func compareIndents(sent, actual []string) (all samples) {
	differ := func(i int) bool {
		// One space short is a patch's context line without its leading space.
		s, r := indentOf(sent[i]), indentOf(actual[i])
		return s != r && " "+s != r
	}
	needed := false
	for i, line := range sent {
		needed = needed || !blank(line) && differ(i)
	}
	for i, line := range sent {
		if needed && !blank(line) {
			all = append(all, sample{i, indentOf(line), indentOf(actual[i])})
		}
	}
	return all
}

// apply indents as the file would the lines that go in at the hunk's line at.
func (all samples) apply(lines []string, at int) []string {
	unit, actual, sent := all.scale()
	lines = slices.Clone(lines)
	for i, line := range lines {
		if blank(line) {
			continue
		}
		indent := indentOf(line)
		base := all.closest(indent, at)
		deeper := len(indent) - len(base.sent)
		switch {
		case deeper == 0:
			indent = base.actual
		case unit == "":
			indent = indent[min(len(base.sent), len(indent)):]
		case unit == "\t" && strings.Contains(indent, "\t"):
			indent = strings.Repeat(unit, max(0, len(base.actual)+deeper))
		default:
			indent = strings.Repeat(unit, max(0, len(base.actual)+deeper*actual/sent)) + strings.Repeat(" ", max(0, deeper*actual%sent/actual))
		}
		lines[i] = indent + strings.TrimLeft(line, " \t")
	}
	return lines
}

// closest returns the sample most like indent and, of those, nearest the line at.
func (all samples) closest(indent string, at int) sample {
	distance := func(a, b int) int { return max(a-b, b-a) }
	return slices.MinFunc(all, func(a, b sample) int {
		if d := distance(len(a.sent), len(indent)) - distance(len(b.sent), len(indent)); d != 0 {
			return d
		}
		return distance(a.line, at) - distance(b.line, at)
	})
}

// scale returns the character that the file indents with, if the samples show
// it, and how many of those stand for how many of the model's. It goes by the
// deepest lines, since models often leave the first one's indentation off.
func (all samples) scale() (unit string, actual, sent int) {
	byDepth := slices.Clone(all)
	slices.SortStableFunc(byDepth, func(a, b sample) int { return len(b.actual) - len(a.actual) })
	deepest := byDepth[0]
	if deepest.actual == "" {
		return "", 1, 1
	}
	unit = deepest.actual[:1]
	for _, s := range byDepth {
		if len(s.actual) < len(deepest.actual) && len(s.sent) < len(deepest.sent) {
			return unit, len(deepest.actual) - len(s.actual), len(deepest.sent) - len(s.sent)
		}
	}
	switch {
	case deepest.sent != "" && deepest.sent[:1] != unit:
		return unit, len(deepest.actual), len(deepest.sent)
	case unit == "\t":
		return unit, 1, tabWidth
	}
	return unit, 1, 1
}
