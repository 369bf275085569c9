package core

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
func (s *Setup) prune(ctx context.Context) {
	stamp := filepath.Join(s.Sources.Dirs.State, "spools-pruned")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < pruneEvery {
		return
	}
	_ = os.WriteFile(stamp, nil, 0o600)
	s.pruneSpools()
	s.pruneOrphanedSnapshots(ctx)
}

func (s *Setup) pruneSpools() {
	room := int64(spoolRoom)
	for _, sp := range s.everySpool() {
		room -= sp.size
		age := time.Since(sp.written)
		if (age > spoolAge || room < 0 && age > pruneEvery) && !errors.Is(sp.sessions.Free(filepath.Base(sp.dir)), store.ErrInUse) {
			_ = os.RemoveAll(sp.dir)
		}
	}
}

// pruneOrphanedSnapshots covers the workspaces that are gone, such as removed
// worktrees. Any other prunes its own, by its own settings.
func (s *Setup) pruneOrphanedSnapshots(ctx context.Context) {
	keep := s.Config.Settings.Agent.Checkpointing
	for _, state := range s.everyStateDir() {
		snapshots := changes.Store(filepath.Join(state, snapshotsFolder))
		orphaned := func(session string) bool {
			saved, _ := store.Folder(filepath.Join(state, sessionsFolder)).Summary(session)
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
func (s *Setup) everySpool() (all []spools) {
	for _, state := range s.everyStateDir() {
		for _, dir := range children(filepath.Join(state, spoolsFolder)) {
			sp := spools{dir: dir, sessions: store.Folder(filepath.Join(state, sessionsFolder))}
			for _, path := range append(children(dir), dir) {
				if info, err := os.Lstat(path); err == nil {
					if sp.size += info.Size(); info.ModTime().After(sp.written) {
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
