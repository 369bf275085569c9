package toolchain

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestNamesAreToldApart(t *testing.T) {
	isCheck := func(command string) bool { return IsCheck(strings.Split(command, "+")) }
	isOutput := func(names string) bool {
		folder, sibling, _ := strings.Cut(names, "+")
		return IsBuildOutput(folder, []string{sibling})
	}
	for _, c := range []struct {
		name    string
		is      func(string) bool
		yes, no string
	}{
		{"IsSource", IsSource, "a.go b/c.tsx A.CPP a.exs a.sh", "a.md a.json Makefile a.css"},
		{
			"IsTest", IsTest,
			"a_test.go internal/testutil/assert.go src/test-utils.ts a/testdata/x.txt tests/data.json a.spec.tsx src/test/java/A.java A.Tests/B.cs spec/support/a.rb t/a.t a.snap src/snapshots/a.txt",
			"a.go latest.py contest/a.js internal/snapshots/store.go spec/openapi.yaml src/main/java/ABTest.java",
		},
		{
			"IsRunnerSetting", IsRunnerSetting,
			"Makefile a/package.json conftest.py vitest.config.ts .npmrc .cargo/config.toml sitecustomize.py phpunit.xml .rspec scripts/test A.csproj .mvn/maven.config",
			"a.py config.toml README.md src/test package-lock.json",
		},
		{"IsDependencyOrCache", IsDependencyOrCache, "node_modules .venv __pycache__ .gradle", "build target vendor dist coverage env"},
		{"IsBuildOutput", isOutput, "target+Cargo.toml build-check+CMakeLists.txt obj+A.csproj __pycache__+a.py", "target+go.mod node_modules+package.json .venv+setup.py deps+mix.exs"},
		{
			"IsCheck", isCheck,
			"go+vet uv+run+pytest ./gradlew+:app:test make npm+run+test-unit bundle+exec+rspec scripts/test sh+check.sh cmake+--build+b",
			"ls pip+install+pytest grep+pytest+a npm+install go+version cat+test.sh test+-f+a",
		},
	} {
		for name := range strings.FieldsSeq(c.yes) {
			if !c.is(name) {
				t.Errorf("%s(%s) is false", c.name, name)
			}
		}
		for name := range strings.FieldsSeq(c.no) {
			if c.is(name) {
				t.Errorf("%s(%s) is true", c.name, name)
			}
		}
	}
}

func TestACopyImportsAndBuildsInItself(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(root, project(files{"setup.py": "", "libs/a/pyproject.toml": "", "libs/a/src/a.py": ""}).Files); err != nil {
		t.Fatal(err)
	}
	got := CopyEnv(root, []string{"HOME=/h", "CARGO_TARGET_DIR=/shared", "MIX_BUILD_ROOT=/shared"})
	want := []string{
		"HOME=/h", "PYTHONPATH=" + root + string(filepath.ListSeparator) + filepath.Join(root, "libs/a/src"),
		"CARGO_TARGET_DIR=" + filepath.Join(root, "target"), "UV_NO_SYNC=1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestEveryPatternOfTheTableIsValid(t *testing.T) {
	for _, row := range table() {
		for _, patterns := range []string{row.markers, row.tests, row.testFolders, row.settings, row.outputs, strings.ReplaceAll(row.runners, ",", " ")} {
			for pattern := range strings.FieldsSeq(patterns) {
				if _, err := path.Match(pattern, ""); err != nil {
					t.Errorf("%s: %s: %v", row.name, pattern, err)
				}
			}
		}
	}
}
