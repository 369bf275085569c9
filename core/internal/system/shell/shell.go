// Package shell parses a bash command and says what it would do: whether it
// only reads, whether it runs a check, and which programs and files it names.
//
// Whatever cannot be proved is a mutation.
package shell

import (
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
	// Checks says that some part is a test, build or lint run.
	Checks bool
	// Edits says that some part is there only to edit files, as sed -i is.
	Edits bool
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
func Analyze(cmd, dir string) Command {
	budget := maxWork
	a := analysis{source: cmd, start: dir, dir: ".", budget: &budget}
	a.Chain = true
	stmts := a.parse()
	role := a.sequence(stmts)
	if a.Unparsed || len(a.Parts) == 0 {
		role, a.Chain = mutates, false
	}
	a.Opaque = a.Opaque || a.Unparsed
	a.Class = role.class()
	a.Search = isSimple(stmts) && len(a.Parts) == 1 && listed("grep egrep fgrep rg", a.Parts[0].Program())
	return a.Command
}

// Words returns the words of cmd as a [Part] spells them, if it is one simple
// command with no substitution or file redirect.
func Words(cmd string) ([]string, bool) {
	c := Analyze(cmd, "")
	if !c.Chain || len(c.Parts) != 1 {
		return nil, false
	}
	return c.Parts[0].Forms[0], true
}

// Program returns the base name of the program in the part's last form.
func (p Part) Program() string { return program(p.bare()) }

func (p Part) bare() []string { return p.Forms[len(p.Forms)-1] }
