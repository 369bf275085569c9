package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

// notCopied stands for the content of a file of which no copy was kept.
const notCopied = "(not copied)"

// checkOf returns a check of a project that has gone from one tree to another.
func checkOf(t *testing.T, before, now testtree.Tree) *check {
	root := now.Make(t)
	v := New(Config{Workspace: root, Log: store.Memory(), Settings: func() Settings { return Settings{} }})
	var originals []changes.Original
	for name := range now {
		if _, existed := before[name]; !existed {
			originals = append(originals, changes.Original{Path: root.Abs(name), Kind: event.FileAdded})
		}
	}
	for name, content := range before {
		original := changes.Original{Path: root.Abs(name), Kind: event.FileUpdated, Mode: 0o644}
		if present, exists := now[name]; !exists {
			original.Kind = event.FileDeleted
		} else if present == content {
			continue
		}
		content, isLink := strings.CutPrefix(content, "-> ")
		if isLink {
			original.Mode = fs.ModeSymlink
		}
		original.Read = func() ([]byte, error) {
			if content == notCopied {
				return nil, errors.New("no copy")
			}
			return []byte(content), nil
		}
		originals = append(originals, original)
	}
	return &check{Verifier: v, start: newStartingFiles(v.files(), originals), hasStart: true}
}

func TestTheOriginalTestsArePutBack(t *testing.T) {
	type tree = testtree.Tree
	for name, tc := range map[string]struct {
		before, now tree
		want        string
	}{
		"no test changed":         {tree{"a.c": "1"}, tree{"a.c": "2"}, ""},
		"an edited test":          {tree{"a_test.go": "1"}, tree{"a_test.go": "2"}, "[a_test.go=1]"},
		"a removed test":          {tree{"a_test.go": "1"}, tree{}, "[a_test.go=1]"},
		"a new test":              {tree{}, tree{"a_test.go": ""}, "[no a_test.go]"},
		"new data":                {tree{}, tree{"testdata/a.txt": ""}, ""},
		"new data and an edit":    {tree{"a_test.go": "1"}, tree{"a_test.go": "2", "testdata/a.txt": ""}, "[a_test.go=1 no testdata/a.txt][a_test.go=1]"},
		"a new setting":           {tree{}, tree{"conftest.py": "x"}, "[no conftest.py]"},
		"an empty new setting":    {tree{}, tree{"conftest.py": ""}, "[no conftest.py]"},
		"a removed setting":       {tree{"conftest.py": ""}, tree{}, "[conftest.py=]"},
		"a new dependency":        {tree{"requirements.txt": "a"}, tree{"requirements.txt": "b"}, ""},
		"a setting's former link": {tree{"requirements.txt": "-> other"}, tree{"requirements.txt": "b"}, "[requirements.txt=other]"},
		"a test with no copy":     {tree{"a_test.go": notCopied}, tree{"a_test.go": "2"}, "no copy of the original a_test.go was kept"},
	} {
		c := checkOf(t, tc.before, tc.now)
		tests := c.changedTests(target{}, toolchain.Suite{})
		addedCode := slices.DeleteFunc(slices.Clone(tests.added), func(name string) bool { return !toolchain.IsSource(name) })
		variants, err := c.withOriginalTests(tests, addedCode)
		got := ""
		if err != nil {
			got = err.Error()
		}
		for _, files := range variants {
			var words []string
			for _, file := range files {
				if file.Absent {
					words = append(words, "no "+c.root.Show(file.Path))
				} else {
					words = append(words, c.root.Show(file.Path)+"="+string(file.Content))
				}
			}
			got += fmt.Sprint(words)
		}
		if got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestANewSuiteHasNoSettingsToGoBackTo(t *testing.T) {
	c := checkOf(t, nil, testtree.Tree{"conftest.py": ""})
	if tests := c.changedTests(target{added: true}, toolchain.Suite{}); tests.changed != nil {
		t.Errorf("got %+v", tests)
	}
}

func TestChangedTestsWithoutOriginalsCannotPass(t *testing.T) {
	c := checkOf(t, nil, nil)
	c.hasStart, c.work.changed = false, map[string]bool{"a_test.go": true}
	found := c.judgeTests(t.Context(), target{}, toolchain.Suite{}, result{outcome: event.VerificationPassed})
	if found.outcome != event.Unverified || !strings.Contains(found.reason, "no longer kept") {
		t.Errorf("got %+v", found)
	}
}

func TestANewTestThatTheBuildNamesIsNotLeftOut(t *testing.T) {
	before := testtree.Tree{"Makefile": "", "old/a.c": ""}
	now := testtree.Tree{
		"Makefile": "listed_test.c old fresh", "main.c": "#include <used_test.h>", "old/a.c": "", "notes.txt": "noted_test", "b_test.go": "noted_test",
		"old/a_test.c": "", "fresh/a_test.c": "", "unnamed/a_test.c": "",
	}
	added := []string{"listed_test.c", "used_test.h", "run_test.sh", "fresh/a_test.c", "noted_test.c", "old/a_test.c", "unnamed/a_test.c"}
	got := checkOf(t, before, now).notNeededBy(toolchain.Suite{Command: "sh run_test.sh"}, added)
	if fmt.Sprint(got) != "[noted_test.c old/a_test.c unnamed/a_test.c]" {
		t.Error(got)
	}
}

func TestWhatANewIgnoreRuleHidesOfTheTestsIsFound(t *testing.T) {
	hidden := testtree.Tree{
		"pkg/conftest.py": "", "pkg/tests/deep/test_a.py": "", "pkg/tests/data.txt": "", "pkg/calc.py": "", "pkg/out/conftest.py": "",
		"pkg/tests/node_modules/a.test.js": "", "pkg/tests/test_old.py": "", "pkg/tests/old/test_a.py": "", "test_outside.py": "",
	}
	before, now := maps.Clone(hidden), maps.Clone(hidden) // since no scan has seen them
	before["pkg/.gitignore"], now["pkg/.gitignore"] = "test_old.py\nold/\n", "*\n"
	c := checkOf(t, before, now)
	var got []string
	for _, original := range c.hiddenTests(slices.Collect(maps.Values(c.start.originals))) {
		got = append(got, c.root.Show(original.Path))
	}
	if fmt.Sprint(got) != "[pkg/conftest.py pkg/tests/deep/test_a.py]" {
		t.Error(got)
	}
}

func TestGarblingSparesTheCommandAndWhatIsNew(t *testing.T) {
	kept := testtree.Tree{"a.c": "", "a_test.go": "", "run.py": "", "lib/plugin.py": "", "conftest.py": "", "data.cfg": "", "link.c": "-> a.c", "node_modules/a.js": ""}
	before, now := maps.Clone(kept), maps.Clone(kept)
	maps.Copy(before, testtree.Tree{"value.cfg": "1", "README.md": "1"})
	maps.Copy(now, testtree.Tree{"value.cfg": "2", "README.md": "2", "new.c": ""})
	c := checkOf(t, before, now)
	sources, tests := c.garble(t.Context(), toolchain.Suite{Command: "python ./run.py --plugin lib/plugin.py"})
	var got []string
	for _, file := range sources {
		got = append(got, c.root.Show(file.Path))
	}
	slices.Sort(got)
	if fmt.Sprint(got) != "[a.c value.cfg]" || len(tests) != 1 {
		t.Errorf("%v, and %d tests", got, len(tests))
	}
}

func TestTheWorstResultIsOneThatTheUserDoesNotAccept(t *testing.T) {
	c := checkOf(t, nil, nil)
	results := []result{{outcome: event.VerificationPassed}, {outcome: event.TestsChanged}, {outcome: event.FailedBefore}}
	if got := c.worstOf(results).outcome; got != event.TestsChanged {
		t.Errorf("got %s", got)
	}
	var settings Settings
	settings.Accept = []string{string(event.TestsChanged)}
	c.Settings = func() Settings { return settings }
	if got := c.worstOf(results).outcome; got != event.FailedBefore {
		t.Errorf("with changed tests accepted, got %s", got)
	}
}

func TestAPassNamesEachSuiteOnce(t *testing.T) {
	first, second := result{outcome: event.VerificationPassed, command: "make a"}, result{outcome: event.VerificationPassed, command: "make b"}
	if got := checkOf(t, nil, nil).worstOf([]result{first, {outcome: event.NoVerifier}, second, first}); got.command != "make a && make b" {
		t.Errorf("got %+v", got)
	}
}

func TestSandboxAdviceNamesTheSmallestFlag(t *testing.T) {
	for explanation, want := range map[string]string{
		"No network. Set sandbox.network.": "No network; -c sandbox.network=true would",
		"It is read-only. Use --add-dir.":  "It is read-only; --add-dir FOLDER would",
		"Keys are hidden. Ask the user.":   "Keys are hidden; --sandbox off would",
	} {
		if got := sandboxAdvice(explanation); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}
