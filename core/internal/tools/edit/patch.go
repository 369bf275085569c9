package edit

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/text/diff"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// The lines that structure a patch.
const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	addFile    = "*** Add File:"
	deleteFile = "*** Delete File:"
	updateFile = "*** Update File:"
	moveTo     = "*** Move to:"
	endOfFile  = "*** End of File"
	noNewline  = `\ No newline at end of file`
)

// ParsePatch reads a patch in the format of apply_patch. It looks past what
// models wrap one in, such as a code fence or a here-document, but never past
// something that may be part of the change.
func ParsePatch(input string) ([]Op, error) {
	p := parser{lines: bare(diff.Lines(strings.TrimPrefix(input, textfile.BOM)))}
	var ops []Op
	open := false
	for p.at < len(p.lines) {
		line := strings.TrimSpace(p.lines[p.at])
		op, isFile, err := p.file(line)
		switch {
		case err != nil:
			return nil, err
		case isFile && len(ops) == maxFiles:
			return nil, fmt.Errorf("the patch names over %d files; send it in parts", maxFiles)
		case isFile:
			ops, open = append(ops, op), true
			continue
		case strings.HasPrefix(line, "cd ") && len(ops) == 0:
			return nil, p.errorf("a patch cannot change folder, so give its paths from the workspace")
		case strings.HasPrefix(line, endPatch):
			open = false
		case strings.Contains(line, beginPatch):
			open = true
		case line != "" && (open || len(ops) > 0 && strings.ContainsAny(line[:1], "@+-*")):
			return nil, p.errorf("expected %q, %q or %q and a path", addFile, updateFile, deleteFile)
		}
		p.at++
	}
	switch {
	case len(ops) == 0:
		return nil, fmt.Errorf("the patch names no file; between %q and %q, start each file with %q, %q or %q and its path",
			beginPatch, endPatch, addFile, updateFile, deleteFile)
	case open:
		return nil, fmt.Errorf("the patch may be cut off; send it whole, ending with the line %q", endPatch)
	}
	return ops, nil
}

type parser struct {
	lines []string
	at    int
	// filled is the first line from at on that is not empty, as last looked for.
	filled int
}

func (p *parser) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d of the patch: %s", p.at+1, fmt.Sprintf(format, args...))
}

// file reads the section that header opens, if it opens one.
func (p *parser) file(header string) (op Op, ok bool, err error) {
	kind, path, _ := strings.Cut(header, ":")
	op.path = strings.TrimSpace(path)
	switch kind + ":" {
	case addFile:
		p.at++
		op.kind = add
		op.new, err = p.content()
	case deleteFile:
		p.at++
		op.kind = remove
		// Some models list the lines that go.
		for p.inSection() && strings.HasPrefix(p.lines[p.at], "-") {
			p.at++
		}
	case updateFile:
		p.at++
		op.kind = update
		err = p.update(&op)
	default:
		return Op{}, false, nil
	}
	return op, true, err
}

// inSection reports whether the present file's section has a line left that is
// more than a blank before the next marker.
func (p *parser) inSection() bool {
	for p.filled = max(p.filled, p.at); p.filled < len(p.lines); p.filled++ {
		if line := p.lines[p.filled]; line != "" {
			return !strings.HasPrefix(line, "*** ")
		}
	}
	return false
}

// marker moves past the next line that is not empty, if it starts with prefix,
// and returns the rest of it.
func (p *parser) marker(prefix string) (string, bool) {
	for i := p.at; i < len(p.lines); i++ {
		if rest, ok := strings.CutPrefix(p.lines[i], prefix); ok {
			p.at = i + 1
			return strings.TrimSpace(rest), true
		} else if rest != "" {
			break
		}
	}
	return "", false
}

// content reads the lines of a new file.
func (p *parser) content() (string, error) {
	var text strings.Builder
	p.marker("@@")
	for ; p.inSection(); p.at++ {
		line, ok := strings.CutPrefix(p.lines[p.at], "+")
		if !ok && line == noNewline {
			p.at++
			return strings.TrimSuffix(text.String(), "\n"), nil
		}
		if !ok && line != "" {
			return "", p.errorf(`each line of a new file starts with "+"`)
		}
		text.WriteString(line + "\n")
	}
	p.marker(endOfFile)
	return text.String(), nil
}

// update reads the new path and the hunks of a file that changes.
func (p *parser) update(op *Op) error {
	var moves bool
	if op.moveTo, moves = p.marker(moveTo); moves && op.moveTo == "" {
		return errors.New("the patch moves " + op.path + " but does not say where to")
	}
	if rest := p.lines[p.at:]; len(rest) > 2 &&
		strings.HasPrefix(rest[0], "--- ") && strings.HasPrefix(rest[1], "+++ ") && strings.HasPrefix(rest[2], "@@") {
		p.at += 2 // the file header of a unified diff
	}
	changes := false
	for p.inSection() {
		h := p.hunk()
		if len(h.old)+len(h.new) > 0 {
			op.hunks = append(op.hunks, h)
		}
		changes = changes || len(h.kept) < max(len(h.old), len(h.new))
	}
	if !changes && !moves {
		return fmt.Errorf(`the patch changes nothing in %s; start each line that goes with "-" and each new one with "+"`, op.path)
	}
	return nil
}

func (p *parser) hunk() (h hunk) {
	for header, ok := p.marker("@@"); ok; header, ok = p.marker("@@") {
		h.head(header)
	}
	blanks := 0 // held back, since before the next hunk they are only a gap
	for ; p.inSection() && !strings.HasPrefix(p.lines[p.at], "@@"); p.at++ {
		line := p.lines[p.at]
		if line == "" {
			blanks++
			continue
		}
		for ; blanks > 0; blanks-- {
			h.context("")
		}
		switch {
		case line[0] == '-':
			h.old = append(h.old, line[1:])
		case line[0] == '+':
			h.new = append(h.new, line[1:])
		case line != noNewline:
			h.context(strings.TrimPrefix(line, " "))
		}
	}
	_, h.atEnd = p.marker(endOfFile)
	return h
}

func (h *hunk) context(line string) {
	h.kept = append(h.kept, diff.Pair{A: len(h.old), B: len(h.new)})
	h.old, h.new = append(h.old, line), append(h.new, line)
}

// head takes in what follows an "@@": an anchor, the line numbers of a unified
// diff, or both.
func (h *hunk) head(header string) {
	ranges, anchor, _ := strings.Cut(header, "@@")
	old, _, _ := strings.Cut(ranges, " +")
	start, count, _ := strings.Cut(old, ",")
	if line, err := strconv.ParseUint(strings.TrimPrefix(start, "-"), 10, 30); err == nil && start[0] == '-' {
		h.line, header = int(line), anchor
		if count == "0" {
			h.line++ // an empty range is numbered by the line before it
		}
	}
	header = strings.TrimSpace(strings.TrimSuffix(header, "@@"))
	if header != "" {
		h.anchors = append(h.anchors, header)
	}
}
