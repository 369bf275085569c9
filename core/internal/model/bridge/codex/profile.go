package codex

import (
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
)

// The permission profiles that a thread is given, of which each turn takes one.
// Unlike Codex's sandbox modes, a profile can deny reading.
const readProfile, writeProfile = "vtcode-read", "vtcode-write"

// overrides are laid over Codex's own settings, for one thread.
type overrides struct {
	Profiles map[string]profile `json:"permissions"`
	// AskForMore lets a command ask for the network by name. Under a profile that
	// denies reading, approval of a plain escalation does not give it.
	AskForMore bool `json:"features.exec_permission_approvals"`
}

type profile struct {
	Extends string            `json:"extends"`
	Roots   map[string]bool   `json:"workspace_roots,omitempty"`
	Files   map[string]string `json:"filesystem,omitempty"`
	Network struct {
		Enabled bool `json:"enabled"`
	} `json:"network"`
}

func profileName(job bridge.Job) string {
	if job.ReadOnly {
		return readProfile
	}
	return writeProfile
}

func profiles(reach bridge.Reach) overrides {
	read := profile{Extends: ":read-only", Files: map[string]string{}}
	read.Network.Enabled = reach.Network
	// Codex takes a path with any of these for a glob.
	literal := strings.NewReplacer("[", "[[]", "]", "[]]", "*", "[*]", "?", "[?]")
	for _, path := range reach.Unreadable {
		read.Files[literal.Replace(path)] = "deny"
	}
	write := read
	write.Extends, write.Roots = ":workspace", map[string]bool{}
	for _, root := range reach.WritableRoots {
		write.Roots[root] = true
	}
	return overrides{Profiles: map[string]profile{readProfile: read, writeProfile: write}, AskForMore: true}
}
