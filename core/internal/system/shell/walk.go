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
	sets          // variables only, which a verifier may need
	verifies
	installs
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
//
// A statement is decisive if the whole command exits 0 only when that
// statement ran and did too.
type analysis struct {
	Command
	source string
	start  string // the caller's folder
	named  []Part // what the caller counts as verifiers
	budget *int

	dir    string // the shell's folder if every cd worked, or "" if unknown
	moves  int    // how many times it may have changed
	depth  int
	layers int

	unsure   bool // exit 0 does not show that the checks saw the final files
	cuts     []cut
	pipefail bool
}

func (a *analysis) sequence(stmts []*syntax.Stmt, decisive bool) role {
	a.Chain = a.Chain && len(stmts) == 1
	r := inspects
	for i, s := range stmts {
		r = max(r, a.statement(s, decisive && i == len(stmts)-1, false))
	}
	return r
}

// statement walks s. If it filters a verifier's output, then like a verifier
// it may write a log without being a mutation.
func (a *analysis) statement(s *syntax.Stmt, decisive, filter bool) role {
	if a.depth >= maxDepth {
		a.Unparsed = true
		return mutates
	}
	a.depth++
	defer func() { a.depth-- }()

	dir, checks := a.dir, len(a.Checks)
	files, r := a.redirects(s)
	r = max(r, a.command(s.Cmd, decisive && !s.Negated && !s.Background))
	if files && !filter && r < verifies {
		r = mutates
	}
	if s.Background {
		a.dir, a.unsure, r = dir, true, mutates
	}
	a.Chain = a.Chain && !files && !s.Negated && !s.Background
	a.unsure = a.unsure || r >= installs && checks > 0 && len(a.Checks) == checks
	return r
}

func (a *analysis) command(cmd syntax.Command, decisive bool) role {
	switch c := cmd.(type) {
	case nil:
		return mutates
	case *syntax.CallExpr:
		return a.simple(c, decisive)
	case *syntax.DeclClause:
		return a.declaration(c)
	case *syntax.BinaryCmd:
		return a.binary(c, decisive)
	case *syntax.Block:
		a.Chain = false
		return a.sequence(c.Stmts, decisive)
	case *syntax.Subshell:
		defer func(dir string) { a.dir, a.Chain = dir, false }(a.dir)
		return a.sequence(c.Stmts, decisive)
	case *syntax.TimeClause:
		a.Chain = false
		if c.Stmt != nil {
			return a.statement(c.Stmt, decisive, false)
		}
	case *syntax.FuncDecl, *syntax.CoprocClause:
		a.unsure = true
	}
	return a.opaque(cmd)
}

func (a *analysis) binary(c *syntax.BinaryCmd, decisive bool) role {
	a.Chain = a.Chain && c.Op == syntax.AndStmt
	if isPipe(c) {
		return a.pipeline(c, decisive)
	}
	decisive = decisive && c.Op == syntax.AndStmt
	return max(a.statement(c.X, decisive, false), a.statement(c.Y, decisive, false))
}

// opaque walks a construct that is not followed in detail, for the statements
// within it. Loops and arithmetic can assign to any variable, PATH included.
func (a *analysis) opaque(node syntax.Node) role {
	a.Opaque, a.Chain = true, false
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Stmt:
			a.statement(n, false, false)
			return false
		case *syntax.CmdSubst:
			defer func(dir string) { a.dir = dir }(a.dir)
			a.sequence(n.Stmts, false)
			return false
		case *syntax.ProcSubst:
			a.unsure = true // it runs alongside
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
