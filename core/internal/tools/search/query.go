package search

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
)

// maxQuery is the length in bytes of the longest query.
const maxQuery = 8 << 10

// A query decides which lines match. Go's regular expressions are slow, so they
// see only the lines that hold one of the query's needles and pass its automaton.
type query struct {
	re        *regexp.Regexp
	automaton *automaton
	// needles are strings of which every match holds one. There are none if
	// the expression has no such strings.
	needles []needle
	// certain says that a line with a needle always matches.
	certain  bool
	hasSlash bool
	// looksRegex marks a literal query that may have been meant as an expression.
	looksRegex bool
}

func compile(text string, regex bool) (*query, error) {
	if len(text) > maxQuery || strings.Contains(text, "\n") {
		return nil, errors.New(`the argument "query" must be a single line of at most 8 KiB; search for the most telling part`)
	}
	expr := text
	if !regex {
		expr = regexp.QuoteMeta(text)
	}
	q := &query{hasSlash: strings.Contains(text, "/"), looksRegex: !regex && strings.ContainsAny(text, `|*\^$`)}
	expr, fold := strings.CutPrefix(expr, "(?i)")
	ownFlags := regex && strings.Contains(strings.ReplaceAll(expr, "(?:", ""), "(?")
	fold = fold || lowerCase(expr)
	if fold {
		expr = "(?i)" + expr
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err == nil {
		q.re, err = regexp.Compile(expr)
	}
	if err != nil {
		return nil, fmt.Errorf(`the argument "query" is not an RE2 expression (%.200w); fix it, or leave "regex" out`, err)
	}
	prog, _ := syntax.Compile(tree.Simplify()) // as regexp.Compile just did
	q.automaton = newAutomaton(prog)
	set := extractor{fold}.literals(tree)
	if set.weight() > 0 {
		q.certain = set.whole && !ownFlags
		for _, text := range set.texts {
			q.needles = append(q.needles, newNeedle(text, fold))
		}
	}
	return q, nil
}

// lowerCase reports whether expr has no capital letter, apart from escapes such as \S.
func lowerCase(expr string) bool {
	escaped := false
	for _, r := range expr {
		if unicode.IsUpper(r) && !escaped {
			return false
		}
		escaped = r == '\\' && !escaped
	}
	return true
}

// matches reports whether a line that has one of the needles matches.
func (q *query) matches(line []byte) bool {
	return q.certain || q.automaton.admits(line) && q.re.Match(line)
}

func (q *query) matchesName(name string) bool {
	found := len(q.needles) == 0
	for i := range q.needles {
		found = found || q.needles[i].index([]byte(name)) >= 0
	}
	return found && q.re.MatchString(name)
}
