package search

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A hit is a matching line or, with no line number, a matching file name.
type hit struct {
	rank rank
	path string
	line int
	text string
	// context marks a line that is only near a match.
	context bool
}

// compare is a total order, so the best hits are the same however files are walked.
func compare(a, b hit) int {
	if a.rank != b.rank {
		return int(a.rank - b.rank)
	}
	return cmp.Or(strings.Compare(a.path, b.path), a.line-b.line)
}

// findings keep the best hits of a search and count the rest, for any number
// of goroutines.
type findings struct {
	limit                                       int
	searched, unreadable, files, matches, named atomic.Int64
	// bar is a hit that at least limit lines beat or equal.
	bar atomic.Pointer[hit]

	mu           sync.Mutex
	lines, names []hit
}

func (f *findings) count(matches int) {
	if matches > 0 {
		f.files.Add(1)
		f.matches.Add(int64(matches))
	}
}

// wants reports whether a line could be among the best.
func (f *findings) wants(h hit) bool {
	bar := f.bar.Load()
	return bar == nil || compare(h, *bar) < 0
}

func (f *findings) addLine(h hit) {
	h.text = strings.Clone(h.text) // lets go of the rest of a long line
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.lines = append(f.lines, h); len(f.lines) > 2*f.limit {
		f.lines = best(f.lines, f.limit)
		f.bar.Store(new(f.lines[f.limit-1]))
	}
}

func (f *findings) addName(path string) {
	f.named.Add(1)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.names = append(f.names, hit{path: path}); len(f.names) > 2*f.limit {
		f.names = best(f.names, f.limit)
	}
}

func best(hits []hit, n int) []hit {
	slices.SortFunc(hits, compare)
	return hits[:min(n, len(hits))]
}

// shown returns the hits to show: definitions, file names, then other lines.
// Names take a fifth of the room unless lines leave them more.
func (f *findings) shown() []hit {
	names := best(f.names, max(f.limit/5, f.limit-len(f.lines)))
	lines := best(f.lines, f.limit-len(names))
	others, _ := slices.BinarySearchFunc(lines, hit{rank: definition + 1}, compare)
	return slices.Concat(lines[:others], names, lines[others:])
}

// rowOf returns the text that shows hits[i]. A file with several lines in a row
// is named once above them, since a path is often longer than its line.
func rowOf(hits []hit, i int) string {
	h := hits[i]
	path := textfile.Valid(h.path)
	if strings.ContainsFunc(path, unicode.IsControl) {
		path = strconv.Quote(path)
	}
	if h.line == 0 {
		return path + "\n"
	}
	separator := ":"
	if h.context {
		separator = "-"
	}
	line := strconv.Itoa(h.line) + separator + h.text + "\n"
	inSameFile := func(j int) bool { return j >= 0 && j < len(hits) && hits[j].path == h.path && hits[j].line > 0 }
	switch {
	case inSameFile(i - 1):
		return line
	case inSameFile(i + 1):
		return path + ":\n" + line
	}
	return path + separator + line
}

func (s *search) result() event.Result {
	f := &s.found
	var out strings.Builder
	left, advice := f.matches.Load()+f.named.Load(), "narrow the search, or raise max_results"
	hits := f.shown()
	if s.before+s.after > 0 {
		hits = s.withContext(hits)
	}
	for i, h := range hits {
		row := s.Mask.Hide(rowOf(hits, i))
		if out.Len()+len(row) > textfile.Budget(s.Window) {
			advice = "narrow the search"
			break
		}
		out.WriteString(row)
		if !h.context {
			left--
		}
	}
	if left > 0 {
		fmt.Fprintf(&out, "[%d more not shown; %s]\n", left, advice)
	}
	if n := f.unreadable.Load(); n > 0 {
		fmt.Fprintf(&out, "[%s could not be read]\n", several(n, "path"))
	}
	result := tool.Success(out.String())
	result.Header, result.Partial = s.header(), left > 0
	return result
}

func (s *search) header() string {
	var counts []string
	if n := s.found.matches.Load(); n > 0 {
		counts = append(counts, several(n, "matching line")+" in "+several(s.found.files.Load(), "file"))
	}
	if n := s.found.named.Load(); n > 0 {
		counts = append(counts, several(n, "matching file name"))
	}
	if counts != nil {
		return strings.Join(counts, ", ")
	}
	if s.query == nil {
		return "No file matches; ignored files are skipped."
	}
	none := fmt.Sprintf("No matches in %s; ignored and binary files are skipped.", several(s.found.searched.Load(), "file"))
	if s.query.looksRegex {
		none += " The query was taken literally; set regex for an expression."
	}
	return none
}

func several(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
