package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

const (
	fileName        = "vtcode.toml"
	serversFileName = ".mcp.json"
	allowHostsKey   = "sandbox.allow_hosts"
)

// Sources names the layers of settings. Lowest first, they are the defaults,
// the user's file, the workspace's file or File, Overrides and Flags.
type Sources struct {
	Dirs      Dirs
	Workspace string
	Origin    string   // the workspace that Workspace is a worktree of, if vtcode made it
	File      string   // takes the place of the workspace's files, and is trusted like the user's
	Overrides []string // KEY=VALUE, with a TOML value or a bare string
	Flags     []Flag
	Approved  string // the [Held.Digest] that the user approved for this workspace
	// CheckRule, if set, refuses a malformed permission rule.
	CheckRule func(string) error
}

// checkRules refuses a malformed permission rule or host among settings.
func (s Sources) checkRules(settings ...setting) error {
	for _, set := range settings {
		check := s.CheckRule
		if formatPath(set.path) == allowHostsKey {
			check = func(text string) error {
				_, err := hosts.ParsePattern(text)
				return err
			}
		} else if check == nil || set.path[0] != "permissions" || set.key.Kind != List {
			continue
		}
		for _, rule := range set.value.Seq2() {
			if err := check(rule.String()); err != nil {
				return fmt.Errorf("%s: %w", formatPath(set.path), err)
			}
		}
	}
	return nil
}

// A Flag is a command-line flag that sets a key. Text is taken literally, and
// for a list it is one item.
type Flag struct {
	Name       string // as the user types it, such as --model
	Key, Value string
}

// Files returns the paths that [Load] can read. Those of vtcode come first,
// lowest first, and may not exist. Those of other programs are listed if they do.
func (s Sources) Files() []string {
	files := []string{s.userFile(), s.serversFile(), cmp.Or(s.File, s.workspaceFile())}
	for _, file := range s.foreignFiles() {
		files = append(files, file.path)
		// Claude Code creates this one as it runs.
		if local := filepath.Join(filepath.Dir(file.path), localSettings); file.scope == workspaceScope && filepath.Base(file.path) == "settings.json" && !fspath.Exists(local) {
			files = append(files, local)
		}
	}
	return slices.DeleteFunc(files, func(path string) bool { return path == "" })
}

// Target returns the file that [Set] and [Reset] write: the workspace's if
// local, else File if there is one, else the user's.
func (s Sources) Target(local bool) string {
	if local {
		return s.workspaceFile()
	}
	return cmp.Or(s.File, s.userFile())
}

func (s Sources) workspaceFile() string { return filepath.Join(s.Workspace, fileName) }

func (s Sources) serversFile() string { return filepath.Join(s.Workspace, serversFileName) }

// userFile is empty if there is no config folder, so that the current folder's
// file is never taken for the user's.
func (s Sources) userFile() string {
	if s.Dirs.Config == "" {
		return ""
	}
	return filepath.Join(s.Dirs.Config, fileName)
}
