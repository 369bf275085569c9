package shell

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// throughRunners returns the call within the likes of npx and python -m.
func throughRunners(c call) call {
	for range maxLayers {
		l, ok := unwrap(c)
		if !ok || l.kind == indirect {
			break
		}
		c = l.inner
	}
	return c
}

// findCheck reports whether a call is a test, build or lint run. The prefix is
// the fewest of its words that say so, or nil.
func findCheck(outer call) (prefix []string, ok bool) {
	inner := throughRunners(outer).args
	rewrites := slices.ContainsFunc(inner, func(arg string) bool { return listed("-w --write --fix", arg) })
	if rewrites || !toolchain.IsCheck(inner) {
		return nil, false
	}
	// A task runner alone, as in "make" or "make -j", could go on to run any task.
	namesTask := func(words []string) bool {
		return !listed(taskRunners, program(words)) || len(words) > 1 && !isFlag(words[len(words)-1]) && !isNumber(words[len(words)-1])
	}
	length := 1
	for !toolchain.IsCheck(inner[:length]) || !namesTask(inner[:length]) {
		length++
		if length > len(inner) {
			return nil, true
		}
	}
	runners := len(outer.args) - len(inner)
	return outer.args[:runners+length], true
}

// editsInPlace reports whether a call's whole purpose is to edit files.
func editsInPlace(args []string) bool {
	switch program(args) {
	case "sed", "perl":
		return hasLetter(args[1:], "i", "eIM") || hasLong(args[1:], "in-place")
	case "git":
		return slices.Contains(args, "apply")
	case "patch", "apply_patch":
		return true
	}
	return false
}
