package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A page is the numbered lines of a file that fit in one result.
type page struct {
	part
	mask   secret.Mask
	budget int
	text   strings.Builder
	// cut says that a line is shown only in part.
	cut bool
	// full says that a line which was asked for did not fit.
	full bool
}

// fill takes up to limit lines from the line offset on, and counts the rest. It
// holds no more of the file than r's buffer.
func (p *page) fill(r *bufio.Reader, offset, limit int) error {
	p.first, p.last = offset, offset-1
	for !p.full && p.last-p.first+1 < limit {
		start, size, err := nextLine(r, p.total+1 >= offset)
		if err != nil {
			return err
		}
		if size == 0 {
			break
		}
		p.total++
		if p.total >= offset {
			p.full = !p.add(start, size)
		}
	}
	rest, err := countLines(r)
	p.total += rest
	if err == nil && offset > max(p.total, 1) {
		return fmt.Errorf("offset %d is past its end; the last line is %d", offset, p.total)
	}
	return err
}

// nextLine moves past a line and returns its size, which is 0 at the end of the
// file, and if wanted as much of its start as r's buffer holds.
func nextLine(r *bufio.Reader, wanted bool) (start string, size int, err error) {
	for {
		piece, err := r.ReadSlice('\n')
		if size == 0 && wanted {
			start = string(piece)
		}
		size += len(piece)
		switch {
		case err == nil || errors.Is(err, io.EOF):
			return start, size, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return "", 0, err
		}
	}
}

func countLines(r *bufio.Reader) (lines int, err error) {
	for open := 0; ; {
		piece, err := r.Peek(r.Size())
		if len(piece) > 0 {
			lines += bytes.Count(piece, []byte("\n"))
			open = 1 - bytes.Count(piece[len(piece)-1:], []byte("\n"))
		}
		_, _ = r.Discard(len(piece)) // cannot fail for what was peeked
		if errors.Is(err, io.EOF) {
			return lines + open, nil
		} else if err != nil {
			return 0, err
		}
	}
}

// add appends the line of size bytes that begins with start, if it fits.
func (p *page) add(start string, size int) bool {
	line := textfile.Valid(p.mask.Hide(strings.TrimSuffix(strings.TrimSuffix(start, "\n"), "\r")))
	width := p.budget / 4
	cut := len(line) > width || len(start) < size
	if cut {
		line = fmt.Sprintf("%s [cut: the line has %d bytes]", textfile.Clip(line, 0, min(width, len(line)/2)), size)
	}
	row := strconv.Itoa(p.last+1) + "\t" + line + "\n"
	if p.text.Len()+len(row) > p.budget {
		return false
	}
	p.text.WriteString(row)
	p.last, p.cut = p.last+1, p.cut || cut
	return true
}

func (p *page) result() event.Result {
	result := tool.Success(p.text.String())
	result.Header = fmt.Sprintf("lines %d-%d of %d", p.first, p.last, p.total)
	switch {
	case p.total == 0:
		result.Header = "the file is empty"
	case p.full:
		result.Output += fmt.Sprintf("[%d more not shown; continue with offset %d]\n", p.total-p.last, p.last+1)
	case p.last < p.total:
		result.Output += fmt.Sprintf("[%d more not shown]\n", p.total-p.last)
	}
	return result
}
