//go:build unix

package run

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkCommand times a command through the tool and, in turn, bare with its
// output going to a file.
func BenchmarkCommand(b *testing.B) {
	half := "cat" + strings.Repeat(" passing.txt", 100) + "\n"
	var passing strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&passing, "ok   suite/case%05d the parser reads each token from a buffer and returns an index when its input \n", i)
	}
	for _, tt := range []struct{ name, script, want string }{
		{"step", "head -n 20 passing.txt", "case00019"},
		{"flood", half + "echo '--- FAIL: TestLedger'\n" + half, "1000001: --- FAIL: TestLedger"},
	} {
		b.Run(tt.name, func(b *testing.B) {
			f := newFixture(b, nil)
			f.write("passing.txt", passing.String())
			var ours, bare []time.Duration
			for b.Loop() {
				start := time.Now()
				r := f.exec(context.Background(), args{"cmd": tt.script})
				ours = append(ours, time.Since(start))
				if !strings.Contains(r.Output, tt.want) {
					b.Fatal(r.Text())
				}
				_ = os.Remove(r.Process.SpoolPath)
				bare = append(bare, runBare(b, f, tt.script))
			}
			b.ReportMetric(medianMS(ours), "tool-ms")
			b.ReportMetric(medianMS(bare), "bare-ms")
		})
	}
}

func runBare(b *testing.B, f *fixture, script string) time.Duration {
	out, err := os.Create(filepath.Join(f.dir, "bare.txt"))
	if err != nil {
		b.Fatal(err)
	}
	defer os.Remove(out.Name())
	defer out.Close()
	spec := f.shell.Spec(script, f.dir)
	cmd := exec.Command(spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout = spec.Dir, spec.Env, out
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}

func medianMS(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1e3
}
