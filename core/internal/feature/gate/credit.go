package gate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/tool"
)

// toolchains group the programs that check the same kind of project. Any other,
// such as make, may check every kind.
var toolchains = []string{
	"go golangci-lint",
	"cargo",
	"npm pnpm yarn bun npx deno node tsc eslint jest vitest",
	"python python3 pytest uv poetry pdm ruff mypy",
	"markdownlint-cli2",
}

const (
	// steering starts the words that can put another program in a check's place,
	// or have it skip its work.
	steering = "SHELL= BASH_ENV= MAKEFLAGS= MAKEFILES= PYTEST_ADDOPTS= npm_config_script --script-shell -exec -toolexec -overlay"
	// otherRules start the flags that have make or just read other rules than the project's.
	otherRules = "-f -E --file --makefile --justfile --eval"
	// installed is part of a path at which a toolchain is usually found.
	installed = "/usr/ /opt/ /nix/ venv/ node_modules/.bin .cargo/ .nvm/ gradlew mvnw"
	// quiet flags, and the words before a script or module, do not change what a check covers.
	quiet = "-v -vv -q -x -s --verbose --quiet --silent -count=1 run python python3 -m npx"
	// choosing starts the flags with which a build takes in code that the tests may not.
	choosing = "-tags -race -C -mod -gcflags -ldflags -buildmode -p -F -r --features --all --no-default --target --release --profile " +
		"--example --bin --bench --package --workspace --manifest-path --locked --frozen"
	// filters are followed by the names of the tests to run.
	filters = "-run -k -t"
	// lockfiles end the names of files that a toolchain updates by itself.
	lockfiles = ".lock -lock.json -lock.yaml .sum"
)

// matches reports whether text stands in a relation to any word of list.
func matches(text, list string, related func(text, word string) bool) bool {
	return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return related(text, word) })
}

func equal(a, b string) bool { return a == b }

// programOf returns the first word that is not a setting.
func programOf(words []string) string {
	if i := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") }); i >= 0 {
		return words[i]
	}
	return ""
}

// steered reports whether a command's checks may not be what their names say.
func (g *Gate) steered(command shell.Command, checks []shell.Check) bool {
	return slices.ContainsFunc(command.Parts, steers) || slices.ContainsFunc(checks, func(c shell.Check) bool {
		program := programOf(strings.Fields(c.Text))
		return strings.Contains(program, "/") && !matches(program, installed, strings.Contains) && !g.isProjectCheck(c)
	})
}

func steers(part shell.Part) bool {
	words := part.Forms[0]
	switch program := part.Program(); {
	case part.Harmless:
		return false
	case program == "source" || program == ".":
		return !matches(words[len(words)-1], installed+" /activate .env", strings.Contains)
	case program == "make" || program == "just":
		if slices.ContainsFunc(words, func(word string) bool { return matches(word, otherRules, strings.HasPrefix) }) {
			return true
		}
	}
	return slices.ContainsFunc(words, func(word string) bool {
		if path, ok := strings.CutPrefix(word, "PATH="); ok {
			first, _, _ := strings.Cut(path, ":")
			return first != "$PATH" && !matches(first, installed, strings.Contains)
		}
		return matches(strings.TrimPrefix(word, "GOFLAGS="), steering, strings.HasPrefix) || word == "GOFLAGS=-n"
	})
}

// rewritesCode reports whether changes are more than a check leaves in passing.
func rewritesCode(r event.FilesChanged) bool {
	return r.Code && slices.ContainsFunc(r.Changes, func(c event.FileChange) bool {
		return c.Kind != event.FileAdded && !IsProse(c.Path) && !matches(c.Path, lockfiles, strings.HasSuffix)
	})
}

func toolchainOf(command string) int {
	program := filepath.Base(programOf(strings.Fields(command)))
	return slices.IndexFunc(toolchains, func(names string) bool { return matches(program, names, equal) })
}

// reaches reports whether a check says anything about a project. In a monorepo,
// one project's tests do not answer for another's.
func reaches(c shell.Check, project event.Check) bool {
	own, theirs := toolchainOf(c.Text), toolchainOf(project.Command)
	switch above := tool.Workspace(c.Dir); {
	case c.Dir == project.Dir:
		return true
	case tool.Workspace(project.Dir).Contains(c.Dir):
		return own == theirs || theirs < 0
	case !above.Contains(project.Dir):
		return false
	case own == toolchainOf("go"): // whose ./... stops at another module
		return own == theirs && (strings.Contains(c.Text, above.Show(project.Dir)) || matches(c.Text, "work all", strings.HasSuffix))
	}
	return own == theirs || own < 0
}

// covers reports whether a project verifier answers for a check that failed: one
// of its kind, in its folder and in no other project below that.
func (g *Gate) covers(project, failed shell.Check) bool {
	top := tool.Workspace(project.Dir)
	nearer := func(known event.Check) bool {
		return known.Dir != project.Dir && top.Contains(known.Dir) && tool.Workspace(known.Dir).Contains(failed.Dir) && !reaches(project, known)
	}
	own, theirs := toolchainOf(project.Text), toolchainOf(failed.Text)
	return top.Contains(failed.Dir) && !slices.ContainsFunc(g.known, nearer) &&
		(project.Dir == failed.Dir || own == theirs || min(own, theirs) < 0) &&
		(project.Kind == failed.Kind || compiles(project, failed))
}

// compiles reports whether tests cannot pass without a build passing too. Some flags
// and any setting may choose other code, and a build script may do anything.
func compiles(tests, build shell.Check) bool {
	program := programOf(strings.Fields(tests.Text))
	return tests.Kind == shell.Test && build.Kind == shell.Build && (program == "go" || program == "cargo") &&
		strings.HasPrefix(build.Text, program+" ") &&
		!slices.ContainsFunc(strings.Fields(build.Text), func(word string) bool { return matches(word, choosing, strings.HasPrefix) })
}

// repeats reports whether a check that passed ran all that one which failed did.
func repeats(passed, failed shell.Check) bool {
	gist := func(c shell.Check) []string {
		return slices.DeleteFunc(strings.Fields(c.Text), func(word string) bool { return matches(word, quiet, equal) })
	}
	ran, owed := gist(passed), gist(failed)
	i := slices.IndexFunc(owed, func(word string) bool { return matches(word, filters, equal) })
	if i >= 0 && i+1 < len(owed) && !slices.Contains(ran, owed[i]) {
		owed = slices.Delete(owed, i, i+2)
	}
	return passed.Dir == failed.Dir && slices.Equal(ran, owed)
}
