package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	cutNote      = "ran without the final head or tail, so that the exit code is the check's own"
	pipefailNote = "ran with pipefail, so it fails if the check fails or a filter matches nothing"
)

// A cut replaces the source between two offsets.
type cut struct {
	from, to int
	text     string
}

// A stage is a statement of a pipeline, with the operator that follows it.
type stage struct {
	*syntax.Stmt
	pipe syntax.BinCmdOperator
}

func isPipe(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }

// stagesOf flattens a pipeline, which the parser nests to the left.
func stagesOf(c *syntax.BinaryCmd) []stage {
	stages := []stage{{Stmt: c.Y}}
	for {
		inner, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || !isPipe(inner) || c.X.Negated || len(c.X.Redirs) > 0 {
			stages = append(stages, stage{c.X, c.Op})
			slices.Reverse(stages)
			return stages
		}
		stages, c = append(stages, stage{inner.Y, c.Op}), inner
	}
}

// pipeline walks a pipeline. Its exit code is that of its last stage, so where
// a verifier feeds filters, it plans a rewrite that brings out the verifier's.
func (a *analysis) pipeline(c *syntax.BinaryCmd, decisive bool) role {
	stages, dir, checks := stagesOf(c), a.dir, len(a.Checks)
	first := a.statement(stages[0].Stmt, decisive, false)
	feeds := len(a.Checks) > checks
	rest := inspects
	for i, s := range stages[1:] {
		a.dir = dir
		last := i == len(stages)-2
		rest = max(rest, a.statement(s.Stmt, decisive && last, feeds && last))
	}
	a.dir = dir
	switch {
	case feeds && rest == inspects && !a.Hides:
		a.planRewrite(stages)
	case feeds:
		a.Hides = true
	case len(a.Checks) > checks && max(first, rest) > verifies:
		a.unsure = true // the stages run at the same time
	}
	return max(first, rest)
}

// planRewrite drops the heads and tails that end a pipeline, since head can
// kill a verifier that would pass, and asks for pipefail if filters remain.
func (a *analysis) planRewrite(stages []stage) {
	last := len(stages) - 1
	kept := last
	for kept > 0 && a.onlyTrims(stages[kept], kept == last) {
		kept--
	}
	end := stages[kept]
	if strings.Contains(a.source, "<<") { // the text of a here-document may lie between the stages
		kept = last
	}
	a.pipefail = a.pipefail || kept > 0
	if kept == last {
		return
	}
	from, to := offset(end.Cmd.End()), offset(stages[last].Cmd.End())
	for _, rd := range end.Redirs {
		from = max(from, offset(rd.End()))
	}
	text := ""
	if log := stages[last].Redirs; len(log) > 0 {
		// The log takes the pipe's place, ahead of the stage's own redirects.
		to, text = max(to, offset(log[0].End())), " "+a.typed(log[0])
		if len(end.Redirs) > 0 {
			at := offset(end.Redirs[0].Pos())
			from, text = at, strings.TrimPrefix(text, " ")+" "+a.source[at:from]
		}
		if end.pipe == syntax.PipeAll {
			text += " 2>&1"
		}
	}
	a.cuts = append(a.cuts, cut{from, to, text})
}

// onlyTrims reports whether a stage is a head or tail of its input. The last
// stage may send its output to a file.
func (a *analysis) onlyTrims(s stage, last bool) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || !listed("head tail", call.Args[0].Lit()) {
		return false
	}
	for i, rd := range s.Redirs {
		if !last || i > 0 || rd.N != nil || rd.Op != syntax.RdrOut && rd.Op != syntax.AppOut {
			return false
		}
	}
	return !slices.ContainsFunc(call.Args[1:], func(w *syntax.Word) bool {
		return !isFlag(w.Lit()) && !isNumber(strings.TrimPrefix(w.Lit(), "+"))
	})
}

// rewrite applies the planned rewrites if the command then clears. Otherwise
// it runs as typed, and its pipelines hide their verifiers.
func (a *analysis) rewrite() {
	if !a.Clears {
		a.Hides = a.Hides || a.pipefail || len(a.cuts) > 0
		return
	}
	var notes []string
	if len(a.cuts) > 0 {
		var run strings.Builder
		done := 0
		for _, c := range a.cuts {
			run.WriteString(a.source[done:c.from] + c.text)
			done = c.to
		}
		a.Run, notes = run.String()+a.source[done:], append(notes, cutNote)
	}
	if a.pipefail {
		// A shell that lacks the option exits here, with an error.
		a.Run, notes = "set -o pipefail; "+a.Run, append(notes, pipefailNote)
	}
	a.Note = strings.Join(notes, "; ")
}
