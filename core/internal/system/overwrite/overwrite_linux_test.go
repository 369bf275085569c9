package overwrite

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

func TestFileKeepsAllButTheContent(t *testing.T) {
	dir, owner := t.TempDir(), os.Geteuid()
	path := filepath.Join(dir, "a")
	testtree.Must(t, errors.Join(File(path, []byte("the old"), 0o600), os.Chmod(path, 0o640)))
	if err := unix.Setxattr(path, "user.mark", []byte("kept"), 0); err != nil {
		t.Skip("the file system cannot hold attributes:", err)
	}
	if os.Chown(path, 1234, -1) == nil {
		owner = 1234
	}
	testtree.Must(t, File(path, []byte("new"), 0o600))

	data, err1 := os.ReadFile(path)
	info, err2 := os.Stat(path)
	marks, err3 := attributes(path)
	names, err4 := os.ReadDir(dir)
	testtree.Must(t, errors.Join(err1, err2, err3, err4))
	if uid := int(info.Sys().(*syscall.Stat_t).Uid); string(data) != "new" || info.Mode() != 0o640 || uid != owner || marks["user.mark"] != "kept" || len(names) != 1 {
		t.Errorf("got %q with %v, owner %d and %q, among %v", data, info.Mode(), uid, marks, names)
	}
}
