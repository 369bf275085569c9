package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Many variables choose what runs, so a setting is inert only if its value is
// a mere switch and its name is not one that would read even "1" as a file.
const (
	switchValues = "true false yes no on off always never test development production debug info trace full C"
	fileNameEnds = "PATH HOME DIR FILE ROOT CONFIG SHELL PAGER EDITOR WRAPPER"
	fileNames    = "ENV BASH_ENV IFS CC CXX MAKE MAKEFILES RUSTC GOENV GOWORK PYTHONSTARTUP"
)

func isInert(setting word) bool {
	name, value, _ := strings.Cut(setting.text, "=")
	if setting.kind != literal || !syntax.ValidName(name) || !isNumber(value) && !listed(switchValues, value) {
		return false
	}
	name = strings.ToUpper(name)
	family, _, _ := strings.Cut(name, "_")
	return !listed(fileNames, name) && !listed("LD DYLD GIT BASH NPM", family) &&
		!slices.ContainsFunc(strings.Fields(fileNameEnds), func(end string) bool { return strings.HasSuffix(name, end) })
}

// assignment reads NAME=value as one word.
func (a *analysis) assignment(assign *syntax.Assign) word {
	typed := a.typed(assign)
	switch {
	case assign.Name == nil: // a flag of export, or an argument in quotes
		w := a.word(assign.Value)
		w.kind, a.Opaque = computed, true
		return w
	case assign.Index != nil || assign.Array != nil:
		a.opaque(assign)
		return word{kind: computed, text: typed, typed: typed}
	case assign.Value == nil:
		return word{text: typed, typed: typed}
	}
	w := a.word(assign.Value)
	if assign.Append {
		w.kind = max(w.kind, variable)
	}
	return word{kind: w.kind, text: assign.Name.Value + "=" + w.text, typed: typed}
}

// declaration walks export, declare and the like.
func (a *analysis) declaration(d *syntax.DeclClause) role {
	var env []word
	for _, assign := range d.Args {
		env = append(env, a.assignment(assign))
	}
	return a.setting([]string{d.Variant.Value}, env)
}

// setting records a command that only sets variables.
func (a *analysis) setting(builtin []string, env []word) role {
	inert := len(env) > 0 && !slices.ContainsFunc(env, func(w word) bool { return !isInert(w) })
	a.Parts = append(a.Parts, Part{Forms: [][]string{append(builtin, texts(env)...)}, Harmless: inert, Dir: a.dir})
	if highestKind(env) == computed {
		return mutates
	}
	return sets
}
