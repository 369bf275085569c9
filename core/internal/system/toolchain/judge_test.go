package toolchain

import (
	"strings"
	"testing"
)

func TestJudgeReadsTheOutputOfAnyRunner(t *testing.T) {
	for _, c := range []struct {
		command string
		exit    int
		output  string
		want    Run
	}{
		{"go test ./...", 0, "?   \tm\t[no test files]\nok  \tm/a\t0.002s\n", Passed},
		{"go test ./...", 0, "?   \tm\t[no test files]\nok  \tm/a\t(cached)\n", Passed},
		{"cargo test", 0, "running 2 tests\nrunning 0 tests\n", Passed},
		{"mvn -q test", 0, "", Passed},
		{"mvn test", 0, "[INFO] No tests to run.\n[INFO] Tests run: 4, Failures: 0\n", Passed},
		{"gradle test", 0, "> Task :a:test NO-SOURCE\n> Task :b:test\n", Passed},
		{"dotnet test", 0, "  Restored /a/A.csproj (in 42 ms).\n  A -> /a/bin/A.dll\n", Passed},
		{"pytest", 0, "3 passed, 2 skipped in 0.1s\n", Passed},

		{"go test ./...", 0, "?   \tm\t[no test files]\n", NoTests},
		{"go test -run X", 0, "ok  \tm\t0.002s [no tests to run]\n", NoTests},
		{"cargo test", 0, "running 0 tests\n\ntest result: ok. 0 passed; 0 failed\n", NoTests},
		{"python3 -m unittest", 0, "\r\nRan 0 tests in 0.000s\r\n\r\nOK\r\n", NoTests},
		{"pytest", 5, "\x1b[33mno tests ran in 0.01s\x1b[0m\n", NoTests},
		{"pytest", 0, "2 skipped in 0.01s\n", NoTests},
		{"npm test", 0, "# tests 0\n# pass 0\n", NoTests},
		{"npm test", 1, "No test files found, exiting with code 1\n", NoTests},
		{"ctest", 0, "Test project /a\nNo tests were found!!!\n", NoTests},
		{"mvn test", 0, "[INFO] No tests to run.\n", NoTests},
		{"gradle test", 0, ":test NO-SOURCE\n\nBUILD SUCCESSFUL in 5s\n", NoTests},
		{"dotnet test", 0, "  Determining projects to restore...\n  Restored /a/A.csproj (in 62 ms).\n", NoTests},
		{"rspec", 0, "0 examples, 0 failures\n", NoTests},

		{"my-runner --all", 127, "bash: line 1: my-runner: command not found\n", CannotStart},
		{"./missing.sh", 127, "bash: line 1: ./missing.sh: No such file or directory\n", CannotStart},
		{"make test", 2, "make: pytest: No such file or directory\nmake: *** [Makefile:2: test] Error 127\n", CannotStart},
		{"npm test", 127, "sh: 1: vitest: not found\n", CannotStart},
		{"python3 -m pytest", 1, "/usr/bin/python3: No module named pytest\n", CannotStart},
		{"go test", 1, "a.go:2:8: example.com/a@v1.0.0: Get \"https://example.com/a.zip\": dial tcp: no route\n", CannotStart},
		{"rake", 1, "Could not find gem 'a' in locally installed gems. (Bundler::GemNotFound)\n", CannotStart},
		{"make test", 2, "Cannot connect to the Docker daemon at unix:///var/run/docker.sock.\n", CannotStart},

		// These are faults of the code, however much they look like the above.
		{"./test.sh", 127, "./sum.sh: line 2: ech: command not found\n", Failed},
		{"./test.sh", 127, "./test.sh: 2: ./sum.sh: not found\n", Failed},
		{"pytest", 2, "E   ModuleNotFoundError: No module named 'made_up'\n", Failed},
		{"pytest", 1, "sh: 1: cargo: not found\n1 failed, 3 passed in 0.1s\n", Failed},
		{"npm test", 1, "Error: Cannot find module './sum'\n", Failed},
		{"go test ./...", 1, "?   \tm\t[no test files]\npanic: in init\nFAIL\tm/a\t0.004s\n", Failed},
		{"go test ./...", 1, "a.go:3:8: no required module provides package example.com/b\n", Failed},
		{"make test", 2, "no tests ran in 0.01s\nsum.c:1:1: error: expected identifier\n", Failed},
		{"make test", 2, "make: cargo: No such file or directory\nmake: *** [Makefile:5: test] Error 1\n", Failed},
		{"make test", 137, "", Failed},
	} {
		got, why := Suite{Command: c.command}.Judge(c.exit, c.output)
		if got != c.want || (why != "") != (got == CannotStart || got == NoTests) {
			t.Errorf("%s, exit %d, %q: got %d (%s), want %d", c.command, c.exit, c.output, got, why, c.want)
		}
	}
}

func TestOnlyADeclaredDependencyCanBeMissing(t *testing.T) {
	node := files{"package.json": `{"scripts": {"test": "node --test"}, "dependencies": {"@a/dep": "1"}}`, "package-lock.json": ""}
	python := files{"requirements.txt": "PyYAML==6\ncalc\n", "calc.py": "", "test_a.py": ""}
	for _, c := range []struct {
		files                files
		changed, output, why string
	}{
		{node, "a.js", "Error: Cannot find module '@a/dep/sub'\n# fail 1\n", "@a/dep is not installed: run npm ci"},
		{node, "a.js", "Error: Cannot find module 'other'\n", ""},
		{with(node, files{"Makefile": "test:\n\tnpm test\n"}), "a.js", "Error: Cannot find module '@a/dep'\n", "@a/dep is not installed: run npm ci"},
		{python, "a.py", "E   ModuleNotFoundError: No module named 'yaml'\n", "yaml is not installed: run pip install -r requirements.txt"},
		{python, "a.py", "E   ModuleNotFoundError: No module named 'calc'\n", ""},
	} {
		suite := project(c.files).For([]string{c.changed})[0].Candidates[0]
		if run, why := suite.Judge(1, c.output); why != c.why || (run == Failed) != (c.why == "") {
			t.Errorf("%q: got %d (%s), want %q", c.output, run, why, c.why)
		}
	}
}

func TestAStandInNeedsNoTests(t *testing.T) {
	if run, _ := (Suite{Command: "make check", StandIn: true}).Judge(0, "?   \tm\t[no test files]\n"); run != Passed {
		t.Errorf("got %d", run)
	}
}

func TestEveryExpressionOfTheTableNeedsSomeOutput(t *testing.T) {
	for _, row := range table() {
		for _, expressions := range []string{row.noTests, row.noTestsError, row.notInstalled} {
			if find(expressions, "hello\n") != nil {
				t.Errorf("%s: %q matches anything", row.name, expressions)
			}
		}
	}
}

func FuzzJudgeNeverPassesAFailure(f *testing.F) {
	f.Add("pytest", "no tests ran in 0.1s\n3 passed")
	f.Add("$(", "sh: 1: go: not found")
	f.Fuzz(func(t *testing.T, command, output string) {
		if run, why := (Suite{Command: command}).Judge(1, output); run == Passed || strings.Contains(why, "\n") {
			t.Errorf("got %d (%q)", run, why)
		}
	})
}
