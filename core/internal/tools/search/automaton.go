package search

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// maxStates bounds an automaton to a few megabytes.
const maxStates = 2000

// The assertions that hold at each end of a line, and those taken to hold anywhere.
const (
	atStart  = syntax.EmptyBeginLine | syntax.EmptyBeginText
	atEnd    = syntax.EmptyEndLine | syntax.EmptyEndText
	anywhere = syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary
)

// An automaton turns lines away at one table look-up a byte, many times faster
// than package regexp. It errs only towards a match: it takes word boundaries as
// met, and gives up at a byte that is not ASCII. Its states are made as lines
// need them, by any number of goroutines.
type automaton struct {
	prog *syntax.Prog
	// passed is the state of a line that may match, whatever follows.
	start, passed *state

	mu     sync.Mutex
	states map[string]*state // by their instructions
}

// A state is the instructions that wait for the next byte.
type state struct {
	next    [utf8.RuneSelf]atomic.Pointer[state]
	waiting []uint32
	// final says that a line which ends here may match.
	final bool
}

func newAutomaton(prog *syntax.Prog) *automaton {
	a := &automaton{prog: prog, passed: &state{final: true}, states: map[string]*state{}}
	a.start = a.state(nil, atStart)
	return a
}

// admits reports whether a line, without its ending, may match.
func (a *automaton) admits(line []byte) bool {
	s := a.start
	for _, b := range line {
		if s == a.passed || b >= utf8.RuneSelf {
			return true
		}
		next := s.next[b].Load()
		if next == nil {
			next = a.step(s, b)
			s.next[b].Store(next)
		}
		s = next
	}
	return s.final
}

func (a *automaton) step(from *state, b byte) *state {
	var reached []uint32
	for _, pc := range from.waiting {
		if inst := &a.prog.Inst[pc]; inst.Op != syntax.InstEmptyWidth && inst.MatchRune(rune(b)) {
			reached = append(reached, inst.Out)
		}
	}
	return a.state(reached, 0)
}

// state returns the state of some instructions, and of a match that starts here.
func (a *automaton) state(reached []uint32, holds syntax.EmptyOp) *state {
	waiting, matched := a.follow(append(reached, uint32(a.prog.Start)), holds)
	key := fmt.Sprint(waiting, holds)
	a.mu.Lock()
	defer a.mu.Unlock()
	if matched || len(a.states) == maxStates {
		return a.passed
	}
	if a.states[key] == nil {
		_, final := a.follow(slices.Clone(waiting), holds|atEnd)
		a.states[key] = &state{waiting: waiting, final: final}
	}
	return a.states[key]
}

// follow returns the instructions that those in todo lead to without taking a
// byte, and whether one of them is the match.
func (a *automaton) follow(todo []uint32, holds syntax.EmptyOp) (waiting []uint32, matched bool) {
	seen := make([]bool, len(a.prog.Inst))
	for i := 0; i < len(todo); i++ {
		pc := todo[i]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.prog.Inst[pc]; {
		case inst.Op == syntax.InstMatch:
			return nil, true
		case inst.Op == syntax.InstAlt || inst.Op == syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case inst.Op == syntax.InstNop || inst.Op == syntax.InstCapture ||
			inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^(holds|anywhere) == 0:
			todo = append(todo, inst.Out)
		default:
			waiting = append(waiting, pc)
		}
	}
	slices.Sort(waiting)
	return waiting, false
}
