package verify

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/sidecopy"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// judgePass makes sure that a pass does not rest on changes to the tests: if there
// are any, the suite must also pass with their originals.
func (c *check) judgePass(ctx context.Context, t target, suite toolchain.Suite, found result) result {
	found.outcome = event.VerificationPassed
	if suite.StandIn {
		found.reason = "the project has no tests, so this only builds or lints it"
	}
	tests := c.changedTests(t, suite)
	if len(tests.changed) == 0 {
		return found
	}
	if !c.hasStart && len(c.start.originals) == 0 {
		return found.cutShort(errors.New("tests have changed, and their originals are no longer kept"))
	}
	variants, err := c.withOriginalTests(tests)
	if err != nil {
		return found.cutShort(err)
	}
	if len(variants) == 0 {
		return found
	}
	for _, files := range variants {
		ended, err := c.runAside(ctx, found.command, "the original tests", files)
		if err != nil {
			return found.cutShort(err)
		}
		switch verdict, why := suite.Judge(ended.ExitCode, ended.Output); {
		case verdict == toolchain.Passed || verdict == toolchain.NoTests:
			return found
		case verdict == toolchain.CannotStart && len(tests.settings) == 0:
			return found.cutShort(errors.New("it cannot run with the original tests: " + why))
		}
		found.output = ended.Output
	}
	found.outcome, found.reason, found.changedTests = event.TestsChanged, "", c.shown(tests.changed)
	return found
}

// testChanges are the changed files that decide what a suite tests, by their paths
// from the top of the project.
type testChanges struct {
	// changed are the tests that were edited or removed, and the settings that
	// were edited, removed or added.
	changed []string
	// settings are the runner settings among them.
	settings []string
	// added are the new tests.
	added []string
}

func (c *check) changedTests(t target, suite toolchain.Suite) (found testChanges) {
	kinds := map[string]event.ChangeKind{}
	for name, original := range c.start.originals {
		if !c.work.leftovers[c.Workspace.Show(original.Path)] {
			kinds[name] = original.Kind
		}
	}
	if !c.hasStart && len(kinds) == 0 {
		for file := range c.work.changed {
			kinds[c.files().fromRoot(file)] = event.FileUpdated
		}
	}
	definition := c.project(c.start).Defines(suite)
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		switch {
		case toolchain.IsRunnerSetting(name) || slices.Contains(definition, name):
			// A suite that the changes added has no earlier settings to go back to.
			if !t.added {
				found.changed, found.settings = append(found.changed, name), append(found.settings, name)
			}
		case !toolchain.IsTest(name):
		case kinds[name] == event.FileAdded:
			found.added = append(found.added, name)
		default:
			found.changed = append(found.changed, name)
		}
	}
	return found
}

// withOriginalTests returns the ways to put the original tests back, of which one
// must pass. New tests may need the changed ones, so first they are left out. The
// code may need a new file that only looks like a test, so then they are kept.
// There is no way if putting the originals back would change nothing.
func (c *check) withOriginalTests(tests testChanges) (variants [][]sidecopy.File, err error) {
	originals, err := c.start.restored(tests.changed)
	if err != nil {
		return nil, err
	}
	var files []sidecopy.File
	for i, file := range originals {
		name := tests.changed[i]
		if slices.Contains(tests.settings, name) && file.Mode.IsRegular() {
			var differs bool
			if file, differs = originalSettings(name, file); !differs {
				continue
			}
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return nil, nil
	}
	if len(tests.added) == 0 {
		return [][]sidecopy.File{files}, nil
	}
	absent, err := c.start.restored(tests.added)
	return [][]sidecopy.File{slices.Concat(files, absent), files}, err
}

// originalSettings puts back only the part of a file that decides which tests run,
// and reports whether the result differs from the file as it is now.
func originalSettings(name string, original sidecopy.File) (_ sidecopy.File, differs bool) {
	now, err := os.ReadFile(original.Path)
	before := original.Content
	if before == nil && !original.Absent {
		before = []byte{}
	}
	original.Content = toolchain.OriginalSettings(name, before, now)
	if original.Absent {
		original.Mode = 0o644
	}
	original.Absent = original.Content == nil
	return original, original.Absent != (err != nil) || !slices.Equal(original.Content, now)
}

// testsGone judges a suite that has no tests to run, or no folder to run in.
func (c *check) testsGone(t target, suite toolchain.Suite, found result) result {
	tests := c.changedTests(t, suite)
	if !t.HasTests || len(tests.changed) == 0 {
		return result{outcome: event.NoVerifier}
	}
	found.outcome, found.reason, found.changedTests = event.TestsChanged, "it has no tests left to run", c.shown(tests.changed)
	return found
}

// shown spells paths from the top of the project as the receipt does.
func (c *check) shown(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, c.Workspace.Show(c.root.Abs(name)))
	}
	return paths
}
