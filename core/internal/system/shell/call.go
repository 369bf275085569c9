package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A call is a simple command.
type call struct {
	env   []word // NAME=value
	words []word
	args  []string // the text of words
	dir   string
}

// from returns the call made by the last arguments of c.
func (c call) from(rest []string) call {
	c.words, c.args = c.words[len(c.args)-len(rest):], rest
	return c
}

func (a *analysis) simple(expr *syntax.CallExpr) role {
	c := call{dir: a.dir, words: make([]word, len(expr.Args))}
	for _, assign := range expr.Assigns {
		c.env = append(c.env, a.assignment(assign))
	}
	for i, w := range expr.Args {
		c.words[i] = a.word(w)
	}
	if len(c.words) == 0 {
		return a.setting(nil, c.env)
	}
	c.args = texts(c.words)

	part, c := peel(c)
	part.Dir = workFolder(c)
	a.operands(c.args, part.Dir)
	r := a.judge(c, &part)
	if !part.Harmless || c.args[0] == "git" {
		part.Behind = a.behind(c.args, c.dir, a.layers)
	}
	if len(part.bare()) > len(c.args) { // it has settings that matter
		part.Behind, part.Prefix = append(part.Behind, c.args), nil
	}
	a.follow(c)
	a.Parts = append(a.Parts, part)
	if highestKind(c.env) == computed {
		return mutates
	}
	return r
}

// peel takes off the wrappers that change nothing about what a call may do.
func peel(c call) (Part, call) {
	part := Part{Forms: [][]string{c.args}}
	if len(c.env) > 0 {
		part.Forms = [][]string{append(texts(c.env), c.args...), c.form()}
	}
	for range maxLayers {
		l, ok := unwrap(c)
		if !ok || l.kind != transparent || strings.Contains(c.args[0], "/") {
			break
		}
		c = l.inner
		part.Forms = append(part.Forms, c.form())
	}
	return part, c
}

// form spells the call with only those settings that matter.
func (c call) form() []string {
	return append(texts(slices.DeleteFunc(slices.Clone(c.env), isInert)), c.args...)
}

// judge returns the role of a call.
func (a *analysis) judge(c call, part *Part) role {
	flagged := slices.ContainsFunc(c.words, a.yieldsFlag)
	part.Harmless = !flagged && len(c.env) == 0 && isInspection(c)
	part.Prefix = taskPrefix(c.args)
	if part.Harmless {
		return inspects
	}
	a.Edits = a.Edits || editsInPlace(c.args)
	prefix, isCheck := findCheck(c)
	a.Checks = a.Checks || isCheck
	known := highestKind(c.words) <= pattern && (!flagged || a.start == "")
	if !isCheck || !known {
		return mutates
	}
	if len(prefix) > len(part.Prefix) {
		part.Prefix = plain(prefix)
	}
	return verifies
}
