package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// derailers are builtins after which the shell may skip, replace or overrule a verifier.
const derailers = "exit logout return exec eval trap alias set shopt enable hash builtin kill"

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

func (a *analysis) simple(expr *syntax.CallExpr, decisive bool) role {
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
	r := a.judge(c, &part, decisive)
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

// judge returns the role of a call, and records it if it is a check.
func (a *analysis) judge(c call, part *Part, decisive bool) role {
	flagged := slices.ContainsFunc(c.words, a.yieldsFlag)
	part.Harmless = !flagged && len(c.env) == 0 && isInspection(c)
	named := !listed("cd set", c.args[0]) && part.among(a.named)
	if part.Harmless && !named {
		part.Prefix = taskPrefix(c.args)
		return inspects
	}
	known := highestKind(c.words) <= pattern && (!flagged || a.start == "")
	check, prefix, ok := findCheck(c)
	switch {
	case ok && known:
		part.Prefix = plain(prefix)
	case named:
		check = Check{Test, spell(c.env, c.words), c.dir}
	default:
		part.Prefix = taskPrefix(c.args)
		a.unsure = a.unsure || listed(derailers, c.args[0])
		if known && isInstall(c) {
			return installs
		}
		return mutates
	}
	a.Checks = append(a.Checks, check)
	a.Hides = a.Hides || !decisive
	a.unsure = a.unsure || check.Dir == ""
	return verifies
}

// spell writes a call for a shell to read again.
func spell(env, words []word) string {
	out := make([]string, 0, len(env)+len(words))
	for _, w := range env {
		if name, value, _ := strings.Cut(w.text, "="); w.kind == literal && !strings.Contains(value, "~") {
			w.typed = name + "=" + word{text: value}.quoted()
		}
		out = append(out, w.typed)
	}
	for _, w := range words {
		out = append(out, w.quoted())
	}
	return strings.Join(out, " ")
}
