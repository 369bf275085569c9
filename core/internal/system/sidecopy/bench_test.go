//go:build unix

package sidecopy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

// BenchmarkPrepare sets the making of a variant of Go's source tree beside cp -a.
// Neither figure counts the removal.
func BenchmarkPrepare(b *testing.B) {
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	testtree.Must(b, err)
	source := filepath.Join(strings.TrimSpace(string(goRoot)), "src")

	b.Run("cp -a", func(b *testing.B) {
		for b.Loop() {
			testtree.Must(b, exec.Command("cp", "-a", source+"/.", b.TempDir()).Run())
		}
		makeRemovable(filepath.Dir(b.TempDir()))
	})
	for _, means := range []string{overlay, confinedCopy, unconfinedCopy} {
		b.Run(means, func(b *testing.B) {
			f := newFixture(b, means)
			f.Root, f.Sandbox.Workspace, f.Sandbox.Hidden = source, source, f.Sandbox.Hidden[:1]
			testtree.Must(b, os.MkdirAll(f.Scratch, 0o700))
			for b.Loop() {
				p, err := newProject(f.Config, []File{f.file("fmt/print.go", "package fmt")}, f.Root)
				testtree.Must(b, err)
				folder, err := os.MkdirTemp(f.Scratch, "")
				testtree.Must(b, err)
				var v *variant
				if means == overlay {
					v, err = p.mountOverlay(folder)
				} else {
					v, err = p.makeCopy(b.Context(), folder)
				}
				testtree.Must(b, err)
				b.Cleanup(func() { v.launcher.Close() })
			}
			makeRemovable(f.Scratch)
		})
	}
}
