package langserver

import (
	"cmp"
	"maps"
	"slices"
)

// A problem is an error on a line, counted from 1.
type problem struct {
	path    string
	line    int
	message string
}

// problems holds the errors of each file. Its slices are replaced, never edited.
type problems map[string][]problem

func errorsIn(path string, diagnostics []diagnostic) (found []problem) {
	for _, d := range diagnostics {
		if cmp.Or(d.Severity, severityError) == severityError {
			found = append(found, problem{path, d.Range.Start.Line + 1, d.Message})
		}
	}
	return found
}

// without returns the errors that are not among old, in order of file. An edit moves
// lines, so an old error is known by its message, and by its line only among equals.
func (p problems) without(old problems) problems {
	fresh := problems{}
	for path, now := range p {
		places, messages := map[problem]int{}, map[string]int{}
		for _, e := range old[path] {
			places[e]++
			messages[e.message]++
		}
		var moved []problem
		for _, e := range now {
			if places[e] > 0 {
				places[e]--
				messages[e.message]--
			} else {
				moved = append(moved, e)
			}
		}
		for _, e := range moved {
			messages[e.message]--
			if messages[e.message] < 0 {
				fresh[path] = append(fresh[path], e)
			}
		}
	}
	return fresh
}

func (p problems) list() (all []problem) {
	for _, path := range slices.Sorted(maps.Keys(p)) {
		all = append(all, p[path]...)
	}
	return all
}
