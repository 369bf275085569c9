package search

import (
	"bufio"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// maxContext is the most lines that are shown on each side of a match.
const maxContext = 50

// withContext returns the hits with the lines around them. A file's lines come
// together and in order, at the place of its best hit.
func (s *search) withContext(hits []hit) (rows []hit) {
	matches := map[string]map[int]hit{}
	for _, h := range hits {
		if matches[h.path] == nil {
			matches[h.path] = map[int]hit{}
		}
		if h.line > 0 {
			matches[h.path][h.line] = h
		}
	}
	size := 0
	for _, h := range hits {
		if size > textfile.Budget(s.Window) {
			break
		}
		if h.line == 0 {
			rows = append(rows, h)
			continue
		}
		for _, row := range s.around(h.path, matches[h.path]) {
			rows, size = append(rows, row), size+len(row.path)+len(row.text)
		}
		delete(matches, h.path)
	}
	return rows
}

// around reads a file again for the lines near its matches, which are keyed by number.
func (s *search) around(path string, matches map[int]hit) (rows []hit) {
	wanted, last := map[int]bool{}, 0
	for line := range matches {
		for near := line - s.before; near <= line+s.after; near++ {
			wanted[near], last = true, max(last, near)
		}
	}
	if last == 0 {
		return nil
	}
	s.eachLine(s.Workspace.Abs(path), func(number int, line string) bool {
		if match, ok := matches[number]; ok {
			rows = append(rows, match)
		} else if wanted[number] {
			rows = append(rows, hit{path: path, line: number, text: s.excerpt(line), context: true})
		}
		return number < last
	})
	return rows
}

// eachLine calls visit for the lines of a file, numbered from 1, until it returns false.
func (s *search) eachLine(path string, visit func(number int, line string) (more bool)) {
	f, err := open(path)
	if err != nil {
		s.found.unreadable.Add(1)
		return
	}
	defer f.Close()
	lines := bufio.NewScanner(textfile.Unmark(f))
	lines.Buffer(nil, maxLine)
	for number := 1; lines.Scan(); number++ {
		if !visit(number, lines.Text()) {
			return
		}
	}
}

// excerpt returns the start of a line as it may be shown.
func (s *search) excerpt(line string) string {
	return textfile.Clip(strings.TrimRight(s.Mask.Hide(line), " \t"), 0, lineWidth)
}
