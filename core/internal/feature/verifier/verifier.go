// Package verifier finds the command that checks a project, and only one that
// can run.
package verifier

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A Finder finds the verifiers of the files that a session changes. It is not
// safe for concurrent use.
type Finder struct {
	// Workspace is what the paths in records are relative to. Root is the
	// highest folder to look in.
	Workspace, Root tool.Workspace
	// Path is the PATH of commands.
	Path string

	// made says which of the deciding files that the session changed it also
	// added, and owed has the verifiers of the folders where it changed others.
	made map[string]bool
	owed map[string]event.Check
	// noted has the verifiers as they were before this turn's commands.
	noted map[string]string
}

// Observe implements [event.Observer], so that a verifier outlives the files
// which the session deleted or gutted.
func (f *Finder) Observe(r event.Record) {
	if turn, ok := r.(event.TurnStarted); ok && !turn.Auto {
		f.noted = nil
	}
	changed, _ := r.(event.FilesChanged)
	for _, c := range changed.Changes {
		if !Decides(c.Path) {
			continue
		}
		if f.made == nil {
			f.made, f.owed = map[string]bool{}, map[string]event.Check{}
		}
		path := f.Workspace.Abs(c.Path)
		if _, seen := f.made[path]; !seen {
			f.made[path] = c.Kind == event.FileAdded
		}
		for _, check := range changed.Checks {
			if check.HadTests || IsMarker(path) && !f.made[path] && check.Dir == filepath.Dir(path) {
				f.owed[check.Dir] = check
			}
		}
	}
}

// Note remembers the verifier of a folder in which a command is about to run. It
// may rest on what no scan sees, such as a virtual environment.
func (f *Finder) Note(dir string) {
	if f.noted == nil {
		f.noted = map[string]string{}
	}
	for d := range (folder{Finder: f, dir: dir, past: true}).upward {
		if _, seen := f.noted[d.dir]; seen || !f.Root.Contains(d.dir) {
			return
		}
		if f.noted[d.dir] = d.command(); f.noted[d.dir] != "" {
			return
		}
	}
}

// Find returns the verifier of each of the folders: that of the nearest project
// at or above it. earlier has the content that deciding files had before they
// just changed, which is nil for one that is new.
func (f *Finder) Find(dirs []string, earlier map[string][]byte) (checks []event.Check) {
	seen := map[string]bool{}
	for _, dir := range dirs {
		for ; f.Root.Contains(dir) && !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if check := f.at(dir, earlier); check.Command != "" {
				checks = append(checks, check)
				break
			}
		}
	}
	return checks
}

func (f *Finder) at(dir string, earlier map[string][]byte) event.Check {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return event.Check{}
	}
	now, before, was := folder{Finder: f, dir: dir}, folder{f, dir, true, earlier}, f.owed[dir]
	if len(earlier)+len(f.made) > 0 && !was.Gutted {
		was.Command = cmp.Or(before.command(), was.Command)
	}
	was.Command, was.Dir = cmp.Or(was.Command, f.noted[dir]), dir
	was.HadTests = was.HadTests || was.Command != "" && before.altered() && before.hasTests(pythonTests+" "+scriptTests)
	was.Gutted = now.hollow(was.Command) && (was.Gutted || !before.hollow(was.Command))
	if command := now.command(); command != "" && !was.Gutted {
		return event.Check{Command: command, Dir: dir, HadTests: was.HadTests}
	}
	// Before Python 3.12, unittest passes when it finds no tests.
	was.Gutted = was.Gutted || strings.Contains(was.Command, "-m unittest") && unittest(now) == ""
	return was
}
