package search

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
)

// A Place is a line of a file, from 1, and a byte of that line, from 0.
type Place struct {
	// Path is absolute.
	Path         string
	Line, Column int
}

// A Navigator returns where the symbol at a place is defined, or where it is used.
type Navigator func(ctx context.Context, from Place, references bool) ([]Place, error)

// A symbolSearch follows a name from the best place at which a text search finds it.
type symbolSearch struct {
	*search
	name       string
	line       int // if not 0, the only line to start from
	references bool
}

func (s symbolSearch) run(ctx context.Context, progress func(string)) event.Result {
	byText := s.search.run(ctx, progress)
	if byText.Failed() {
		return byText
	}
	places, err := s.follow(ctx)
	if err != nil {
		byText.Header += fmt.Sprintf(" (matched as text, since %v)", err)
		return byText
	}
	lines := map[string]map[int]hit{}
	found := &search{Config: s.Config, query: s.query, before: s.before, after: s.after}
	found.found.limit = s.found.limit
	for _, p := range places {
		path := s.Workspace.Resolve(p.Path)
		if s.Hidden(path) {
			continue
		}
		if lines[path] == nil {
			lines[path] = map[int]hit{}
		}
		lines[path][p.Line] = hit{path: s.show(path), line: p.Line}
	}
	for path, hits := range lines {
		found.found.count(len(hits))
		// No rule has allowed this call to read outside the workspace.
		if s.Workspace.Contains(path) {
			s.eachLine(path, func(number int, line string) bool {
				if h, ok := hits[number]; ok {
					h.text = s.excerpt(line)
					hits[number] = h
				}
				return true
			})
		} else {
			found.before, found.after = 0, 0
		}
		for _, h := range hits {
			found.found.addLine(h)
		}
	}
	return found.result()
}

func (s symbolSearch) follow(ctx context.Context) ([]Place, error) {
	if s.Navigator == nil {
		return nil, errors.New("this agent has no language server")
	}
	word := regexp.MustCompile(`\b` + regexp.QuoteMeta(s.name) + `\b`)
	starts := slices.DeleteFunc(s.found.shown(), func(h hit) bool { return !word.MatchString(h.text) })
	if s.line > 0 {
		starts = []hit{{path: s.root, line: s.line}}
	}
	if len(starts) > 0 {
		from := Place{Path: s.Workspace.Abs(starts[0].path), Line: starts[0].line}
		var match []int
		s.eachLine(from.Path, func(number int, line string) bool {
			if number == from.Line {
				match = word.FindStringIndex(line)
			}
			return number < from.Line
		})
		if match != nil {
			from.Column = match[0]
			return s.Navigator(ctx, from, s.references)
		}
	}
	return nil, errors.New("that name is not there")
}
