// Package review holds what makes a turn a review: the diff as the model reads
// it, the rule that keeps the turn read-only, and the form of its findings.
package review

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Finding is one fault in a change.
type Finding struct {
	// File is relative to the workspace, and Line counts in its new version.
	File string `json:"file"`
	Line int    `json:"line"`
	// Severity is critical, high, medium or low.
	Severity string `json:"severity"`
	Title    string `json:"title"`
	Detail   string `json:"detail"`
}

// A Report is the outcome of a review.
type Report struct {
	// Findings are worst first, and never nil.
	Findings []Finding `json:"findings"`
	Summary  string    `json:"summary"`
}

// The patterns allow for the marks that models put around each part.
var (
	opening = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:[-*+#•]+|\d+[.)])?[\s\pZ*]*\[(\w+)\][\s\pZ*:]+(.*)`)
	})
	location = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^`?(.+?):L?(\\d{1,9})(?:[-–:]L?\\d+)?[`*]*(?::\\**|\\s+[-–—])?[\\s\\pZ]+(\\S.*)")
	})
)

// Parse reads a reviewer's answer. It fails rather than lose a finding, or
// take an answer with none for a clean review.
func Parse(text string) (Report, error) {
	severities := []string{"critical", "high", "medium", "low"}
	report := Report{Findings: []Finding{}}
	inFinding, clean := false, false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \t\r\n")
		m := opening().FindStringSubmatch(line)
		switch {
		case m != nil && (slices.Contains(severities, strings.ToLower(m[1])) || location().MatchString(m[2])):
			at, severity := location().FindStringSubmatch(m[2]), strings.ToLower(m[1])
			if at == nil || !slices.Contains(severities, severity) {
				return Report{}, fmt.Errorf("the finding %.80q needs a known severity, a file and a line", line)
			}
			number, _ := strconv.Atoi(at[2]) // nine digits fit
			report.Findings = append(report.Findings, Finding{File: strings.TrimPrefix(at[1], "./"), Line: number, Severity: severity, Title: strings.TrimSuffix(at[3], "**")})
			inFinding = true
		case inFinding && (line == "" || line[0] == ' ' || line[0] == '\t'):
			report.Findings[len(report.Findings)-1].Detail += strings.TrimPrefix(line, "  ") + "\n"
		default:
			inFinding = false
			clean = clean || strings.HasPrefix(strings.ToLower(strings.TrimLeft(line, "*#- ")), "no findings")
			report.Summary += line + "\n"
		}
	}
	if len(report.Findings) == 0 && !clean {
		return Report{}, errors.New(`it has neither a finding nor the line "No findings."`)
	}
	for i, f := range report.Findings {
		report.Findings[i].Detail = strings.TrimSpace(f.Detail)
	}
	slices.SortStableFunc(report.Findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity))
	})
	report.Summary = strings.TrimSpace(report.Summary)
	return report, nil
}
