package verify

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// slowAfter is how long a suite may take and still be run unasked while a person waits.
const slowAfter = 2 * time.Minute

// maxSlow is how many slow commands a workspace remembers.
const maxSlow = 32

// slowCommands lists the commands whose last run in this workspace was slow.
func (v *Verifier) slowCommands() smallfile.JSON[[]string] {
	return smallfile.JSON[[]string]{Path: filepath.Join(v.StateDir, "slow-suites.json"), Version: 1}
}

func (v *Verifier) isSlow(command string) bool {
	commands, _ := v.slowCommands().Load() // without the file, every suite runs
	return slices.Contains(commands, command)
}

// noteDuration remembers whether a command is slow. A run that was cut short
// shows only that it is.
func (v *Verifier) noteDuration(command string, took time.Duration, finished bool) {
	slow := took > slowAfter
	if !slow && !finished || slow == v.isSlow(command) {
		return
	}
	_ = v.slowCommands().Update(func(commands *[]string) { // at worst, a person waits once more
		*commands = slices.DeleteFunc(*commands, func(other string) bool { return other == command })
		if slow {
			*commands = append((*commands)[max(len(*commands)+1-maxSlow, 0):], command)
		}
	})
}
