package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A provider's prices for input, relative to a byte that is neither read from its cache nor written to it.
const cachedPrice, newPrice = 0.1, 1.25

// billFolder is the Go module, inside the repository, that the bill scenario repairs.
const billFolder = "bill"

// A bug is planted in a package of Go's standard library, by putting wrong in place of right.
type bug struct {
	pkg, file, testFile string
	// test fails because of it. function holds it, and related is a name that a reader would look up.
	test, function, related string
	right, wrong            string
}

var bugs = []bug{
	{"container/heap", "heap.go", "heap_test.go", "TestInit1", "down", "Less", "j2 < n && h.Less(j2, j1)", "j2 < n && h.Less(j1, j2)"},
	{"container/list", "list.go", "list_test.go", "TestRemove", "remove", "lazyInit", "l.len--", "l.len -= 2"},
	{"encoding/csv", "reader.go", "reader_test.go", "TestRead", "readLine", "lengthNL", `line[n-2] == '\r'`, `line[n-2] == '\v'`},
	{"text/scanner", "scanner.go", "scanner_test.go", "TestNumbers", "isDecimal", "isHex", "return '0' <= ch && ch <= '9' }", "return '0' <= ch && ch < '9' }"},
}

// bill is a bug fix of 41 steps, each through the agent's own tool for it. What
// counts is the requests, and their bytes as a provider prices them.
func bill(ctx context.Context, s *subject) ([]metric, error) {
	if s.sandboxed {
		return nil, nil // a peer's sandbox would shut out Go's build cache
	}
	out, err := exec.CommandContext(ctx, "go", "env", "GOROOT", "GOCACHE").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot find Go's source: %w", err)
	}
	goRoot, goCache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	module := filepath.Join(s.repo, billFolder)
	defer os.RemoveAll(module)
	var turns []turn
	for _, b := range bugs {
		steps, err := b.plant(goRoot, module)
		if err != nil {
			return nil, err
		}
		turns = append(turns, steps...)
	}
	if err := os.WriteFile(filepath.Join(module, "go.mod"), []byte("module bill\n\ngo 1.26\n"), 0o600); err != nil {
		return nil, err
	}
	withCache := *s
	withCache.environ = append(slices.Clip(s.environ), "GOCACHE="+goCache, "GOFLAGS=-buildvcs=false")
	o, err := withCache.perform(ctx, "bill", append(turns, turn{goCommand(goRoot, "test ./...", "ok ")})...)
	if err != nil {
		return nil, err
	}
	priced, last := 0.0, &request{}
	for _, r := range o.requests {
		cached := r.cachedBytes(last)
		priced, last = priced+cachedPrice*float64(cached)+newPrice*float64(r.size-cached), r
	}
	return []metric{{"requests", float64(len(o.requests))}, {"priced_bytes", priced}}, nil
}

// plant copies the bug's package into the module, breaks it, and returns the steps that repair it.
func (b bug) plant(goRoot, module string) ([]turn, error) {
	dir := filepath.Join(module, b.pkg)
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(goRoot, "src", b.pkg))); err != nil {
		return nil, err
	}
	file, testFile := filepath.Join(dir, b.file), filepath.Join(dir, b.testFile)
	code, codeErr := os.ReadFile(file)
	tests, testsErr := os.ReadFile(testFile)
	if err := cmp.Or(codeErr, testsErr); err != nil {
		return nil, err
	}
	testStart := "func " + b.test + "("
	bugLine, oldText := lineWith(string(code), b.right)
	testLine, _ := lineWith(string(tests), testStart)
	if bugLine == 0 || testLine == 0 {
		return nil, errors.New("this version of Go has changed " + b.pkg)
	}
	brokenText := strings.Replace(oldText, b.right, b.wrong, 1)
	runTest := fmt.Sprintf("test -run '^%s$' ./%s", b.test, b.pkg)
	folder := path.Join(billFolder, b.pkg)
	return []turn{
		{goCommand(goRoot, runTest, "FAIL")},
		{searchFor(b.test, folder, testStart)},
		{readLines(testFile, testLine-1, 60, testStart)},
		{searchFor(b.function, folder, b.file)},
		{readLines(file, max(bugLine-100, 2), 200, b.wrong)}, // one peer would cut a whole file short
		{searchFor(b.related, folder, b.file)},
		{editLine(file, brokenText, oldText)},
		{readLines(file, bugLine-10, 20, b.right)},
		{goCommand(goRoot, runTest, "ok ")},
		{goCommand(goRoot, "test ./"+b.pkg, "ok ")},
	}, os.WriteFile(file, []byte(strings.Replace(string(code), b.right, b.wrong, 1)), 0o600)
}

// lineWith returns the first line that holds part, with its number, or 0.
func lineWith(text, part string) (number int, line string) {
	for i, line := range strings.Split(text, "\n") {
		if strings.Contains(line, part) {
			return i + 1, line
		}
	}
	return 0, ""
}
