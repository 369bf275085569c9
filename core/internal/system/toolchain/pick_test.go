package toolchain

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"mvdan.cc/sh/v3/syntax"
)

type files map[string]string

// project holds the files, with every program installed but the absent ones.
func project(content files, absent ...string) Project {
	tree := fstest.MapFS{}
	for name, text := range content {
		tree[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		if strings.HasPrefix(text, "#!") {
			tree[name].Mode = 0o755
		}
	}
	return Project{Files: tree, Workspace: ".", Installed: func(program string) bool { return !slices.Contains(absent, program) }}
}

// picks describes the first candidate of each check that can start.
func picks(checks []Check) string {
	var lines []string
	for _, check := range checks {
		line := "(none can start)"
		if i := slices.IndexFunc(check.Candidates, func(s Suite) bool { return s.Missing == "" }); i >= 0 {
			s := check.Candidates[i]
			line = s.Command
			if s.Dir != "." {
				line = s.Dir + ": " + line
			}
			if s.StandIn {
				line += " (stand-in)"
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " + ")
}

const (
	pytestSettings = "[tool.pytest.ini_options]\npythonpath = [\".\"]\n"
	nodeTest       = `{"name": "p", "scripts": {"test": "node --test"}}`
	unittestFile   = "import unittest\nclass T(unittest.TestCase): pass\n"
	cmakeProject   = "project(p C)\nenable_testing()\nadd_subdirectory(src)\n"
	cmakeInBuild   = "cmake -B build && cmake --build build -j 4 && ctest --test-dir build --output-on-failure"
)

type pickCase struct {
	name    string
	files   files
	changed string
	absent  string
	want    string
}

func with(base files, more files) files {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func toolchainCases() []pickCase {
	goModule := files{"go.mod": "module m\n", "a/a_test.go": ""}
	python := files{"pyproject.toml": pytestSettings, "tests/test_a.py": "def test_a(): pass\n"}
	java := files{"src/test/java/ATest.java": ""}
	return []pickCase{
		{"Go", goModule, "b/b.go", "", "go test ./..."},
		{"Go workspace", files{"go.work": "go 1.22\nuse (\n\t./a // first\n\t\"./b c\"\n)\n", "a/go.mod": "", "b c/go.mod": "", "b c/b_test.go": ""}, "a/a.go", "", "go test ./a/... './b c/...'"},
		{"Go module that the workspace leaves out", files{"go.work": "use ./a\n", "a/go.mod": "", "b/go.mod": "", "b/b_test.go": ""}, "b/b.go", "", "b: GOWORK=off go test ./..."},
		{"Go module without tests in one that has them", with(goModule, files{"tools/go.mod": ""}), "tools/t.go", "", "tools: go test ./... + go test ./..."},
		{"Go module in testdata", with(goModule, files{"a/testdata/go.mod": ""}), "a/testdata/x.go", "", "go test ./..."},
		{"Go not installed", goModule, "a/a.go", "go", "(none can start)"},

		{"Cargo member", files{"Cargo.toml": "[workspace]\nmembers = [\"*\"]\n", "a/Cargo.toml": "", "b/Cargo.toml": "", "b/src/lib.rs": "#[test]"}, "a/src/lib.rs", "", "cargo test --workspace"},
		{"Cargo excluded crate", files{"Cargo.toml": "[workspace]\nexclude = [\"a\"]\n", "a/Cargo.toml": "", "a/tests/a.rs": ""}, "a/src/lib.rs", "", "a: cargo test"},
		{"Cargo full feature", files{"Cargo.toml": "[features]\nfull = [\"a\"]\n", "tests/a.rs": ""}, "src/lib.rs", "", "cargo test --features full"},
		{"Cargo features from CI", files{"Cargo.toml": "[features]\na = []\n", "tests/a.rs": "", ".github/workflows/ci.yml": "run: cargo test --all-features\n"}, "src/lib.rs", "", "cargo test --all-features"},
		{"Rust extension of a Python package", with(python, files{"Cargo.toml": "", "pyproject.toml": "# maturin\n" + pytestSettings}), "rust/lib.rs", "", "cargo test + pytest -q"},

		{"npm", files{"package.json": nodeTest}, "a.js", "", "npm test"},
		{"Yarn", files{"package.json": nodeTest, "yarn.lock": ""}, "a.js", "", "yarn test"},
		{"Yarn not installed", files{"package.json": nodeTest, "yarn.lock": ""}, "a.js", "yarn", "npm test"},
		{"Bun script", files{"package.json": nodeTest, "bun.lock": ""}, "a.js", "", "bun run test"},
		{"npm placeholder", files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1", "build": "tsc"}}`}, "a.ts", "", "npm run build (stand-in)"},
		{"npm test that only lints", files{"package.json": `{"scripts": {"test": "npm run lint", "lint": "eslint ."}}`}, "a.js", "", "npm test (stand-in)"},
		{"lint does not stand in for tests", files{"package.json": `{"scripts": {"lint": "eslint ."}}`, "a.test.js": ""}, "a.js", "", "(none can start)"},
		{"Node tests with no script", files{"a.test.js": "require('node:test')"}, "a.js", "", "node --test"},
		{"watching script", files{"package.json": `{"scripts": {"test": "jest --watchAll"}}`}, "a.js", "", "npm test -- --watchAll=false"},
		{"watching script beside one that ends", files{"package.json": `{"scripts": {"test": "jest --watch", "test:ci": "jest"}}`}, "a.js", "", "npm run test:ci"},
		{"runner that watches by default", files{"package.json": `{"scripts": {"test": "react-scripts test"}}`}, "a.js", "", "CI=true npm test"},
		{"node_modules missing", files{"package.json": `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}`}, "a.js", "jest", "(none can start)"},
		{"pnpm top", files{"package.json": `{"scripts": {"test": "turbo run test"}}`, "pnpm-workspace.yaml": "packages:\n  - p/*\n", "p/a/package.json": nodeTest}, "p/a/a.js", "", "pnpm test"},
		{"npm top with no script", files{"package.json": `{"workspaces": ["p/*"]}`, "p/a/package.json": `{"name": "a"}`, "p/b/package.json": nodeTest}, "p/a/a.js", "", "npm test --workspaces --if-present"},
		{"top that leaves a member out", files{"package.json": `{"workspaces": {"packages": ["p/*"]}, "scripts": {"test": "mocha"}}`, "p/a/package.json": nodeTest}, "p/a/a.js", "", "npm test + p/a: npm test"},
		{"Deno task", files{"deno.jsonc": "{\n\t// a comment\n\t\"tasks\": {\"test\": \"deno test -R\",},\n}", "a_test.ts": ""}, "a.ts", "", "deno task test"},
		{"deno.json of a Node package", files{"deno.json": "{}", "package.json": nodeTest, "a.test.ts": ""}, "a.ts", "", "npm test"},

		{"pytest", python, "a.py", "", "pytest -q"},
		{"pytest with no manifest", files{"tests/test_a.py": ""}, "a.py", "", "python3 -m pytest -q"},
		{"src layout", files{"setup.py": "", "src/a/__init__.py": "", "tests/test_a.py": ""}, "src/a/b.py", "", "PYTHONPATH=src:. pytest -q"},
		{"virtual environment above", files{".venv/bin/python": "", ".venv/bin/pytest": "", "api/setup.py": "", "api/test_a.py": ""}, "api/a.py", "", "api: ../.venv/bin/python -m pytest -q"},
		{"uv", with(python, files{"uv.lock": ""}), "a.py", "", "uv run --frozen pytest -q"},
		{"Poetry", with(python, files{"poetry.lock": ""}), "a.py", "", "poetry run pytest -q"},
		{"requirements of the tests", with(python, files{"tests/requirements.txt": ""}), "tests/test_a.py", "", "pytest -q"},
		{"Django", files{"manage.py": "", "app/tests.py": ""}, "app/a.py", "", "python3 manage.py test"},
		{"tox that only runs pytest", with(python, files{"tox.ini": "[testenv]\ncommands = pytest {posargs}\n"}), "a.py", "", "pytest -q"},
		{"tox with doctests", with(python, files{"tox.ini": "[testenv]\ncommands =\n  pytest --doctest-modules\n"}), "a.py", "", "tox -e py"},
		{"doctests without tox", with(python, files{"tox.ini": "[testenv]\ncommands = pytest --doctest-modules\n"}), "a.py", "tox", "pytest -q --doctest-modules"},
		{"nox with another runner", with(python, files{"noxfile.py": "import nox\ndef tests(session):\n  session.run('ward')\n"}), "a.py", "", "nox -s tests"},
		{"Python with no tests", files{"hello.py": ""}, "hello.py", "", ""},

		{"Maven module", files{"pom.xml": "<module>a</module><module>b</module>", "mvnw": "#!/bin/sh\n", "a/pom.xml": "", "b/pom.xml": "", "b/src/test/java/T.java": ""}, "a/src/main/java/A.java", "", "./mvnw -B test"},
		{"Maven with no tests", files{"pom.xml": ""}, "A.java", "", "mvn -B compile (stand-in)"},
		{"Gradle subproject", with(java, files{"settings.gradle": "", "gradlew": "exec java", "a/build.gradle": ""}), "a/A.kt", "", "sh gradlew --no-daemon test"},
		{"Gradle beside Maven", with(java, files{"pom.xml": "", "build.gradle": ""}), "A.java", "mvn", "gradle --no-daemon test"},
		{"CMake subfolder", files{"CMakeLists.txt": cmakeProject, "src/CMakeLists.txt": "add_library(a a.c)\n", ".gitignore": "/build*/\n"}, "src/a.c", "", cmakeInBuild},
		{"CMake build of a Swift package", files{"CMakeLists.txt": "project(p LANGUAGES Swift)\ninclude(CTest)\n", "Package.swift": ".testTarget()"}, "data.json", "", "swift test"},
		{"Meson", files{"meson.build": "project('a')\ntest('a', a)\n", ".gitignore": "build\n"}, "a.c", "", "{ test -f build/build.ninja || meson setup build; } && meson test -C build --print-errorlogs"},
		{"Automake with no TESTS", files{"configure.ac": "", "Makefile.am": "", "Makefile": "check:\n\t./a\n", "tests/a.c": ""}, "a.c", "", "(none can start)"},
		{".NET solution", files{"A.sln": `"src\A\A.csproj" "test\T\T.csproj"`, "src/A/A.csproj": "", "test/T/T.csproj": "xunit", "test/T/T.cs": ""}, "src/A/A.cs", "", "dotnet test"},
		{".NET with no solution", files{"A/A.csproj": "", "A.Tests/A.Tests.csproj": `xunit "..\A\A.csproj"`, "A.Tests/T.cs": ""}, "A/A.cs", "", "dotnet test A.Tests/A.Tests.csproj"},
		{"Rails", files{"Gemfile": "gem 'rails'\n", "bin/rails": "", "test/a_test.rb": ""}, "app/a.rb", "", "bundle exec bin/rails test"},
		{"RSpec without Bundler", files{"Gemfile": "gem 'rspec'\n", "spec/a_spec.rb": ""}, "lib/a.rb", "bundle", "rspec"},
		{"Minitest with no Rakefile", files{"test/a_test.rb": ""}, "lib/a.rb", "", loadRubyTests},
		{"Laravel", files{"composer.json": "{}", "artisan": "", "phpunit.xml": "", "package.json": nodeTest}, "app/A.php", "", "php artisan test"},
		{"Composer script that only lints", files{"composer.json": `{"scripts": {"test": ["@lint"], "lint": "phpcs"}}`, "tests/ATest.php": ""}, "a.php", "", "phpunit tests"},
		{"Elixir umbrella", files{"mix.exs": "apps_path: \"apps\"", "apps/a/mix.exs": "", "apps/a/test/a_test.exs": ""}, "apps/a/lib/a.ex", "", "mix test"},
		{"Swift", files{"Package.swift": ".testTarget("}, "Sources/A/a.swift", "", "swift test"},
		{"Zig with no test step", files{"build.zig": ""}, "a.zig", "", "zig build (stand-in)"},
		{"Stack", files{"stack.yaml": "", "package.yaml": "tests:\n"}, "src/A.hs", "", "stack test"},
		{"Flutter", files{"pubspec.yaml": "sdk: flutter", "test/a_test.dart": ""}, "lib/a.dart", "", "flutter test"},
		{"Perl", files{"t/a.t": ""}, "lib/A.pm", "", "prove -lr t"},
		{"bats, without its helpers", files{"test/a.bats": "", "test/test_helper/b/b.bats": ""}, "bin/tool", "", "bats test"},
		{"Bazel", files{"MODULE.bazel": "", "a/BUILD": "java_test("}, "a/A.java", "", "bazel test --test_output=errors --symlink_prefix=/ //..."},
		{"unknown runner", files{"dune-project": "", "test/a.ml": "", "package.json": nodeTest}, "a.ml", "", "(none can start)"},
		{"tests that nothing runs", files{"test_a.c": ""}, "a.c", "", "(none can start)"},
	}
}

func entryCases() []pickCase {
	goModule := files{"go.mod": "module m\n", "a/a_test.go": ""}
	mixed := with(goModule, files{"package.json": nodeTest})
	nested := files{"api/go.mod": "", "api/a_test.go": "", "web/package.json": nodeTest}
	makefile := func(base files, text string) files { return with(base, files{"Makefile": text}) }
	return []pickCase{
		{"make before the default", makefile(goModule, "GO ?= go\ntest: unit\nunit:\n\t@$(GO) test \\\n\t\t-tags unit ./...\n"), "a/a.go", "", "make test"},
		{"make not installed", makefile(goModule, "test:\n\tgo test ./...\n"), "a/a.go", "make", "go test ./..."},
		{"included makefile", with(goModule, files{"Makefile": "include mk/a.mk\n", "mk/a.mk": "test:\n\tgo test ./...\n"}), "a/a.go", "", "make test"},
		{"pattern rules", files{"Makefile": "test: a.run\n%.run:\n\t./$*\n"}, "a.c", "", "make test"},
		{"a variable is no rule", makefile(goModule, "test := a\n.PHONY: test\n"), "a/a.go", "", "go test ./..."},
		{"placeholder rule", makefile(goModule, "test:\n\t@echo to do\n"), "a/a.go", "", "go test ./..."},
		{"rule that watches", makefile(goModule, "test:\n\tgotestsum --watch\n"), "a/a.go", "", "go test ./..."},
		{"check that lints", makefile(goModule, "check:\n\tgo vet ./...\n\tsome-analyser\n"), "a/a.go", "", "go test ./..."},
		{"entry of another toolchain", makefile(mixed, "test:\n\tnpm test\n"), "a/a.go", "", "go test ./..."},
		{"entry that runs another language's script", makefile(mixed, "test:\n\tnode run.js\n"), "a/a.go", "", "go test ./..."},
		{"entry of both toolchains", makefile(mixed, "test:\n\tnpm test && go test ./...\n"), "a/a.go b.js", "", "make test"},
		{"entry above that enters the project", makefile(nested, "test:\n\tcd api && go test ./...\n"), "api/a.go web/a.js", "", "make test + web: npm test"},
		{"entry above that delegates", with(nested, files{"Makefile": "test:\n\t$(MAKE) -C api test\n", "api/Makefile": "test:\n\tgo test ./...\n"}), "api/a.go", "", "make test"},
		{"entry of another module", makefile(with(goModule, nested), "test:\n\tgo test ./...\n"), "api/a.go", "", "api: go test ./..."},
		{"just", with(goModule, files{"justfile": "alias t := test\n[group('a')]\ntest *args: build\n  go test {{args}}\n"}), "a/a.go", "", "just test"},
		{"just recipe that needs an argument", with(goModule, files{"justfile": "test name:\n  go test -run {{name}}\n"}), "a/a.go", "", "go test ./..."},
		{"Task", with(goModule, files{"Taskfile.yml": "tasks:\n  test:\n    cmds:\n      - task: unit\n  unit: go test ./...\n"}), "a/a.go", "", "task test"},
		{"script", files{"scripts/test": "#!/bin/sh\n${PREFIX}pytest\n", "setup.py": ""}, "a.py", "", "scripts/test"},
		{"script that is not executable", files{"test.sh": "[ \"$(./a.sh)\" = 2 ]\n"}, "a.sh", "", "bash test.sh"},
		{"script named in the instructions", files{"AGENTS.md": "Run `./deploy.sh` after `./ci/verify.sh`.\n", "deploy.sh": "#!/bin/sh\nrsync\n", "ci/verify.sh": "#!/bin/sh\n./a.sh\n"}, "a.sh", "", "ci/verify.sh"},
		{"instructions do not replace a toolchain's suite", with(goModule, files{"AGENTS.md": "`make test-one`\n", "Makefile": "test-one:\n\tgo test ./a\n"}), "a/a.go", "", "go test ./..."},

		{"each toolchain its own", mixed, "a/a.go b.js", "", "go test ./... + npm test"},
		{"data takes every suite of the nearest project", mixed, "data/a.csv", "", "go test ./... + npm test"},
		{"data above the projects", nested, "shared.json", "", "api: go test ./... + web: npm test"},
		{"a helper script takes the project's suite", goModule, "scripts/generate.py", "", "go test ./..."},
		{"a front end says nothing of PHP", files{"package.json": nodeTest}, "a.php", "", ""},
	}
}

func TestForPicksTheSuiteOfTheChangedFiles(t *testing.T) {
	for _, c := range slices.Concat(toolchainCases(), entryCases()) {
		t.Run(c.name, func(t *testing.T) {
			if got := picks(project(c.files, c.absent).For(strings.Fields(c.changed))); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			fromWindows := files{}
			for name, text := range c.files {
				if fromWindows[name] = text; !strings.HasPrefix(text, "#!") {
					fromWindows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
				}
			}
			if got := picks(project(fromWindows, c.absent).For(strings.Fields(c.changed))); got != c.want {
				t.Errorf("with a BOM and CRLF, got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestUnittestIsACandidateOnlyIfItFindsEveryTest(t *testing.T) {
	const unittest = "python3 -m unittest discover -s tests"
	isOffered := func(content files) bool {
		return slices.ContainsFunc(project(content).For([]string{"a.py"})[0].Candidates, func(s Suite) bool { return s.Command == unittest })
	}
	if !isOffered(files{"tests/test_a.py": unittestFile}) {
		t.Error("it is not offered for test cases")
	}
	if isOffered(files{"tests/test_a.py": unittestFile, "tests/test_b.py": "def test_b(): pass\n"}) {
		t.Error("it is offered although it would miss a test function")
	}
}

func TestMainPicksTheWorkspacesSuite(t *testing.T) {
	for _, c := range []struct {
		workspace string
		files     files
		want      string
	}{
		{".", files{"go.mod": "", "deep/down/a_test.go": "", "package.json": nodeTest}, "go test ./... + npm test"},
		{".", files{"pom.xml": "", "a/src/test/java/a/ATest.java": ""}, "mvn -B test"},
		{".", files{"api/go.mod": "", "web/package.json": nodeTest}, "api: go test ./... + web: npm test"},
		{".", files{"test.sh": "#!/bin/sh\n./a.sh | grep 2\n"}, "./test.sh"},
		{"a/src", files{"Cargo.toml": "[workspace]\n", "a/Cargo.toml": "", "a/src/lib.rs": ""}, "cargo test --workspace"},
		{".", files{"hello.py": ""}, ""},
	} {
		p := project(c.files)
		p.Workspace = c.workspace
		if got := picks(p.Main()); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

// countingFS counts the files and folders that are opened.
type countingFS struct {
	files  fs.FS
	opened *int
}

func (c countingFS) Open(name string) (fs.File, error) {
	*c.opened++
	return c.files.Open(name)
}

func TestMainDoesNotWalkTheTree(t *testing.T) {
	content := files{"go.mod": "", "pyproject.toml": "", "package.json": "{}", "pom.xml": ""}
	for i := range 200 {
		content[fmt.Sprintf("part%d/a.go", i)] = ""
		content[fmt.Sprintf("tests/part%d/data.txt", i)] = ""
	}
	p, opened := project(content), 0
	p.Files = countingFS{p.Files, &opened}
	if p.Main(); opened > 25 {
		t.Errorf("it opened %d files and folders", opened)
	}
}

func TestDefinesListsWhatRunsTheTestsButNotWhatIsTested(t *testing.T) {
	p := project(files{
		"app/Makefile":     "include rules.mk\ntest:\n\t./tools/all.sh\n\tsh tests/smoke.sh\nrelease:\n\t./tools/release.sh\n",
		"app/rules.mk":     "",
		"app/tools/all.sh": "#!/bin/sh\nnpm test\n", "app/tools/release.sh": "#!/bin/sh\n",
		"app/package.json": nodeTest, "app/tests/smoke.sh": "./product.sh | grep 2\n", "app/product.sh": "#!/bin/sh\necho 2\n",
	})
	got := p.Defines(Suite{Command: "make test", Dir: "app"})
	want := []string{"app/Makefile", "app/rules.mk", "app/tools/all.sh", "app/package.json", "app/tests/smoke.sh"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzManifests gives the same text to every file that is parsed.
func FuzzManifests(f *testing.F) {
	for _, c := range slices.Concat(toolchainCases(), entryCases()) {
		for _, text := range c.files {
			f.Add(text)
		}
	}
	f.Add("A = $(A)$(A)$(A)\ninclude Makefile\ntest: test $(A)\n\tmake test; cd ../..; ./test.sh $(\n")
	f.Add(`{"workspaces": [".", "..", "/", "*"], "scripts": {"test": "npm test"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		content := files{"tests/test_a.py": "", "a/package.json": text, "a/Cargo.toml": text}
		for name := range strings.FieldsSeq(`Makefile justfile Taskfile.yml test.sh package.json pnpm-workspace.yaml deno.json go.work
			Cargo.toml pyproject.toml tox.ini noxfile.py composer.json CMakeLists.txt .gitignore`) {
			content[name] = text
		}
		p := project(content)
		for _, check := range append(p.Main(), p.For([]string{"a/a.js", "a/a.rs", "a.py", "a.c", "a.php", "a.go"})...) {
			for _, s := range check.Candidates {
				if _, err := syntax.NewParser().Parse(strings.NewReader(s.Command), ""); err != nil || s.Command == "" || !fs.ValidPath(s.Dir) {
					t.Errorf("%q in %q cannot be run: %v", s.Command, s.Dir, err)
				}
				p.Defines(s)
			}
		}
	})
}
