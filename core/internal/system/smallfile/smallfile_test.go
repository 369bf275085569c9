//go:build unix

package smallfile

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestOddFilesAreNeitherReadNorReplaced(t *testing.T) {
	dir := t.TempDir()
	fifo, link := filepath.Join(dir, "fifo"), filepath.Join(dir, "link")
	if syscall.Mkfifo(fifo, 0o600) != nil || os.Symlink(fifo, link) != nil {
		t.Fatal("cannot set up")
	}
	for _, path := range []string{fifo, link, dir} {
		_, err := Read(path)
		for _, err := range []error{err, Write(path, nil, 0o600)} {
			if err == nil || !strings.Contains(err.Error(), path+" is not a regular file") {
				t.Errorf("%s: got %v", path, err)
			}
		}
	}
}

func TestConcurrentUpdatesAreAllKeptAndPrivate(t *testing.T) {
	f := JSON[int]{filepath.Join(t.TempDir(), "new", "n.json"), 1}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if err := f.Update(func(n *int) { *n++ }); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if os.Chmod(f.Path, 0o644) != nil || f.Update(func(n *int) { *n++ }) != nil {
		t.Fatal("cannot update a readable file")
	}
	if n, err := f.Load(); n != 9 {
		t.Errorf("got %d, %v", n, err)
	}
	for path, want := range map[string]os.FileMode{f.Path: 0o600, filepath.Dir(f.Path): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s does not have mode %v", path, want)
		}
	}
}

func TestFileThatDoesNotLoadIsKept(t *testing.T) {
	f := JSON[int]{filepath.Join(t.TempDir(), "n.json"), 1}
	for text, want := range map[string]string{
		`{"version": 2, "data": 1}`:   "newer",
		`{"version": 1, "data": "x"}`: "damaged",
		`{"data": 1}`:                 "damaged",
		`{"version": 1, "da`:          "damaged",
	} {
		if err := os.WriteFile(f.Path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := f.Update(func(*int) {})
		if after, _ := Read(f.Path); err == nil || !strings.Contains(err.Error(), want) || string(after) != text {
			t.Errorf("%s: got %v and left %s", text, err, after)
		}
	}
}

func TestUnsetFolderIsNotTheCurrentOne(t *testing.T) {
	t.Chdir(t.TempDir())
	f := JSON[int]{"n.json", 1}
	if _, err := f.Load(); err == nil || f.Update(func(*int) {}) == nil {
		t.Error("a relative path was used")
	}
}

func TestWriteKeepsAFilesOtherNames(t *testing.T) {
	path, twin := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	if Write(path, []byte("the old"), 0o600) != nil || os.Link(path, twin) != nil || Write(path, []byte("new"), 0o600) != nil {
		t.Fatal("cannot write")
	}
	if got, err := Read(twin); string(got) != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}
