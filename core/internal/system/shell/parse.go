package shell

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The bounds past which a command is left unparsed.
const (
	maxSize   = 256 << 10 // bytes of command: twice what Linux passes to bash -c
	maxWork   = 4 << 20   // bytes of scripts parsed and paths built
	maxDepth  = 500       // statements within statements
	maxLayers = 8         // wrappers around wrappers
	maxFrames = 5000      // calls on the parser's stack
)

// parse returns the statements of the source, or marks it as unparsed.
func (a *analysis) parse() []*syntax.Stmt {
	if len(a.source) > maxSize || isAmbiguous(a.source) || !a.spend(len(a.source)) {
		a.Unparsed = true
		return nil
	}
	hasComment := strings.Contains(a.source, "#")
	file, err := syntax.NewParser(syntax.KeepComments(hasComment)).Parse(shallowReader{strings.NewReader(a.source)}, "")
	if err != nil {
		a.Unparsed = true
		return nil
	}
	if hasComment {
		for node := range syntax.Preorder(file) {
			if c, ok := node.(*syntax.Comment); ok && a.misread(c) {
				a.Unparsed = true
			}
		}
	}
	return file.Stmts
}

// isAmbiguous reports text on which the parser and bash disagree. The parser
// skips NUL, takes a carriage return for a space, and misses a substitution
// that has a line break after its $.
func isAmbiguous(source string) bool {
	return strings.ContainsAny(source, "\r\x00") || strings.Contains(source, "$\\\n")
}

// misread reports whether bash may see a command where the parser saw none: a
// backslash does not continue a comment, and a # that ends a word starts none.
func (a *analysis) misread(c *syntax.Comment) bool {
	before := a.source[:min(offset(c.Hash), len(a.source))]
	return strings.HasSuffix(c.Text, "\\\n") || strings.HasSuffix(before, "\\\n") ||
		before != "" && !strings.ContainsAny(before[len(before)-1:], " \t\n;&|(")
}

// spend takes n from the budget for the whole command, and reports whether any is left.
func (a *analysis) spend(n int) bool {
	*a.budget -= n
	a.Unparsed = a.Unparsed || *a.budget < 0
	return *a.budget >= 0
}

// shallowReader fails once its caller's stack is deep. The parser recurses
// without limit but reads in small pieces, so this bounds its nesting.
type shallowReader struct{ text *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if midway := r.text.Len() > 0 && int64(r.text.Len()) < r.text.Size(); midway && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errors.New("nested too deeply")
	}
	return r.text.Read(p)
}

func offset(p syntax.Pos) int { return int(p.Offset()) }

// typed returns a node as the source has it.
func (a *analysis) typed(n syntax.Node) string {
	end := min(offset(n.End()), len(a.source))
	return a.source[min(offset(n.Pos()), end):end]
}
