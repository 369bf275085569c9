//go:build unix

package sandbox

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// stampOf returns the stamp of a folder. It has none while a change might leave it the same.
func stampOf(path string) stamp {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil || time.Since(time.Unix(st.Ctim.Unix())) < fspath.CoarsestTick {
		return stamp{}
	}
	return stamp{inode: st.Ino, ctime: st.Ctim.Nano()}
}
