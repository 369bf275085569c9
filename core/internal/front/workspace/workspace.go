// Package workspace tells a front end about a session's folder: its files, its
// repository, and the user's status line.
package workspace

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
)

// maxFiles is the most that a front end is told of.
const maxFiles = 1_000_000

// Files lists the workspace's files that are neither ignored nor hidden from
// the model, by their relative paths, in order.
func Files(ctx context.Context, h *feature.Host) ([]string, error) {
	ws := h.Env().Workspace()
	var mu sync.Mutex
	var paths []string
	_, err := ignore.Walk(ctx, ws, string(ws), func(path string, entry fs.DirEntry) bool {
		if h.Hides(path) {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		if !entry.IsDir() {
			paths = append(paths, filepath.ToSlash(strings.TrimLeft(path[len(ws):], `/\`)))
		}
		return len(paths) < maxFiles
	})
	slices.Sort(paths)
	return paths, err
}

// Repo is the state of the workspace's Git repository. It is zero outside one.
type Repo struct {
	Branch string `json:"branch"`
	Dirty  bool   `json:"dirty"`
}

// RepoOf asks Git for the branch, and whether anything is uncommitted.
func RepoOf(ctx context.Context, h *feature.Host) (repo Repo) {
	status, _ := h.GitScript(ctx, `git status --porcelain=v2 --branch | head -n 6`)
	for line := range strings.Lines(status) {
		if branch, ok := strings.CutPrefix(line, "# branch.head "); ok {
			repo.Branch = strings.TrimSpace(branch)
		} else if repo.Branch != "" && line[0] != '#' {
			repo.Dirty = true
		}
	}
	return repo
}
