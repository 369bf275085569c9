package overwrite

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/windows"
)

// heldFile returns a file that another program has open, and shares in some ways.
func heldFile(t *testing.T, share uint32) (path string, release func()) {
	t.Helper()
	dir, err := os.MkdirTemp("", "test") // t.TempDir would need os.RemoveAll, which fails under Wine 8
	if err != nil {
		t.Fatal(err)
	}
	path = filepath.Join(dir, "file")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = os.Remove(path), os.Remove(dir) })
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_READ, share, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	return path, func() { _ = windows.CloseHandle(handle) }
}

func expectOnly(t *testing.T, path, want string) {
	t.Helper()
	data, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(data) != want || len(entries) != 1 {
		t.Errorf("the file holds %q, and the folder %v", data, entries)
	}
}

func TestAFileThatAnEditorHasOpenIsWrittenOnWindows(t *testing.T) {
	path, release := heldFile(t, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE)
	defer release()
	if err := File(path, []byte("new"), 0o600); err != nil {
		t.Error(err)
	}
	expectOnly(t, path, "new")
}

func TestALockedFileIsLeftWholeOnWindows(t *testing.T) {
	path, release := heldFile(t, windows.FILE_SHARE_READ)
	defer release()
	if err := File(path, []byte("new"), 0o600); !InUse(err) {
		t.Errorf("got %v", err)
	}
	expectOnly(t, path, "old")
}

func TestAFileIsTriedAgainOnceItIsFreeOnWindows(t *testing.T) {
	path, release := heldFile(t, 0)
	tries := 0
	err := whenFree(func() error {
		if tries++; tries == 3 {
			release()
		}
		return os.Remove(path)
	})
	if err != nil || tries != 3 {
		t.Errorf("got %v after %d tries", err, tries)
	}
}
