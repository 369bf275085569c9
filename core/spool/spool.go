// Package spool keeps long output in files, and gives a model a short preview
// of it: the start, the end, and the lines in between that report a failure.
package spool

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
)

// A Folder is where spools are kept.
type Folder struct {
	// Path is made, for the user alone, when the first file is needed.
	Path string
	// Keys are secrets that reach neither a file nor a preview.
	Keys []string
}

// Shape is the room that a preview has, and how it is shared out.
type Shape struct {
	// Limit is the most bytes of text. One below [MinLimit] counts as that.
	Limit int
	// Listing gives the start as much room as the end, as suits a file or a
	// search. Otherwise the end and the failures get most, as suits a build.
	Listing bool
}

// MinLimit is the least room in which a preview can say what it left out.
const MinLimit = 400

// A Preview is output as a model should read it.
type Preview struct {
	// Text is valid UTF-8, without escape codes or overwritten progress lines.
	Text string
	// Path and Size describe the file with all the output so far. They are set
	// only if Text leaves some of it out.
	Path string
	Size int64
	// Complete says that no more output will come.
	Complete bool
	// Err is why there is no file, although Text leaves something out.
	Err error
}

// Header returns the facts about the file as "name: value" lines, or "" if the
// preview needs no file.
func (p Preview) Header() string {
	switch {
	case p.Err != nil:
		return "spool_error: the omitted output could not be saved: " + p.Err.Error()
	case p.Path == "":
		return ""
	}
	return fmt.Sprintf("spool_path: %s\nspooled_bytes: %d\nspool_complete: %t", p.Path, p.Size, p.Complete)
}

// Bound returns text, with its keys hidden, if that fits in limit bytes.
// Otherwise it saves the text and returns a preview.
func (f Folder) Bound(text string, limit int) Preview {
	text = secret.NewMask(f.Keys...).Hide(text)
	if len(text) <= limit {
		return Preview{Text: text, Complete: true}
	}
	s := f.New()
	_, _ = s.Write([]byte(text))
	return s.Finish(Shape{Limit: limit, Listing: true})
}

// A Spool collects one stream of output, of any length, in bounded memory and
// disk space. It is safe for concurrent use.
type Spool struct {
	mu       sync.Mutex
	masker   masker
	file     file
	fresh    *digest // of what no preview has covered yet
	finished bool
}

// New returns an empty spool, which its owner must [Spool.Finish].
func (f Folder) New() *Spool {
	return &Spool{
		masker: masker{mask: secret.NewMask(f.Keys...)},
		file:   file{dir: f.Path, limit: maxFile},
		fresh:  &digest{},
	}
}

// Write adds output. It never fails: a full disk costs the file but not the
// preview, whose Err says so.
func (s *Spool) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.finished {
		s.masker.pass(p, s.add)
	}
	return len(p), nil
}

func (s *Spool) add(p []byte) {
	s.fresh.write(p)
	s.file.write(p)
}

// Take returns a preview of the output since the last one. Its line numbers
// count from the start of the stream.
func (s *Spool) Take(shape Shape) Preview {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.take(shape)
}

// Finish ends the stream and returns the last preview. The file stays only if
// some preview has named it.
func (s *Spool) Finish(shape Shape) Preview {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(s.masker.flush())
	s.finished = true
	defer s.file.close()
	return s.take(shape)
}

// Discard ends the stream as [Spool.Finish] does, when nobody will read the rest.
func (s *Spool) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	s.fresh = &digest{}
	s.file.close()
}

func (s *Spool) take(shape Shape) Preview {
	taken := s.fresh
	s.fresh = taken.finish(!s.finished)
	text, cut := taken.preview(shape, cleaner{s.masker.mask})
	p := Preview{Text: text, Complete: s.finished}
	if cut {
		p.Path, p.Size, p.Err = s.file.keep()
	}
	return p
}

// Tail returns up to n of the last lines that no preview has covered yet.
func (s *Spool) Tail(n int) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	raw := bytes.TrimRight(last(s.fresh.window, n*maxRow), "\r\n")
	if isBinary(raw) {
		return ""
	}
	lines := strings.Split(cleaner{s.masker.mask}.text(raw), "\n")
	return strings.Join(last(lines, n), "\n")
}

func first[T any](s []T, n int) []T { return s[:min(n, len(s))] }

func last[T any](s []T, n int) []T { return s[max(0, len(s)-n):] }
