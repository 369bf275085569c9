package sessions

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
)

// A session's spools are kept for spoolAge after the last was written. Past
// spoolRoom in all workspaces together, those older than pruneEvery go sooner.
const (
	spoolAge   = 14 * 24 * time.Hour
	spoolRoom  = 1 << 30
	pruneEvery = 24 * time.Hour
)

// spools are the files of long output that one session has.
type spools struct {
	dir      string
	sessions store.Folder
	size     int64
	written  time.Time
}

// prune applies the retention to every workspace, unless that was done
// lately. What it cannot remove is tried again next time.
func prune(ctx context.Context, s *setup.Setup) {
	stamp := filepath.Join(s.Sources.Dirs.State, "spools-pruned")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < pruneEvery {
		return
	}
	_ = os.WriteFile(stamp, nil, 0o600)
	pruneSpools(s)
	pruneOrphanedSnapshots(ctx, s)
}

func pruneSpools(s *setup.Setup) {
	room := int64(spoolRoom)
	for _, sp := range everySpool(s) {
		room -= sp.size
		age := time.Since(sp.written)
		if (age > spoolAge || room < 0 && age > pruneEvery) && !errors.Is(sp.sessions.Free(filepath.Base(sp.dir)), store.ErrInUse) {
			_ = os.RemoveAll(sp.dir)
		}
	}
}

// pruneOrphanedSnapshots covers the workspaces that are gone, such as removed
// worktrees. Any other prunes its own, by its own settings.
func pruneOrphanedSnapshots(ctx context.Context, s *setup.Setup) {
	keep := s.Config.Settings.Agent.Checkpointing
	for _, state := range s.EveryStateDir() {
		snapshots := changes.StoreOf(state)
		orphaned := func(session string) bool {
			saved, _ := state.Sessions().Summary(session)
			_, err := os.Lstat(saved.Workspace)
			return saved.Workspace != "" && errors.Is(err, fs.ErrNotExist)
		}
		if slices.ContainsFunc(snapshots.Sessions(), orphaned) {
			snapshots.Prune(ctx, math.MaxInt, time.Duration(keep.MaxAgeDays)*24*time.Hour)
		} else {
			snapshots.PruneHistory(ctx)
		}
	}
}

// everySpool lists the spools of every session, the newest first.
func everySpool(s *setup.Setup) (all []spools) {
	for _, state := range s.EveryStateDir() {
		for _, dir := range children(state.Spools()) {
			sp := spools{dir: dir, sessions: state.Sessions()}
			for _, path := range append(children(dir), dir) {
				if info, err := os.Lstat(path); err == nil {
					sp.size += info.Size()
					if info.ModTime().After(sp.written) {
						sp.written = info.ModTime()
					}
				}
			}
			all = append(all, sp)
		}
	}
	slices.SortFunc(all, func(a, b spools) int { return b.written.Compare(a.written) })
	return all
}

// children returns the paths of what a folder holds, if it can be read.
func children(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}
