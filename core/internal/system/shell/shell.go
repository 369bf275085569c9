// Package shell parses a bash command and says what it would do: whether it
// only reads, which verifiers it runs and whether its exit code speaks for
// them, and which programs and files it names.
//
// Whatever cannot be proved is a mutation.
package shell

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// Command is what is known about a shell command before it runs.
//
// Its paths and folders use slashes. Each is absolute, starts with "~" for the
// home folder, or is relative to the folder that the command starts in.
type Command struct {
	Class event.Class
	// Search marks a standalone grep or rg, whose exit code 1 means no match.
	Search bool
	// Run is the text to run: the command itself, or a rewrite whose exit code
	// is its verifier's.
	Run string
	// Note tells the model how Run differs from the command, if it does.
	Note string

	// Checks are the verifiers that the command runs, in order.
	Checks []Check
	// Clears says that if Run exits 0, there were checks and all of them
	// passed, after any mutation in the command.
	Clears bool
	// Hides says that Run can exit 0 although a check failed or never ran.
	Hides bool
	// Install marks a mutation whose only changes are dependency installs.
	Install bool
	// Chain marks one plain command, or several joined only by &&.
	Chain bool

	// Parts are the simple commands, those in subshells, substitutions and
	// loops included.
	Parts []Part
	// Paths are the operands that may name a file, and the files that are
	// redirected in. Globs are left as typed.
	Paths []string
	// Writes are the files that output is redirected to.
	Writes []string
	// Opaque says that Parts and Writes may not be all that the command does,
	// as when it has a substitution or a loop.
	Opaque bool
	// Unparsed says that the command, or a script within it, is malformed or
	// too big, so that Parts may miss what is there in plain sight.
	Unparsed bool
}

// Kind is what a verifier checks.
type Kind string

// The kinds of verifier.
const (
	Test  Kind = "test"
	Build Kind = "build"
	Lint  Kind = "lint"
)

// Check is one run of a verifier. Two runs of the same check are equal.
type Check struct {
	Kind Kind
	// Text runs the check in Dir. It has uniform quoting and spacing, and no
	// redirects, timeout or flag that chooses the folder.
	Text string
	// Dir is the folder that the check runs in, or "" if that is not known.
	Dir string
}

// Part is one simple command, as lists of words without their quotes. An
// expansion is left as typed.
type Part struct {
	// Forms are spellings that do the same: first as typed, then without
	// timeout, env and settings such as CI=1.
	Forms [][]string
	// Behind are the commands that it runs in some other way: through sudo,
	// xargs or bash -c, by a path, or with settings such as PATH=bin.
	Behind [][]string
	// Harmless marks a part that, but for redirects, is an inspection or only
	// sets variables that cannot choose what runs.
	Harmless bool
	// Prefix is the start of the last form that names one task, such as
	// "go test". It is nil where any such start could do anything at all.
	Prefix []string
	// Dir is the folder that it works in, or "" if that is not known.
	Dir string
}

// Analyze parses cmd, which would start in the folder dir.
//
// It reads dir only to see that no glob there yields a flag. If dir is "" it
// does no I/O, and a command with such a glob is never an inspection.
//
// Each of extra is a command that counts as a verifier, wherever cmd runs all
// of it. To learn whether cmd did, compare its Checks with those of
// Analyze(extra, "", extra).
func Analyze(cmd, dir string, extra ...string) Command {
	c := analyze(cmd, dir, nil)
	var named []Part
	for _, text := range extra {
		text = strings.TrimSpace(text)
		e := analyze(text, "", nil)
		switch {
		case e.Chain && !slices.ContainsFunc(e.Parts, func(p Part) bool { return !p.among(c.Parts) }):
			named = append(named, e.Parts...)
		case text != "" && text == strings.TrimSpace(cmd):
			c.Class, c.Checks = event.Verifier, []Check{{Test, text, "."}}
			c.Clears, c.Hides, c.Install = true, false, false
			return c
		}
	}
	if named != nil {
		return analyze(cmd, dir, named)
	}
	return c
}

// Words returns the words of cmd as a [Part] spells them, if it is one simple
// command with no substitution or file redirect.
func Words(cmd string) ([]string, bool) {
	c := analyze(cmd, "", nil)
	if !c.Chain || len(c.Parts) != 1 {
		return nil, false
	}
	return c.Parts[0].Forms[0], true
}

// Program returns the base name of the program in the part's last form.
func (p Part) Program() string { return program(p.bare()) }

func (p Part) bare() []string { return p.Forms[len(p.Forms)-1] }

func (p Part) among(parts []Part) bool {
	return slices.ContainsFunc(parts, func(q Part) bool { return slices.Equal(p.bare(), q.bare()) })
}

func analyze(cmd, dir string, named []Part) Command {
	budget := maxWork
	a := analysis{source: cmd, start: dir, dir: ".", named: named, budget: &budget}
	a.Run, a.Chain = cmd, true
	stmts := a.parse()
	role := a.sequence(stmts, true)
	if a.Unparsed || len(a.Parts) == 0 {
		role, a.Chain, a.unsure = mutates, false, true
	}
	a.Opaque = a.Opaque || a.Unparsed
	a.Class = role.class()
	a.Install = role == installs
	a.Search = isSimple(stmts) && len(a.Parts) == 1 && listed("grep egrep fgrep rg", a.Parts[0].Program())
	a.Clears = len(a.Checks) > 0 && !a.Hides && !a.unsure
	a.rewrite()
	return a.Command
}
