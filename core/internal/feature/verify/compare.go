package verify

import (
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// The comparison of two failures knows no runner's format. It keeps the lines that
// speak of a failure, without what differs from one run to the next.
type outputPatterns struct{ failure, failedTest, success, noise, count *regexp.Regexp }

var patterns = sync.OnceValue(func() outputPatterns {
	return outputPatterns{
		failure: regexp.MustCompile(`(?i)fail|error|panic|assert|exception|not ok|expected|crash|timed? ?out|[✗✕✖×●]|^\s*\d+\) `),
		// This narrower one is for showing, where a line too many costs more.
		failedTest: regexp.MustCompile(`^\W*(FAIL|ERROR|not ok|panic:|Failed )|\b(FAILED|FAILURE)\b|[✗✕✖●]`),
		// The start of a test counts too, as its name may well hold "error".
		success: regexp.MustCompile(`(?i)^\W*(ok|pass(ed)?|✓|✔|√)(\W|$)|\W(ok|passed)\W*$|^=== (RUN|PAUSE|CONT|NAME) `),
		// Temporary paths, addresses, identifiers, durations, and numbers that stand
		// alone. One in a name or in square brackets tells two tests apart.
		noise: regexp.MustCompile(`\S*/(tmp|T)/\S*|\b0x[[:xdigit:]]+|\b[[:xdigit:]-]{16,}\b|\d{4}-\d\d-\d\dT\S*|` +
			`[\[(]?\b\d[\d.,]* ?(ns|µs|ms|s|secs?|seconds|min)\b[\])]?|(?:^|[^\w\[])\d[\d.,]*\b%?|[=_.*-]{3,}`),
		count: regexp.MustCompile(`(?i)\b\d+ (tests? )?(passed|failed|failing|failures?|errors?)\b|\b(passed|failed|failures|errors|fail)[:=]? ?\d+`),
	}
})

// hasNewFailure reports whether the output after a change shows a failure that
// the output before it did not. Fewer failures, or more passes, are nothing new.
func hasNewFailure(before, after string) bool {
	// Output with no such line, beyond make's own, can only be compared whole.
	everyLine := len(distinctLines(before, false)) <= 1
	known := distinctLines(before, everyLine)
	for line, count := range distinctLines(after, everyLine) {
		if count > known[line] {
			return true
		}
	}
	return false
}

// distinctLines counts the lines that speak of a failure, or else every line that
// does not speak of success. Totals are left out.
func distinctLines(output string, everyLine bool) map[string]int {
	p, lines := patterns(), map[string]int{}
	for line := range strings.Lines(ansi.Strip(output)) {
		line = strings.TrimSpace(line)
		if p.success.MatchString(line) || p.count.MatchString(line) || !everyLine && !p.failure.MatchString(line) {
			continue
		}
		line = plain.Line(p.noise.ReplaceAllString(line, " "))
		if line != "" {
			lines[line]++
		}
	}
	return lines
}

// failedTests returns the first few lines of an output that name a failure.
func failedTests(output string) (lines []string) {
	const maxLines = 20
	for line := range strings.Lines(ansi.Strip(output)) {
		line = strings.TrimSpace(line)
		if patterns().failedTest.MatchString(line) && len(lines) < maxLines {
			lines = append(lines, line)
		}
	}
	return lines
}
