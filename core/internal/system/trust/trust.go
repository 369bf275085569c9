// Package trust remembers what the user has allowed in each workspace. The
// record is in the state folder, where a repository cannot supply it.
package trust

import (
	"fmt"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// A Level says how much an agent may do in a workspace without asking.
type Level string

// The levels, from least to most.
const (
	Unset       Level = ""             // the user has not been asked
	Untrusted   Level = "untrusted"    // only inspections run unasked
	ToolsPolicy Level = "tools-policy" // the permission rules and the agent's defaults decide
	FullAuto    Level = "full-auto"    // the auto agent may run too
)

// UnmarshalText refuses an unknown level, which could pass for a trusted one.
func (l *Level) UnmarshalText(text []byte) error {
	switch level := Level(text); level {
	case Unset, Untrusted, ToolsPolicy, FullAuto:
		*l = level
		return nil
	}
	return fmt.Errorf("unknown trust level %q", text)
}

// A Record is what the user has decided about one workspace.
type Record struct {
	Level    Level    `json:"level,omitempty"`
	Approved string   `json:"approved,omitempty"` // a [config.Held] digest
	Refused  string   `json:"refused,omitempty"`  // the [config.Held.Key] of what is never to be asked about
	Allow    []string `json:"allow,omitempty"`    // permission rules saved with "always"
	Hosts    []string `json:"hosts,omitempty"`    // hosts that commands may reach, saved with "always here"
	Suite    string   `json:"suite,omitempty"`    // the command saved with /verify
	Origin   string   `json:"origin,omitempty"`   // the workspace that this worktree was made from
}

// Load returns the record for the workspace's real path, which is zero until
// one is saved. It writes nothing.
func Load(dirs config.Dirs, workspace string) (Record, error) { return file(dirs, workspace).Load() }

// Update lets change edit the workspace's record and saves it, without losing
// what another process saved.
func Update(dirs config.Dirs, workspace string, change func(*Record)) error {
	return file(dirs, workspace).Update(change)
}

func file(dirs config.Dirs, workspace string) smallfile.JSON[Record] {
	return smallfile.JSON[Record]{Path: filepath.Join(dirs.WorkspaceState(workspace), "trust.json"), Version: 1}
}

// FromEnv reads the value of VTCODE_TRUST_WORKSPACE. Any level but Unset takes
// the place of the recorded one for this run.
func FromEnv(value string) (Level, error) {
	switch value {
	case "":
		return Unset, nil
	case "full-auto":
		return FullAuto, nil
	case "deny":
		return Untrusted, nil
	}
	return Unset, fmt.Errorf("VTCODE_TRUST_WORKSPACE is %q: set it to full-auto or deny, or unset it", value)
}
