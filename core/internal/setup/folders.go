package setup

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A StateDir is the folder that holds what vtcode keeps for one workspace.
type StateDir string

// StateDir returns the workspace's own.
func (s *Setup) StateDir() StateDir {
	return StateDir(s.Sources.Dirs.WorkspaceState(s.Sources.Workspace))
}

// ExpandHome puts the user's home folder in place of a leading "~".
func (s *Setup) ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		return filepath.Join(s.Sources.Dirs.Home, rest)
	}
	return path
}

// EveryStateDir returns that of every workspace which has one.
func (s *Setup) EveryStateDir() (dirs []StateDir) {
	parent := filepath.Dir(string(s.StateDir()))
	entries, _ := os.ReadDir(parent) // there is none before the first session
	for _, entry := range entries {
		dirs = append(dirs, StateDir(filepath.Join(parent, entry.Name())))
	}
	return dirs
}

// Join returns the path of something in the folder.
func (d StateDir) Join(names ...string) string {
	return filepath.Join(append([]string{string(d)}, names...)...)
}

// Sessions returns the folder of the saved sessions.
func (d StateDir) Sessions() store.Folder { return store.Folder(d.Join("sessions")) }

// Spools returns the folder of long output, which has a folder for each session.
func (d StateDir) Spools() string { return d.Join("tool_outputs") }

// Snapshots returns the folder of what undo needs.
func (d StateDir) Snapshots() string { return d.Join("snapshots") }

// Plans returns the folder of a session's plans.
func (d StateDir) Plans(session string) string { return d.Join("plans", session) }

// Memory returns the folder of the facts that outlive a session.
func (d StateDir) Memory() string { return d.Join("memory") }

// DataDir returns the folder for copies of projects. It is not in the state
// folder, which commands can never write to.
func (s *Setup) DataDir() string {
	data := s.Options.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		data = filepath.Join(s.Sources.Dirs.Home, ".local", "share")
	}
	return tool.Workspace("").Resolve(filepath.Join(data, "vtcode"))
}
