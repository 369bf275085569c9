package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vtcode-go/vtcode/core/event"
)

// A Dialect is the language in which a system's commands are written.
type Dialect int

// The dialects. Only Windows without Git Bash uses PowerShell.
const (
	Bash Dialect = iota
	PowerShell
)

// Analyze is like the function [Analyze], which proves nothing about PowerShell. The
// parts and paths of such a command are guesses, fit only for rules that forbid.
func (d Dialect) Analyze(cmd, dir string) Command {
	if d == Bash {
		return Analyze(cmd, dir)
	}
	// PowerShell takes a backslash as a separator, where bash would drop it.
	guess := Analyze(strings.ReplaceAll(cmd, `\`, "/"), "")
	guess.Class, guess.Opaque, guess.Unparsed = event.Mutation, true, true
	guess.Search, guess.Chain = false, false
	return guess
}

// In returns a command that runs cmd in the relative folder dir, which has slashes.
func (d Dialect) In(dir, cmd string) string {
	if d == PowerShell {
		return enterFolder + quotePowerShell(dir) + " -ErrorAction Stop; " + cmd
	}
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	quoted, _ := syntax.Quote(dir, syntax.LangBash) // fails only for a NUL, which no path has
	return "cd " + quoted + " && " + cmd
}

// Join returns one command that runs several until one fails, each from the same folder.
func (d Dialect) Join(commands []string) string {
	if len(commands) == 1 {
		return commands[0]
	}
	commands = slices.Clone(commands)
	for i, cmd := range commands {
		switch {
		case d == Bash && strings.HasPrefix(cmd, "cd "):
			commands[i] = "(" + cmd + ")"
		case d == PowerShell && strings.HasPrefix(cmd, enterFolder):
			commands[i] = cmd + powerShellAnd + "Pop-Location"
		}
	}
	if d == PowerShell {
		return strings.Join(commands, powerShellAnd)
	}
	return strings.Join(commands, " && ")
}

// FromBash returns a bash command in this dialect. For PowerShell, anything more than
// plain commands joined by && is handed to sh, and so fails where there is none.
func (d Dialect) FromBash(cmd string) string {
	if d == Bash {
		return cmd
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(cmd), "")
	if err == nil && len(file.Stmts) == 1 {
		if translated, ok := toPowerShell(file.Stmts[0]); ok {
			return translated
		}
	}
	return "sh -c " + quotePowerShell(cmd)
}
