package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vtcode-go/vtcode/core/event"
)

// A role is what a statement does. A compound has the highest of its parts'.
type role int

const (
	inspects role = iota
	sets          // variables only, which a check may need
	verifies
	mutates
)

func (r role) class() event.Class {
	switch r {
	case inspects:
		return event.Inspection
	case verifies:
		return event.Verifier
	default:
		return event.Mutation
	}
}

// analysis fills in a Command by walking its statements in the order they run.
type analysis struct {
	Command
	source string
	start  string // the caller's folder
	budget *int

	dir    string // the shell's folder if every cd worked, or "" if unknown
	moves  int    // how many times it may have changed
	depth  int
	layers int
}

func (a *analysis) sequence(stmts []*syntax.Stmt) role {
	a.Chain = a.Chain && len(stmts) == 1
	r := inspects
	for _, s := range stmts {
		r = max(r, a.statement(s))
	}
	return r
}

// statement walks s. A check may write its output to a file without being a mutation.
func (a *analysis) statement(s *syntax.Stmt) role {
	if a.depth >= maxDepth {
		a.Unparsed = true
		return mutates
	}
	a.depth++
	defer func() { a.depth-- }()

	dir := a.dir
	files, r := a.redirects(s)
	r = max(r, a.command(s.Cmd))
	if files && r < verifies {
		r = mutates
	}
	if s.Background {
		a.dir, r = dir, mutates
	}
	a.Chain = a.Chain && !files && !s.Negated && !s.Background
	return r
}

func (a *analysis) command(cmd syntax.Command) role {
	switch c := cmd.(type) {
	case nil:
		return mutates
	case *syntax.CallExpr:
		return a.simple(c)
	case *syntax.DeclClause:
		return a.declaration(c)
	case *syntax.BinaryCmd:
		return a.binary(c)
	case *syntax.Block:
		a.Chain = false
		return a.sequence(c.Stmts)
	case *syntax.Subshell:
		defer func(dir string) { a.dir, a.Chain = dir, false }(a.dir)
		return a.sequence(c.Stmts)
	case *syntax.TimeClause:
		a.Chain = false
		if c.Stmt != nil {
			return a.statement(c.Stmt)
		}
	}
	return a.opaque(cmd)
}

func (a *analysis) binary(c *syntax.BinaryCmd) role {
	a.Chain = a.Chain && c.Op == syntax.AndStmt
	if c.Op != syntax.Pipe && c.Op != syntax.PipeAll {
		return max(a.statement(c.X), a.statement(c.Y))
	}
	// Each side of a pipe runs in a shell of its own, so a cd there does not last.
	dir := a.dir
	left := a.statement(c.X)
	a.dir = dir
	right := a.statement(c.Y)
	a.dir = dir
	return max(left, right)
}

// opaque walks a construct that is not followed in detail, for the statements
// within it. Loops and arithmetic can assign to any variable, PATH included.
func (a *analysis) opaque(node syntax.Node) role {
	a.Opaque, a.Chain = true, false
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Stmt:
			a.statement(n)
			return false
		case *syntax.CmdSubst:
			defer func(dir string) { a.dir = dir }(a.dir)
			a.sequence(n.Stmts)
			return false
		}
		return true
	})
	return mutates
}

// redirects records the redirects of s. It reports whether any reaches a file
// or a here-document, and the role of their expansions.
func (a *analysis) redirects(s *syntax.Stmt) (files bool, r role) {
	for _, rd := range s.Redirs {
		w := a.word(rd.Word)
		if w.kind == computed || rd.Hdoc != nil && a.word(rd.Hdoc).kind == computed || isTricky(s, rd, w) {
			a.Opaque, r = true, mutates
		}
		switch {
		case rd.Op == syntax.Hdoc || rd.Op == syntax.DashHdoc || rd.Op == syntax.WordHdoc:
			files = true
		case w.kind == literal && w.text == "/dev/null":
		case (rd.Op == syntax.DplOut || rd.Op == syntax.DplIn) && (w.text == "-" || isNumber(w.text)):
		case rd.Op == syntax.RdrIn:
			files = true
			a.Paths = a.appendPath(a.Paths, a.dir, w.text)
			a.Opaque = a.Opaque || w.kind != literal
		default:
			files = true
			a.Writes = a.appendPath(a.Writes, a.dir, w.text)
			a.Opaque = a.Opaque || w.kind != literal || a.moves > 0 && !isRooted(w.text)
		}
	}
	return files, r
}

// isTricky reports whether a redirect does more than it seems to: {name}> sets
// a variable, /dev/tcp is the network, and to plain sh the words after &> are
// another command.
func isTricky(s *syntax.Stmt, rd *syntax.Redirect, target word) bool {
	return rd.N != nil && !isNumber(rd.N.Value) ||
		strings.HasPrefix(target.text, "/dev/tcp/") || strings.HasPrefix(target.text, "/dev/udp/") ||
		(rd.Op == syntax.RdrAll || rd.Op == syntax.AppAll) && s.Cmd != nil && s.Cmd.End().After(rd.OpPos)
}

func isSimple(stmts []*syntax.Stmt) bool {
	if len(stmts) != 1 || stmts[0].Negated || stmts[0].Background {
		return false
	}
	_, ok := stmts[0].Cmd.(*syntax.CallExpr)
	return ok
}
