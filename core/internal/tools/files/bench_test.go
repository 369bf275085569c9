package files

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

// source returns n lines that repeat about as much as those of a program.
func source(seed uint64, n int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	for range n {
		if common := []string{"\n", "}\n", "\t}\n", "\t\treturn err\n"}; random.IntN(3) == 0 {
			text.WriteString(common[random.IntN(len(common))])
		} else {
			fmt.Fprintf(&text, "\tvalue%d := compute(context, %d, options)\n", random.Uint32(), random.Uint32())
		}
	}
	return text.String()
}

// BenchmarkEdit times a whole call, from its JSON to the synced file, beside
// what Git takes only to compare the two versions.
func BenchmarkEdit(b *testing.B) {
	for _, megabytes := range []int{10, 60} {
		large := source(1, 13_000*megabytes) + "%s\n" + source(2, 13_000*megabytes)
		versions := [2]string{fmt.Sprintf(large, "mark0"), fmt.Sprintf(large, "mark1")}
		besideGit(b, fmt.Sprintf("edit_file/%dMB", megabytes), versions, func(s *session, from, to int) event.Result {
			return s.call(s.Edit, args{"path": "f", "old_string": fmt.Sprint("mark", from), "new_string": fmt.Sprint("mark", to)})
		})
		besideGit(b, fmt.Sprintf("apply_patch/%dMB", megabytes), versions, func(s *session, from, to int) event.Result {
			return s.call(s.Patch, args{"input": fmt.Sprintf("*** Update File: f\n-mark%d\n+mark%d\n*** End Patch", from, to)})
		})
	}
	for _, lines := range []int{50_000, 500_000} {
		versions := [2]string{source(1, lines), source(2, lines)}
		besideGit(b, fmt.Sprint("write_file/", lines), versions, func(s *session, _, to int) event.Result {
			return s.call(s.Write, args{"path": "f", "content": versions[to]})
		})
	}
}

// besideGit times a change back and forth between two versions of the file f.
func besideGit(b *testing.B, name string, versions [2]string, change func(s *session, from, to int) event.Result) {
	b.Run(name, func(b *testing.B) {
		s := start(b, nil)
		s.call(s.Write, args{"path": "f", "content": versions[0]})
		for i := 0; b.Loop(); i++ {
			if s.log = nil; change(s, i%2, 1-i%2).Failed() {
				b.Fatal(s.log[0])
			}
		}
	})
	b.Run(name+"/git", func(b *testing.B) {
		git, w := testenv.Program(b, "git"), tree{"0": versions[0], "1": versions[1]}.Make(b)
		for b.Loop() {
			_ = exec.Command(git, "diff", "--no-index", w.Abs("0"), w.Abs("1")).Run() // 1 says that they differ
		}
	})
}
