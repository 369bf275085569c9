package diffs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/text/diff"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

var errMisfit = errors.New("the diff is not that of the file's own lines; revert the whole file")

// revertHunk returns present with one of its hunks against earlier taken back. The
// lines come from the two texts and never from the diff, which is only for reading.
func revertHunk(hunks string, index int, earlier, present string) (string, error) {
	all := strings.Split("\n"+hunks, "\n@@ ")[1:]
	if index < 0 || index >= len(all) {
		return "", errors.New("it has no such hunk")
	}
	header, body, _ := strings.Cut(all[index], "\n")
	old, now := cursor{lines: diff.Lines(earlier)}, cursor{lines: diff.Lines(present)}
	var oldRange, newRange string
	if _, err := fmt.Sscanf(header, "-%s +%s", &oldRange, &newRange); err != nil || !old.seek(oldRange) || !now.seek(newRange) {
		return "", errMisfit
	}

	reverted := slices.Clone(now.lines[:now.at])
	var restored []int // the places in reverted of the lines from earlier
	ending := ""       // that those need, where Git has hidden a change of line endings
	for row := range strings.Lines(body) {
		switch row[0] {
		case ' ':
			was, is := old.take(row), now.take(row)
			if was != is && strings.HasSuffix(is, "\n") {
				ending = is[len(withoutEnding(is)):]
			}
			reverted = append(reverted, is)
		case '-':
			restored = append(restored, len(reverted))
			reverted = append(reverted, old.take(row))
		case '+':
			now.take(row)
		}
	}
	if old.misfit || now.misfit || old.at != old.end || now.at != now.end {
		return "", errMisfit
	}
	for _, i := range restored {
		if ending != "" && strings.HasSuffix(reverted[i], "\n") {
			reverted[i] = withoutEnding(reverted[i]) + ending
		}
	}
	return strings.Join(append(reverted, now.lines[now.at:]...), ""), nil
}

// A cursor follows one side of a hunk through its text.
type cursor struct {
	lines   []string
	at, end int
	// misfit says that a row of the hunk was not the line at its place.
	misfit bool
}

// seek goes to a range such as "12,3", and reports whether the text has it.
func (c *cursor) seek(span string) bool {
	var first, count int
	// A count that is left out is 1, and an empty range names the line before it.
	_, err := fmt.Sscanf(span+",1", "%d,%d", &first, &count)
	c.at = first - min(count, 1)
	c.end = c.at + count
	return err == nil && 0 <= c.at && c.at <= c.end && c.end <= len(c.lines)
}

// take returns the line that a row of the hunk stands for.
func (c *cursor) take(row string) string {
	if c.at == c.end {
		c.misfit = true
		return ""
	}
	line := c.lines[c.at]
	c.at++
	c.misfit = c.misfit || textfile.Valid(withoutEnding(line)) != textfile.Valid(withoutEnding(row[1:]))
	return line
}

func withoutEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}
