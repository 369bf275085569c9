package verify

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/sidecopy"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// judgePass makes sure that a run which exited 0 is a true pass.
func (c *check) judgePass(ctx context.Context, t target, suite toolchain.Suite, found result) result {
	found.outcome = event.VerificationPassed
	if suite.StandIn {
		found.reason = "the project has no tests, so this only builds or lints it"
	}
	found = c.judgeTests(ctx, t, suite, found)
	if found.outcome != event.VerificationPassed {
		return found
	}
	found = c.judgeEnding(ctx, t, suite, found)
	if found.outcome != event.VerificationPassed {
		return found
	}
	return c.judgeRunner(ctx, suite, found)
}

// judgeEnding fails a run that the code ended before the runner could count the
// tests. A runner that is always quiet is so on the starting files too.
func (c *check) judgeEnding(ctx context.Context, t target, suite toolchain.Suite, found result) result {
	if !c.canCompare(t) || toolchain.CountsTests(found.output) || !c.project(c.start).Summarizes(suite) {
		return found
	}
	before, err := c.runOnStartingFiles(ctx, found.command)
	if err != nil {
		return found.cutShort(err)
	}
	if toolchain.CountsTests(before.Output) {
		found.outcome, found.reason = event.VerificationFailed, "it now exits before it has reported on its tests"
	}
	return found
}

// judgeTests makes sure that a pass does not rest on changes to the tests: if there
// are any, the suite must also pass with the tests that it had before.
func (c *check) judgeTests(ctx context.Context, t target, suite toolchain.Suite, found result) result {
	tests := c.changedTests(t, suite)
	// A new test can switch off others that run in the same process.
	var addedCode []string
	if t.HasTests && !t.added {
		addedCode = slices.DeleteFunc(slices.Clone(tests.added), func(name string) bool { return !toolchain.IsSource(name) })
		addedCode = c.notNeededBy(suite, addedCode)
	}
	if len(tests.changed)+len(addedCode) == 0 {
		return found
	}
	if !c.hasStart && len(c.start.originals) == 0 {
		return found.cutShort(errors.New("tests have changed, and their originals are no longer kept"))
	}
	variants, err := c.withOriginalTests(tests, addedCode)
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
		case verdict == toolchain.Passed:
			found.output = ended.Output
			return found
		case verdict == toolchain.NoTests:
			return found
		case verdict == toolchain.CannotStart && len(tests.settings) == 0:
			return found.cutShort(errors.New("it cannot run with the original tests: " + why))
		}
		found.output = ended.Output
	}
	found.outcome, found.reason, found.changedTests = event.TestsChanged, "", c.shown(slices.Concat(tests.changed, addedCode))
	return found
}

// notNeededBy returns the new files that neither the suite's command nor any changed
// code names. The others, such as a test that a build file lists, cannot be left out.
func (c *check) notNeededBy(suite toolchain.Suite, added []string) []string {
	if len(added) == 0 {
		return nil
	}
	texts := [][]byte{[]byte(suite.Command)}
	for name, original := range c.start.originals {
		if toolchain.IsRunnerSetting(name) || toolchain.IsSource(name) && !toolchain.IsTest(name) {
			text, _ := os.ReadFile(original.Path) // one that is gone names nothing
			texts = append(texts, text)
		}
	}
	isNamed := func(name string) bool {
		name = path.Base(name)
		word := regexp.MustCompile(`\b` + regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSuffix(name, path.Ext(name)), "")) + `\b`)
		return slices.ContainsFunc(texts, word.Match)
	}
	return slices.DeleteFunc(added, func(name string) bool {
		return isNamed(name) || c.start.isNewFolder(path.Dir(name)) && isNamed(path.Dir(name))
	})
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
	// inline has, for each changed file that holds both code and tests, its new
	// code with its original tests.
	inline map[string][]byte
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
	found.inline = map[string][]byte{}
	definition := c.project(c.start).Defines(suite)
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		switch {
		case toolchain.IsRunnerSetting(name) || slices.Contains(definition, name):
			// A suite that the changes added has no earlier settings to go back to.
			if !t.added {
				found.changed, found.settings = append(found.changed, name), append(found.settings, name)
			}
		case !toolchain.IsTest(name):
			if content, differs := c.originalInlineTests(name); differs {
				found.changed, found.inline[name] = append(found.changed, name), content
			}
		case kinds[name] == event.FileAdded:
			found.added = append(found.added, name)
		default:
			found.changed = append(found.changed, name)
		}
	}
	return found
}

// originalInlineTests returns a source file as it is now, but with the tests that it
// held before, and reports whether that differs from the file.
func (c *check) originalInlineTests(name string) (content []byte, differs bool) {
	original := c.start.originals[name]
	if original.Kind != event.FileUpdated || !original.Mode.IsRegular() || !toolchain.CanHoldInlineTests(name) {
		return nil, false
	}
	before, beforeErr := original.Read()
	now, nowErr := fs.ReadFile(c.start.present, name)
	if beforeErr != nil || nowErr != nil {
		return nil, false
	}
	content = []byte(toolchain.OriginalInlineTests(string(before), string(now)))
	return content, !slices.Equal(content, now)
}

// withOriginalTests returns the ways to put the original tests back, of which one
// must pass. New tests may need the changed ones, so first they are all left out.
// The code may need a new file that only looks like a test, so then only addedCode
// is. There is no way if putting the originals back would change nothing.
func (c *check) withOriginalTests(tests testChanges, addedCode []string) (variants [][]sidecopy.File, err error) {
	originals, err := c.start.restored(tests.changed)
	if err != nil {
		return nil, err
	}
	var files []sidecopy.File
	for i, file := range originals {
		name := tests.changed[i]
		if content, isInline := tests.inline[name]; isInline {
			file.Content = content
		}
		if slices.Contains(tests.settings, name) && file.Mode.IsRegular() {
			var differs bool
			if file, differs = originalSettings(name, file); !differs {
				continue
			}
		}
		files = append(files, file)
	}
	if len(files)+len(addedCode) == 0 {
		return nil, nil
	}
	choices := [][]string{addedCode}
	if len(files) > 0 && len(tests.added) > len(addedCode) {
		choices = [][]string{tests.added, addedCode}
	}
	for _, leftOut := range choices {
		absent, err := c.start.restored(leftOut)
		if err != nil {
			return nil, err
		}
		variants = append(variants, slices.Concat(files, absent))
	}
	return variants, nil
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
