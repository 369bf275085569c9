package search

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const (
	// chunkSize keeps what has just been read in the processor's cache.
	chunkSize = 64 << 10
	// maxLine is the longest line that is searched.
	maxLine = 64 << 20
	// lineWidth is how many bytes of a matching line are shown.
	lineWidth = 240
)

// scan searches the content of a regular file, a chunk of whole lines at a time.
func (s *search) scan(ctx context.Context, path string) error {
	f, err := open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	pooled, ok := s.buffers.Get().(*[chunkSize]byte)
	if !ok {
		pooled = new([chunkSize]byte)
	}
	defer s.buffers.Put(pooled)

	r := io.Reader(f)
	data, err := fill(r, pooled[:0])
	if textfile.Marked(data) {
		r = textfile.Unmark(io.MultiReader(bytes.NewReader(slices.Clone(data)), f))
		data, err = fill(r, data[:0])
	}
	if textfile.Binary(data) {
		return nil
	}
	s.found.searched.Add(1)
	file := scanner{search: s, path: s.show(path), line: 1}
	defer func() { s.found.count(file.matches) }()
	for ; err == nil; data, err = fill(r, data) {
		whole := bytes.LastIndexByte(data, '\n') + 1
		file.chunk(data[:whole])
		file.advance(data[:whole], whole)
		file.counted = 0
		data = data[:copy(data, data[whole:])]
		if len(data) >= maxLine || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), errors.New("it has a line of over 64 MiB; search it with a command"))
		}
		data = slices.Grow(data, len(data))
	}
	file.chunk(data)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// fill reads into the spare room of data until that is full or r fails.
func fill(r io.Reader, data []byte) (_ []byte, err error) {
	for n := 0; err == nil && len(data) < cap(data); data = data[:len(data)+n] {
		n, err = r.Read(data[len(data):cap(data)])
	}
	return data, err
}

// A scanner finds the matching lines of one file.
type scanner struct {
	*search
	path    string
	matches int
	// line is the number of the line at the offset counted of the present chunk.
	line, counted int
}

func (s *scanner) advance(chunk []byte, to int) {
	s.line, s.counted = s.line+bytes.Count(chunk[s.counted:to], []byte("\n")), to
}

func (s *scanner) chunk(data []byte) {
	// next holds where each needle occurs next, so that none is sought twice.
	var next [maxLiterals]int
	for i := range s.query.needles {
		next[i] = -1
	}
	for from := 0; from < len(data); {
		at := s.candidate(data, from, next[:len(s.query.needles)])
		if at == len(data) {
			return
		}
		start := from + bytes.LastIndexByte(data[from:at], '\n') + 1
		end := len(data)
		if i := bytes.IndexByte(data[at:], '\n'); i >= 0 {
			end = at + i
		}
		if line := bytes.TrimSuffix(data[start:end], []byte("\r")); s.query.matches(line) {
			s.advance(data, start)
			s.record(line, at-start)
		}
		from = end + 1
	}
}

// candidate returns an offset in the first line after from that may match, or
// the length of data.
func (s *scanner) candidate(data []byte, from int, next []int) int {
	if len(next) == 0 {
		return from
	}
	for i, at := range next {
		if at < from {
			next[i] = from + s.query.needles[i].index(data[from:])
			if next[i] < from {
				next[i] = len(data)
			}
		}
	}
	return slices.Min(next)
}

// record notes a line that matches, with a needle at the offset at.
func (s *scanner) record(line []byte, at int) {
	if s.Mask.Finds(line) {
		// A match inside a key must not show, or queries could spell the key out.
		line, at = []byte(s.Mask.Hide(string(line))), 0
		if !s.query.re.Match(line) {
			return
		}
	}
	s.matches++
	h := hit{rank: s.query.rank(line, at), path: s.path, line: s.line}
	if !s.found.wants(h) {
		return
	}
	line = bytes.TrimRight(line, " \t")
	if len(line) > lineWidth {
		if match := s.query.re.FindIndex(line); match != nil {
			at = match[0]
		}
	}
	h.text = textfile.Clip(string(line), at, lineWidth)
	s.found.addLine(h)
}
