package diff

import (
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// window is how many lines a side go-diff is given at a time. Its cost is
// quadratic and its own remedy is a wall-clock timeout, which would make a diff
// depend on the machine's load.
const window = 128

// A Pair holds the indexes of a line that two texts share.
type Pair struct{ A, B int }

// Common returns, in order, the lines that survive a change from a to b. It
// takes about linear time, so for a large change it may miss a few.
func Common(a, b []string) []Pair {
	x, y, kinds := number(a, b)
	inX, inY := tally(x, kinds), tally(y, kinds)
	// A line on one side only cannot survive, and most changed lines are such.
	x = slices.DeleteFunc(x, func(l line) bool { return inY[l.kind].count == 0 })
	y = slices.DeleteFunc(y, func(l line) bool { return inX[l.kind].count == 0 })

	pairs := make([]Pair, 0, min(len(x), len(y)))
	var next Pair
	if max(len(x), len(y)) > window {
		for _, p := range landmarks(x, tally(x, kinds), tally(y, kinds)) {
			pairs = align(pairs, x[next.A:p.A], y[next.B:p.B])
			pairs = append(pairs, Pair{x[p.A].index, y[p.B].index})
			next = Pair{p.A + 1, p.B + 1}
		}
	}
	return align(pairs, x[next.A:], y[next.B:])
}

// A line stands for its text by a number that equal lines share.
type line struct{ index, kind int }

func number(a, b []string) (x, y []line, kinds int) {
	ids := make(map[string]int, len(a))
	x, y = make([]line, len(a)), make([]line, len(b))
	for i, text := range a {
		id, ok := ids[text]
		if !ok {
			id = len(ids)
			ids[text] = id
		}
		x[i] = line{i, id}
	}
	for i, text := range b {
		id, ok := ids[text]
		if !ok {
			id = len(ids) // one kind for all that a lacks
		}
		y[i] = line{i, id}
	}
	return x, y, len(ids) + 1
}

type occurrence struct{ count, last int }

func tally(lines []line, kinds int) []occurrence {
	seen := make([]occurrence, kinds)
	for i, l := range lines {
		seen[l.kind] = occurrence{seen[l.kind].count + 1, i}
	}
	return seen
}

// landmarks returns the longest run of lines that occur once on each side and
// in the same order. They keep the windows in step across a large change.
func landmarks(x []line, inX, inY []occurrence) []Pair {
	var ends []int // ends[n] is where in x the best run of n+1 lines ends
	previous := make([]int, len(x))
	other := func(i int) int { return inY[x[i].kind].last }
	for i, l := range x {
		if inX[l.kind].count != 1 || inY[l.kind].count != 1 {
			continue
		}
		n := sort.Search(len(ends), func(n int) bool { return other(ends[n]) > other(i) })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, 0)
		}
		ends[n] = i
	}
	run := make([]Pair, len(ends))
	for n := range slices.Backward(ends) {
		run[n] = Pair{ends[n], other(ends[n])}
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return run
}

// align appends to pairs the lines that x and y share.
func align(pairs []Pair, x, y []line) []Pair {
	for len(x) > 0 && len(y) > 0 {
		if x[0].kind == y[0].kind {
			pairs = append(pairs, Pair{x[0].index, y[0].index})
			x, y = x[1:], y[1:]
			continue
		}
		n, m := min(len(x), window), min(len(y), window)
		whole := n == len(x) && m == len(y)
		next := Pair{n, m}
		for i, p := range myers(x[:n], y[:m]) {
			// Near the far edge a window misleads, so that part is compared again.
			if !whole && i > 0 && p.A+p.B > window*3/2 {
				break
			}
			pairs = append(pairs, Pair{x[p.A].index, y[p.B].index})
			next = Pair{p.A + 1, p.B + 1}
		}
		x, y = x[next.A:], y[next.B:]
	}
	return pairs
}

// myers has go-diff compare two windows. Each line goes in as one small rune,
// since go-diff corrupts invalid UTF-8 and runs out of runes for a large file.
func myers(x, y []line) (pairs []Pair) {
	runes := map[int]rune{}
	spell := func(lines []line) []rune {
		text := make([]rune, len(lines))
		for i, l := range lines {
			if runes[l.kind] == 0 {
				runes[l.kind] = rune(len(runes) + 1)
			}
			text[i] = runes[l.kind]
		}
		return text
	}
	var at Pair
	for _, d := range new(diffmatchpatch.DiffMatchPatch).DiffMainRunes(spell(x), spell(y), false) {
		for range utf8.RuneCountInString(d.Text) {
			if d.Type == diffmatchpatch.DiffEqual {
				pairs = append(pairs, at)
			}
			if d.Type != diffmatchpatch.DiffInsert {
				at.A++
			}
			if d.Type != diffmatchpatch.DiffDelete {
				at.B++
			}
		}
	}
	return pairs
}
