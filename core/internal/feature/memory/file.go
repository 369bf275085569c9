// Package memory keeps the facts that outlive a session: it recognises a
// request to change them, checks the change that a model proposes, and saves it.
package memory

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

const (
	// The most of the file that joins the prompt.
	maxLines = 200
	maxBytes = 25_600

	maxSummaries  = 10
	summaryPrefix = "- Session "
)

// A File is the path of a Markdown file of facts, which the user may also edit.
type File string

// Read returns the lines that fit the prompt, and whether there are more.
func (f File) Read() (lines []string, more bool, err error) {
	lines, _, err = f.load()
	n := fitting(lines)
	return lines[:n], n < len(lines), err
}

func (f File) load() (lines []string, newline string, err error) {
	data, err := smallfile.Read(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, "", err
	}
	text, newline := string(smallfile.Text(data)), "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	for line := range strings.Lines(strings.TrimRight(text, "\r\n")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines, newline, nil
}

// fitting counts the first lines that fit the prompt.
func fitting(lines []string) int {
	size := 0
	for i, line := range lines {
		size += len(line) + 1
		if i == maxLines || size > maxBytes {
			return i
		}
	}
	return len(lines)
}

// apply makes a change to the file as it now is, or else leaves the file alone.
func (f File) apply(c change) error {
	return f.update(func(lines []string) ([]string, error) {
		for _, line := range c.Remove {
			i := slices.Index(lines, line)
			if i < 0 {
				return nil, fmt.Errorf("%s has changed meanwhile; ask again", f)
			}
			lines = slices.Delete(lines, i, i+1)
		}
		lines = append(lines, c.Add...)
		if len(c.Add) == 0 {
			return lines, nil
		}
		return f.makeRoom(lines)
	})
}

// summarize saves a line about a session, in place of any earlier one about it.
func (f File) summarize(session, summary string) error {
	return f.update(func(lines []string) ([]string, error) {
		prefix := summaryPrefix + session + ": "
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, prefix) })
		return f.makeRoom(append(lines, prefix+summary))
	})
}

// makeRoom drops the oldest summaries until few enough are left and every line
// fits the prompt. It never drops a fact, or the line that was added last.
func (f File) makeRoom(lines []string) ([]string, error) {
	for {
		summaries := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !isSummary(line) })
		if len(summaries) <= maxSummaries && fitting(lines) == len(lines) {
			return lines, nil
		}
		oldest := slices.IndexFunc(lines[:len(lines)-1], isSummary)
		if oldest < 0 {
			return nil, fmt.Errorf("the memory is full at %d lines or %d bytes; forget something, or shorten %s", maxLines, maxBytes, f)
		}
		lines = slices.Delete(lines, oldest, oldest+1)
	}
}

// isSummary goes by the session's ID, so that a fact about sessions is not one.
func isSummary(line string) bool {
	var day, second int
	_, err := fmt.Sscanf(line, summaryPrefix+"%8d-%6d-", &day, &second)
	return err == nil
}

func (f File) update(edit func([]string) ([]string, error)) error {
	return smallfile.Locked(string(f)+".lock", func() error {
		lines, newline, err := f.load()
		if err != nil {
			return err
		}
		if lines, err = edit(lines); err != nil {
			return err
		}
		return smallfile.Write(string(f), []byte(strings.Join(append(lines, ""), newline)), 0o600)
	})
}
