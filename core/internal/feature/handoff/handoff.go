// Package handoff keeps the files that say how to carry on a blocked session:
// the workspace's newest, and a lasting copy for each session.
package handoff

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

const blocked, resolved = "# Blocked\n", "# Resolved\n"

// Files are one session's handoffs in the state folder Dir.
type Files struct{ Dir, Session string }

// Copy returns the path of the file that no other session replaces.
func (f Files) Copy() string { return filepath.Join(f.Dir, "blockers", f.Session+".md") }

func (f Files) current() string { return filepath.Join(f.Dir, "current_blocked.md") }

func (f Files) locked(do func() error) error {
	return smallfile.Locked(filepath.Join(f.Dir, "blockers", ".lock"), do)
}

// Write says why the session is blocked and which steps are open. unsaved is
// why the session cannot be resumed, or nil if it is known to be on disk.
func (f Files) Write(reason string, open []string, unsaved error) error {
	next := fmt.Sprintf("Run `vtcode --resume %s`, and type \"continue\".", f.Session)
	if unsaved != nil {
		next = fmt.Sprintf("The session cannot be resumed once it closes: %v.", unsaved)
	}
	if len(open) > 0 {
		next += "\n\nStill open:\n\n- " + strings.Join(open, "\n- ")
	}
	text := fmt.Appendf(nil, "%s\nSession: %s\n\n## Reason\n\n%s\n\n## Next steps\n\n%s\n", blocked, f.Session, reason, next)
	if err := smallfile.Write(f.Copy(), text, 0o600); err != nil {
		return err
	}
	return f.locked(func() error { return smallfile.Write(f.current(), text, 0o600) })
}

// Resolve marks the session's copy resolved, if it has one that is not, and
// then removes the workspace's handoff unless that is now another session's.
func (f Files) Resolve() error {
	text, err := smallfile.Read(f.Copy())
	rest, unresolved := bytes.CutPrefix(text, []byte(blocked))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if !unresolved {
		return err
	}
	if err := smallfile.Write(f.Copy(), append([]byte(resolved), rest...), 0o600); err != nil {
		return err
	}
	return f.locked(func() error {
		if current, _ := smallfile.Read(f.current()); !bytes.Equal(current, text) {
			return nil
		}
		return os.Remove(f.current())
	})
}
