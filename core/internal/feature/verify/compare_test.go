package verify

import (
	"strings"
	"testing"
)

const (
	pytestOne = `tests/test_a.py F.    [100%]
=== FAILURES ===
    def test_old(tmp_path):
>       assert load(tmp_path) == 2
E       assert 3 == 2
E        +  where 3 = <function load at 0x7f3a12bc>(PosixPath('/tmp/pytest-of-me/pytest-4/test_old0'))
tests/test_a.py:5: AssertionError
FAILED tests/test_a.py::test_old[1] - assert 3 == 2
=== 1 failed, 1 passed in 0.03s ===
`
	goOne = "--- FAIL: TestOld (0.01s)\n    a_test.go:9: got 3\nFAIL\nFAIL\tm/a\t0.004s\nok  \tm/b\t(cached)\nFAIL\n"
)

func TestOnlyAnAddedFailureIsNew(t *testing.T) {
	change := func(output string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(output) }
	for name, tc := range map[string]struct {
		before, after string
		want          bool
	}{
		"other times and places": {pytestOne, change(pytestOne, "0.03s", "1.20s", "0x7f3a12bc", "0x55aa", "pytest-4", "pytest-5", ".py:5", ".py:8"), false},
		"an added pass":          {pytestOne, change(pytestOne, "F. ", "F.. ", "1 passed", "2 passed") + "tests/test_a.py::test_errors PASSED\n", false},
		"colours and CRLF":       {goOne, change(goOne, "FAIL", "\x1b[31mFAIL\x1b[0m", "\n", "\r\n"), false},
		"one of two mended":      {goOne + "--- FAIL: TestOther (0.00s)\n", goOne, false},
		"a first build":          {goOne, "go: downloading example.test/dep v1.0.0\n" + goOne, false},
		"a test named Error":     {goOne, "=== RUN   TestError\n--- PASS: TestError (0.00s)\n" + goOne, false},
		"another test":           {goOne, goOne + "--- FAIL: TestNew (0.00s)\n", true},
		"one for another":        {goOne, change(goOne, "TestOld", "TestNew"), true},
		"another parameter":      {pytestOne, change(pytestOne, "[1]", "[2]"), true},
		"a numbered name":        {change(goOne, "TestOld", "TestCase1"), change(goOne, "TestOld", "TestCase2"), true},
		"the same line twice":    {goOne + "panic: boom\n", goOne + "panic: boom\npanic: boom\n", true},
		"a build error":          {goOne, "a.go:3:1: syntax error: unexpected name\nFAIL\tm/a [build failed]\n", true},
		"a script's own words":   {"left differs\nmake: *** [Makefile:2: test] Error 1\n", "right differs\nmake: *** [Makefile:2: test] Error 1\n", true},
	} {
		if got := hasNewFailure(tc.before, tc.after); got != tc.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func FuzzAFailureIsNotNewBesideItself(f *testing.F) {
	f.Add(pytestOne)
	f.Add(goOne)
	f.Fuzz(func(t *testing.T, output string) {
		if hasNewFailure(output, output) {
			t.Error("it is")
		}
		if command, _ := cutSuiteLine(output); strings.Contains(command, "\n") {
			t.Errorf("the suite %q has several lines", command)
		}
	})
}
