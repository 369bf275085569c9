package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// approvals holds the digests of the items that the user has approved in other
// programs' files, by scope. Each item has its own, since Claude Code adds to
// its files as it runs, and a new allow rule must not turn a guard off.
type approvals [2]map[string]bool

func digestOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// approvalsFile is in the state folder, where a repository cannot supply it.
func (s Sources) approvalsFile(of scope) smallfile.JSON[[]string] {
	dir := s.Dirs.State
	if of == workspaceScope {
		dir = s.Dirs.WorkspaceState(s.Workspace)
	}
	return smallfile.JSON[[]string]{Path: filepath.Join(dir, "approved.json"), Version: 1}
}

func loadApprovals(s Sources) (all approvals, err error) {
	for of := range all {
		digests, err := s.approvalsFile(scope(of)).Load()
		if err != nil {
			return all, err
		}
		all[of] = map[string]bool{}
		for _, digest := range digests {
			all[of][digest] = true
		}
	}
	return all, nil
}

// ApproveForeign approves all that was loaded or held from Claude Code's and
// Codex's files. For the user's own files, that holds in every workspace.
func (l Loaded) ApproveForeign(s Sources) (err error) {
	for of, digests := range l.items {
		if len(digests) > 0 {
			err = errors.Join(err, s.approvalsFile(scope(of)).Update(func(saved *[]string) { *saved = digests }))
		}
	}
	return err
}

// HasApprovedForeign reports whether anything of other programs' files is in force by approval.
func (l Loaded) HasApprovedForeign() bool {
	return len(l.items[userScope])+len(l.items[workspaceScope]) > len(l.Held.Lines)-l.Held.own
}

// WithdrawForeign undoes [Loaded.ApproveForeign].
func WithdrawForeign(s Sources) (err error) {
	for _, of := range []scope{userScope, workspaceScope} {
		if file := s.approvalsFile(of); fspath.Exists(file.Path) {
			err = errors.Join(err, file.Update(func(saved *[]string) { *saved = nil }))
		}
	}
	return err
}
