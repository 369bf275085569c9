package search

import (
	"cmp"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

// BenchmarkSearch runs beside ripgrep on $VTCODE_BENCH_TREE, or else on Go's source.
func BenchmarkSearch(b *testing.B) {
	root, err := filepath.EvalSymlinks(cmp.Or(os.Getenv("VTCODE_BENCH_TREE"), filepath.Join(build.Default.GOROOT, "src")))
	testtree.Must(b, err)
	for _, c := range []struct{ name, expr string }{
		{"literal", "ErrUnexpectedEOF"},
		{"any-case", "deadline"},
		{"alternation", "ReadFile|WriteFile|MkdirAll"},
		{"any-case-alternation", "mutex|semaphore|condition"},
		{"common", "err"},
		{"expression", `func \w+Handler\(`},
		{"no-literal", `[A-Z]{12}\d`},
		{"no-literal-words", `\w+\s+\w+\s+\d{5}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if result := call(b.Context(), Config{Workspace: tool.Workspace(root)}, fmt.Sprintf(`{"query": %q, "regex": true}`, c.expr)); result.Failed() {
					b.Fatal(result.Text())
				}
			}
		})
		b.Run(c.name+"/rg", func(b *testing.B) {
			rg := testenv.Program(b, "rg")
			for b.Loop() {
				// Into a pipe, since with its output discarded ripgrep may stop early.
				_, err := exec.Command(rg, "--no-config", "--smart-case", "--line-number", "--hidden", c.expr, root).Output()
				testtree.Must(b, err)
			}
		})
	}
}
