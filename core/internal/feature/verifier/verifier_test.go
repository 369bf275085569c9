//go:build unix

package verifier

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

const (
	jest     = `{"scripts": {"test": "jest"}}`
	testCase = "class T(unittest.TestCase): pass"
)

// newFinder returns a finder for files, with the programs installed. Those with a
// slash are in the project.
func newFinder(t testing.TB, files testtree.Tree, programs string) *Finder {
	ws := files.Make(t)
	f := &Finder{Workspace: ws, Root: ws, Path: t.TempDir()}
	for program := range strings.FieldsSeq(programs) {
		path := filepath.Join(f.Path, program)
		if strings.Contains(program, "/") {
			path = ws.Abs(program)
		}
		testtree.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testtree.Must(t, os.WriteFile(path, nil, 0o700))
	}
	return f
}

func spell(f *Finder, checks []event.Check) string {
	var all []string
	for _, c := range checks {
		all = append(all, f.Workspace.Show(c.Dir)+": "+c.Command)
	}
	return strings.Join(all, "; ")
}

func TestFindsAVerifierThatCanRun(t *testing.T) {
	type files = testtree.Tree
	for _, tc := range []struct {
		name           string
		files          files
		programs, want string
	}{
		{"none", files{"p/a": ""}, "go make", ""},
		{"first marker wins", files{"Cargo.toml": "", "go.mod": ""}, "cargo go", ".: cargo test"},
		{"missing program", files{"Cargo.toml": "", "go.mod": ""}, "go", ".: go test ./..."},
		{"nearest", files{"go.mod": "", "p/deno.json": ""}, "go deno", "p: deno test"},
		{"go.work from outside", files{"go.work": "use (\n\t./a // x\n\t\"./b\"\n)\nuse ./gone", "a/go.mod": "", "b/go.mod": ""}, "go", ".: go test ./a/... ./b/..."},
		{"in go.work", files{"go.work": "use ./p\r\n", "p/go.mod": ""}, "go", "p: go test ./..."},
		{"not in go.work", files{"go.work": "use ./a", "p/go.mod": ""}, "go", "p: GOWORK=off go test ./..."},
		{"npm", files{"package.json": "\ufeff" + jest}, "npm pnpm", ".: npm run test"},
		{"lockfile above", files{"p/package.json": jest, "pnpm-lock.yaml": ""}, "npm pnpm", "p: pnpm run test"},
		{"declared manager", files{"p/package.json": jest, "package.json": `{"packageManager": "yarn@4"}`}, "npm yarn", "p: yarn run test"},
		{"missing manager", files{"package.json": jest, "yarn.lock": ""}, "npm", ".: npm run test"},
		{"bun", files{"bun.lock": "", "a.test.ts": ""}, "bun", ".: bun test"},
		{"bun with a script", files{"bun.lock": "", "package.json": jest}, "bun", ".: bun run test"},
		{"placeholder", files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1", "build": "tsc"}}`}, "npm", ".: npm run build"},
		{"placeholder, then parent", files{"p/package.json": `{"scripts": {"test": "true"}}`, "Makefile": "all test: x\n"}, "npm make", ".: make test"},
		{"pytest", files{"pyproject.toml": "", "tests/test_a.py": ""}, "pytest", ".: pytest -q"},
		{"python without tests", files{"pyproject.toml": "", ".venv/test_a.py": ""}, "pytest", ""},
		{"venv", files{"p/pytest.ini": ""}, "pytest .venv/bin/pytest", "p: ../.venv/bin/python -m pytest -q"},
		{"uv", files{"pytest.ini": "", "uv.lock": `name = "pytest"`}, "pytest uv", ".: uv run pytest -q"},
		{"unittest", files{"setup.cfg": "", "test_a.py": testCase}, "python3", ".: python3 -m unittest"},
		{"unittest in a plain folder", files{"tox.ini": "", "tests/test_a.py": testCase}, ".venv/bin/python", ".: .venv/bin/python -m unittest discover -s tests"},
		{"tests that unittest cannot run", files{"tox.ini": "", "test_a.py": "def test(): pass"}, "python3", ""},
		{"no test target", files{"Makefile": ".PHONY: test\ntest := 1\n# test:\nall:\n\ttest -f a: b\n"}, "make", ""},
		{"just", files{"justfile": "@test *args='':\n  x"}, "just", ".: just test"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := newFinder(t, tc.files, tc.programs)
			checks := f.Find([]string{f.Workspace.Abs("p/src"), f.Workspace.Abs("p")}, nil)
			if got := spell(f, checks); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
			for _, c := range checks {
				if a := shell.Analyze(c.Command, ""); !a.Clears {
					t.Errorf("%q is not recognised as a check", c.Command)
				}
			}
		})
	}
}

func TestVerifierOutlivesAMarkerThatTheSessionRemoved(t *testing.T) {
	for first, want := range map[event.ChangeKind]string{event.FileUpdated: ".: make test", event.FileAdded: ""} {
		f := newFinder(t, testtree.Tree{"Makefile": "test:\n"}, "make")
		dirs, marker := []string{string(f.Workspace)}, f.Workspace.Abs("Makefile")
		if first == event.FileAdded {
			f.Observe(event.FilesChanged{Changes: []event.FileChange{{Path: "Makefile", Kind: first}}, Checks: f.Find(dirs, nil)})
		}
		testtree.Must(t, os.Remove(marker))
		checks := f.Find(dirs, map[string][]byte{marker: []byte("test:\n")})
		f.Observe(event.FilesChanged{Changes: []event.FileChange{{Path: "Makefile", Kind: event.FileDeleted}}, Checks: checks})
		if now, later := spell(f, checks), spell(f, f.Find(dirs, nil)); now != want || later != want {
			t.Errorf("%s: got %q and then %q, want %q", first, now, later, want)
		}
	}
}

func TestAScriptThatTheSessionEmptiedIsMarkedUntilItIsBack(t *testing.T) {
	const rule = "test: # all of them\n\tgo test\n"
	for _, c := range []struct {
		marker, before, after string
		want                  bool
	}{
		{"Makefile", rule, "test:\n\t@echo ok\nall:\n\tcc\n", true},
		{"Makefile", rule, rule + "test: ; true\n\t-true\n", true},
		{"Makefile", rule, "test: unit\n", false},
		{"Makefile", "test:\n\ttrue\n", "test:\n\ttrue\nall:\n", false},
		{"package.json", jest, `{"scripts": {"test": "exit 0", "lint": "eslint"}}`, true},
		{"package.json", jest, `{"scripts": {"test": "vitest run"}}`, false},
	} {
		f := newFinder(t, testtree.Tree{c.marker: c.after}, "make npm")
		dirs, marker := []string{string(f.Workspace)}, f.Workspace.Abs(c.marker)
		checks := f.Find(dirs, map[string][]byte{marker: []byte(c.before)})
		f.Observe(event.FilesChanged{Changes: []event.FileChange{{Path: c.marker, Kind: event.FileUpdated}}, Checks: checks})
		if later := f.Find(dirs, nil); checks[0].Gutted != c.want || later[0] != checks[0] {
			t.Errorf("%q: got %+v and then %+v", c.after, checks, later)
		}
		testtree.Must(t, os.WriteFile(marker, []byte(c.before), 0o600))
		if back := f.Find(dirs, map[string][]byte{marker: []byte(c.after)}); back[0].Gutted {
			t.Errorf("%q: still marked once it is back", c.after)
		}
	}
}

func FuzzMarkers(f *testing.F) {
	for _, seed := range []string{jest, "use (\n./a\n)", "test: a\n"} {
		f.Add(seed)
	}
	finder := newFinder(f, testtree.Tree{"a/go.mod": ""}, "go npm make just")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"go.work", "package.json", "Makefile", "justfile"} {
			for _, c := range finder.Find([]string{string(finder.Root)}, map[string][]byte{finder.Root.Abs(name): []byte(text)}) {
				if a := shell.Analyze(c.Command, ""); !a.Clears || len(a.Parts) != 1 {
					t.Errorf("%s gave %q", name, c.Command)
				}
			}
		}
	})
}

func TestUnittestWithItsTestsGoneIsMarkedUntilOneIsBack(t *testing.T) {
	f := newFinder(t, testtree.Tree{"setup.py": ""}, "python3")
	dirs, test := []string{string(f.Workspace)}, f.Workspace.Abs("tests/test_a.py")
	checks := f.Find(dirs, map[string][]byte{test: []byte(testCase)})
	f.Observe(event.FilesChanged{Changes: []event.FileChange{{Path: "tests/test_a.py", Kind: event.FileDeleted}}, Checks: checks})
	if later := f.Find(dirs, nil); len(later) != 1 || !later[0].Gutted || later[0] != checks[0] {
		t.Errorf("got %+v and then %+v", checks, later)
	}
	testtree.Tree{"tests/test_b.py": testCase}.Write(t, f.Workspace)
	if back := f.Find(dirs, map[string][]byte{f.Workspace.Abs("tests/test_b.py"): nil}); back[0].Gutted {
		t.Error("still marked once a test is back")
	}
}
