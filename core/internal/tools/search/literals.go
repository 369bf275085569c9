package search

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxLiterals bounds a set, since each of its strings costs a pass over a file.
const maxLiterals = 32

// A literalSet holds strings of which every match of an expression holds one.
// The zero set says nothing.
type literalSet struct {
	texts []string
	// whole says that the strings are exactly the matches.
	whole bool
}

// weight is how well the set turns lines away, and 0 if not at all.
func (s literalSet) weight() int {
	if len(s.texts) == 0 || slices.Contains(s.texts, "") {
		return 0
	}
	// Past a few bytes, fewer passes gain more than longer strings.
	shortest := len(slices.MinFunc(s.texts, func(a, b string) int { return len(a) - len(b) }))
	return (min(shortest, 6)*(maxLiterals+1)-len(s.texts))*64 + min(shortest, 63)
}

// An extractor finds the literals of expressions. With fold set they are for
// needles that ignore ASCII case.
type extractor struct{ fold bool }

func (e extractor) literals(re *syntax.Regexp) literalSet {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return literalSet{[]string{""}, true}
	case syntax.OpLiteral:
		parts := make([]literalSet, len(re.Rune))
		for i, r := range re.Rune {
			cases := []rune{r}
			for other := unicode.SimpleFold(r); other != r && re.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
				cases = append(cases, other)
			}
			parts[i] = e.oneOf(cases)
		}
		return sequence(parts)
	case syntax.OpCharClass:
		return e.class(re.Rune)
	case syntax.OpCapture:
		return e.literals(re.Sub[0])
	case syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpPlus || re.Min > 0 {
			return literalSet{texts: e.literals(re.Sub[0]).texts}
		}
	case syntax.OpConcat:
		return sequence(e.each(re.Sub))
	case syntax.OpAlternate:
		return choice(e.each(re.Sub))
	}
	return literalSet{}
}

func (e extractor) each(subs []*syntax.Regexp) (sets []literalSet) {
	for _, sub := range subs {
		sets = append(sets, e.literals(sub))
	}
	return sets
}

func (e extractor) class(ranges []rune) literalSet {
	var runes []rune
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			runes = append(runes, r)
			if len(runes) > 10 {
				return literalSet{}
			}
		}
	}
	return e.oneOf(runes)
}

func (e extractor) oneOf(runes []rune) literalSet {
	set := literalSet{whole: true}
	for _, r := range runes {
		switch {
		case r == '\n' || r == '\r' || r == utf8.RuneError:
			return literalSet{} // these do not stand for their bytes in a line
		case (r == 'ſ' || r == '\u212a') && len(runes) > 1:
			continue // a long s and the kelvin sign fold to s and k, and would double the set for each
		case e.fold && r < utf8.RuneSelf:
			r = unicode.ToLower(r)
		}
		if !slices.Contains(set.texts, string(r)) {
			set.texts = append(set.texts, string(r))
		}
	}
	return set
}

// sequence returns the best set for parts that match one after another.
func sequence(parts []literalSet) literalSet {
	var best literalSet
	consider := func(s literalSet) {
		if s.weight() > best.weight() {
			best = literalSet{texts: s.texts}
		}
	}
	run, whole := []string{""}, true
	for _, part := range parts {
		if part.whole && len(run)*len(part.texts) <= maxLiterals {
			run = product(run, part.texts)
			continue
		}
		consider(literalSet{texts: run})
		consider(part)
		run, whole = []string{""}, false
		if part.whole {
			run = part.texts
		}
	}
	if whole {
		return literalSet{run, true}
	}
	consider(literalSet{texts: run})
	return best
}

func product(starts, ends []string) (texts []string) {
	for _, start := range starts {
		for _, end := range ends {
			texts = append(texts, start+end)
		}
	}
	return texts
}

// choice returns the set for parts of which any may match.
func choice(parts []literalSet) literalSet {
	all := literalSet{whole: true}
	for _, part := range parts {
		all = literalSet{append(all.texts, part.texts...), all.whole && part.whole}
		if len(part.texts) == 0 || len(all.texts) > maxLiterals {
			return literalSet{}
		}
	}
	return all
}
