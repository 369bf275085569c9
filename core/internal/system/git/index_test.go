//go:build unix

package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// indexAfter returns the index that a script leaves, and Git's own listing of it.
func indexAfter(t testing.TB, script string) (index []byte, listing string) {
	dir := t.TempDir()
	long := strings.Repeat("n", 200)
	cmd := exec.CommandContext(t.Context(), "sh", "-ec",
		"mkdir -p d/"+long+"; for f in a ab abc abcd abcde abcdef abcdefg abcdefgh d/"+long+"/x d/y é; do echo $f >$f; done; "+
			script+"; git -c core.quotePath=off ls-files --stage")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	if index, err = os.ReadFile(filepath.Join(dir, ".git", "index")); err != nil {
		t.Fatal(err)
	}
	return index, string(out)
}

func TestIndexIsReadAsGitReadsIt(t *testing.T) {
	for _, version := range []string{"2", "3", "4"} {
		script := "git init -q; git add -A; git write-tree >/dev/null; git update-index --index-version " + version
		if version != "2" {
			script += "; echo >meant; git add -N meant"
		}
		index, want := indexAfter(t, script)
		var got strings.Builder
		err := ReadIndex(bytes.NewReader(index), func(e IndexEntry) {
			fmt.Fprintf(&got, "100644 %x 0\t%s\n", e.ID, e.Path)
			if e.Plain != (string(e.Path) != "meant") || e.Plain && (e.Size == 0 || e.Mtime == 0) {
				t.Errorf("version %s: %+v", version, e)
			}
		})
		if err != nil || got.String() != want {
			t.Errorf("version %s: %v, and read\n%swant\n%s", version, err, &got, want)
		}
	}
}

func TestIndexThatOnlyGitCanReadIsAnError(t *testing.T) {
	for _, script := range []string{"git init -q; git add -A; git update-index --split-index", "git init -q --object-format=sha256; git add -A"} {
		index, _ := indexAfter(t, script)
		if err := ReadIndex(bytes.NewReader(index), func(IndexEntry) {}); !errors.Is(err, ErrIndexFormat) {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func FuzzReadIndex(f *testing.F) {
	for _, version := range []string{"2", "4"} {
		index, _ := indexAfter(f, "git init -q; git add -A; git update-index --index-version "+version)
		f.Add(index)
	}
	f.Fuzz(func(t *testing.T, index []byte) {
		_ = ReadIndex(bytes.NewReader(index), func(e IndexEntry) {
			if len(e.Path) == 0 || bytes.IndexByte(e.Path, 0) >= 0 || !bytes.Contains(index, e.ID[:]) {
				t.Errorf("made up %+v", e)
			}
		})
	})
}
