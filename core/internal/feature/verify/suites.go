package verify

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/environ"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// A target is one thing that must pass: the suite of a project, with the
// candidates to fall back on.
type target struct {
	toolchain.Check
	// required says that the user named it with --verify, so it must pass as it is.
	required bool
	// added says that the starting files did not have it.
	added bool
}

// userSuite returns the suite that the user has named, if any.
func (v *Verifier) userSuite() (named target, ok bool) {
	settings := v.Settings()
	for _, choice := range []struct{ command, source string }{
		{settings.Required, "--verify"},
		{settings.DefaultVerifierOverride, "default_verifier_override"},
		{settings.Saved, "/verify"},
	} {
		if command := strings.TrimSpace(choice.command); command != "" {
			named.HasTests = true
			named.Candidates = []toolchain.Suite{v.suiteOf(command, choice.source)}
			named.required = settings.Required != ""
			return named, true
		}
	}
	return target{}, false
}

// suiteOf returns a suite that runs a command in the workspace.
func (v *Verifier) suiteOf(command, source string) toolchain.Suite {
	return toolchain.Suite{Command: command, Dir: v.files().fromRoot("."), Source: source, Named: true}
}

func (v *Verifier) project(files fs.FS) toolchain.Project {
	folders := v.Settings().Path
	return toolchain.Project{Files: files, Workspace: v.files().fromRoot("."), Installed: func(program string) bool {
		return environ.FindProgram(program, folders) != ""
	}}
}

func (v *Verifier) presentProject() toolchain.Project { return v.project(os.DirFS(string(v.root))) }

// targets returns what must pass after changes to the named files, or for the
// workspace as a whole if there are none. They are settled from the starting
// files, so that no change can take a suite away, and joined by any that the
// changes have added.
func (v *Verifier) targets(start fs.FS, changed []string) []target {
	if named, ok := v.userSuite(); ok {
		return []target{named}
	}
	if len(changed) == 0 {
		changed = []string{v.files().fromRoot("any-file")}
	}
	var targets []target
	for _, check := range v.project(start).For(changed) {
		targets = append(targets, target{Check: check})
	}
	for _, check := range v.presentProject().For(changed) {
		if len(check.Candidates) == 0 && len(targets) > 0 {
			continue
		}
		sameFolder := func(t target) bool { return len(t.Candidates) > 0 && t.Candidates[0].Dir == check.Candidates[0].Dir }
		if slices.ContainsFunc(targets, func(t target) bool { return !t.added && sameFolder(t) && (t.HasTests || !check.HasTests) }) {
			continue
		}
		targets = append(targets, target{Check: check, added: true})
	}
	// The suite may have rested on a file that no scan sees, and that is now gone.
	if len(targets) == 0 && len(v.presentProject().Main()) == 0 {
		for _, check := range v.mainChecks() {
			targets = append(targets, target{Check: check})
		}
	}
	return targets
}

// describe returns the command that runs some checks, and where it came from.
func (v *Verifier) describe(checks []toolchain.Check) (command, source string) {
	var commands, sources []string
	for _, check := range checks {
		if len(check.Candidates) == 0 {
			continue
		}
		first := max(slices.IndexFunc(check.Candidates, func(s toolchain.Suite) bool { return s.Missing == "" }), 0)
		commands = append(commands, v.commandLine(check.Candidates[first]))
		sources = append(sources, check.Candidates[first].Source)
	}
	return v.Dialect.Join(commands), strings.Join(sources, ", ")
}

// Suite returns the command that checks the workspace as a whole, and where it
// came from. Both are empty if none is known yet.
func (v *Verifier) Suite() (command, source string) {
	if named, ok := v.userSuite(); ok {
		return named.Candidates[0].Command, named.Candidates[0].Source
	}
	return v.describe(v.mainChecks())
}

// Prompt returns the section of the system prompt that tells the model of the check.
func (v *Verifier) Prompt() string {
	if !v.On() {
		return ""
	}
	if command, _ := v.Suite(); command != "" {
		return prompts.Text("final_check", command)
	}
	return prompts.Text("final_check_unknown")
}

// commandLine spells a suite as one command that starts in the workspace.
func (v *Verifier) commandLine(suite toolchain.Suite) string {
	command := suite.Command
	if !suite.Named {
		command = v.Dialect.FromBash(command)
	}
	return v.commandIn(v.root.Abs(suite.Dir), command)
}

func (v *Verifier) commandIn(dir, command string) string {
	relative, err := filepath.Rel(string(v.Workspace), dir)
	if err != nil || relative == "." {
		return command
	}
	return v.Dialect.In(filepath.ToSlash(relative), command)
}
