//go:build unix

package changes

import (
	"fmt"
	"os"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

// The benchmarks use the repository that VTCODE_BENCH_TREE names, or else a tiny one.
func benchTree(b *testing.B) *fixture {
	f := newFixture(b, "echo 1 >a; echo 2 >b; "+commit)
	if dir := os.Getenv("VTCODE_BENCH_TREE"); dir != "" {
		f.Workspace = tool.Workspace(dir)
	}
	f.awaitFirstScan(b.Context())
	return f
}

// BenchmarkFirstScan is what a session does during its first request, in a
// workspace that has had a session before.
func BenchmarkFirstScan(b *testing.B) {
	f := benchTree(b)
	for b.Loop() {
		b.StopTimer()
		f.reopen()
		b.StartTimer()
		f.awaitFirstScan(b.Context())
	}
}

func BenchmarkScan(b *testing.B) {
	f := benchTree(b)
	for b.Loop() {
		_, err := f.Confirm(b.Context())
		f.must(err)
	}
}

// BenchmarkCommand is all that watching a command costs, if it writes one file.
func BenchmarkCommand(b *testing.B) {
	f := benchTree(b)
	defer os.Remove(f.Workspace.Abs("changed"))
	for i := 0; b.Loop(); i++ {
		f.call(event.Mutation, "", func() { testtree.Tree{"changed": fmt.Sprint(i)}.Write(b, f.Workspace) })
	}
}

func BenchmarkGitStatus(b *testing.B) {
	f := benchTree(b)
	for b.Loop() {
		f.sh("exec git status --porcelain")
	}
}
