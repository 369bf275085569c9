package toolchain

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// idlePrograms check nothing, whatever their arguments.
	idlePrograms = `echo printf true : cd pushd popd set export unset shift trap return local read wait sleep
		mkdir rm cp mv ln touch chmod cat tee pwd dirname basename realpath readlink mktemp uname date command which type`
	// generalCheckers build or lint in any toolchain.
	generalCheckers = "cc,gcc,g++,clang,clang++,clang-format,clang-tidy,cppcheck,shellcheck,codespell,typos"
	// checkNames are the names that projects give to tasks and scripts that check them.
	checkNames = "*test* *check* *lint* build* verify* validate* ci ci.*"
)

// IsCheck reports whether a command looks like a test, build or lint run. It is
// generous, so it must not decide whether work is verified.
func IsCheck(argv []string) bool {
	if len(argv) == 0 {
		return false
	}
	if testedBy(argv) != nil || onlyChecks(argv) {
		return true
	}
	isCheckName := func(word string) bool {
		return !strings.ContainsAny(word, " \n(") && matches(checkNames, path.Base(word))
	}
	switch program := path.Base(argv[0]); {
	case program == "make":
		isTarget := func(word string) bool {
			return word != "" && !strings.ContainsAny(word[:1], "-0123456789") && !strings.Contains(word, "=")
		}
		return !slices.ContainsFunc(argv[1:], isTarget) || slices.ContainsFunc(argv[1:], isCheckName) || slices.Contains(argv, "all")
	case matches("just task npm pnpm yarn bun rake composer "+interpreters, program):
		return slices.ContainsFunc(argv[1:], isCheckName)
	}
	return strings.Contains(argv[0], "/") && isCheckName(argv[0])
}

// testedBy returns the toolchain whose tests a call runs, or nil.
func testedBy(call []string) *toolchain {
	for _, t := range table() {
		if runsOneOf(t.runners, call) {
			return t
		}
	}
	return nil
}

// onlyChecks reports whether a call that runs no tests is a known build or lint run.
func onlyChecks(call []string) bool {
	return matches("*lint *fmt lint.* format.*", programName(call[0])) || runsOneOf(generalCheckers, call) || slices.ContainsFunc(table(), func(t *toolchain) bool { return runsOneOf(t.checkers, call) })
}

// isIdle reports whether a call checks nothing: it prints, tidies up or installs.
func isIdle(call []string) bool {
	if call[0] == "exit" {
		return len(call) == 1 || call[1] == "0" || call[1] == "1"
	}
	return matches(idlePrograms, call[0]) || len(call) > 1 && call[1] == "install" && !matches("mvn *mvnw", call[0]) ||
		slices.Contains(call, "pip") || slices.Contains(call, "--version")
}

// runsOneOf reports whether a call runs one of a list of commands. The program may
// follow a wrapper such as "uv run", and other words may come between its arguments.
func runsOneOf(commands string, call []string) bool {
	mayMatch := func(word string) bool { return strings.Contains(commands, programName(word)) }
	if !strings.HasPrefix(commands, "*") && !strings.Contains(commands, ",*") && !slices.ContainsFunc(call, mayMatch) {
		return false
	}
	if isIdle(call) || matches("git grep rg ls find sed head tail test", call[0]) {
		return false
	}
	for command := range strings.SplitSeq(commands, ",") {
		program, args, _ := strings.Cut(strings.TrimSpace(command), " ")
		i := slices.IndexFunc(call, func(word string) bool { return match(program, programName(word)) })
		if program != "" && i >= 0 && hasInOrder(call[i+1:], args) {
			return true
		}
	}
	return false
}

func programName(word string) string {
	return word[strings.LastIndexByte(word, '/')+1:]
}

func hasInOrder(words []string, patterns string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		i := slices.IndexFunc(words, func(word string) bool { return match(pattern, word) })
		if i < 0 {
			return false
		}
		words = words[i+1:]
	}
	return true
}

// parseCalls returns the words of each simple command in a shell script. What is
// not valid shell is split into lines and words.
func parseCalls(script string) (calls [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		for line := range strings.Lines(script) {
			if words := strings.Fields(line); len(words) > 0 && words[0][0] != '#' {
				calls = append(calls, words)
			}
		}
		return calls
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			words := make([]string, len(call.Args))
			for i, arg := range call.Args {
				words[i] = wordText(arg.Parts)
			}
			calls = append(calls, words)
		}
		return true
	})
	return calls
}

// wordText returns the literal text of a word. A word that is only a variable
// stands for the program of that name, as $CARGO usually does.
func wordText(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(wordText(part.Parts))
		case *syntax.ParamExp:
			if len(parts) == 1 && part.Param != nil {
				return strings.ToLower(part.Param.Value)
			}
		}
	}
	return text.String()
}

func quote(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		return "''" // only a NUL cannot be quoted, and no path has one
	}
	return quoted
}
