//go:build linux || darwin

package jail

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// privateTemp returns a folder of our own in a shared one, and makes it if need be.
func privateTemp(shared string) (string, error) {
	dir := filepath.Join(shared, fmt.Sprint("vtcode-", os.Geteuid()))
	made := os.Mkdir(dir, 0o700)
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return "", fmt.Errorf("make a temp folder: %w", made)
	}
	return dir, nil
}
