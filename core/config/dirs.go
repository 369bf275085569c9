package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
)

// Dirs are the user's folders. Config and State end in vtcode, and may not exist yet.
type Dirs struct {
	Home, Config, State string
	// Claude and Codex are where those programs keep the user's own files.
	Claude, Codex string
	// ClaudeManaged is where an administrator sets Claude Code's rules for every user.
	ClaudeManaged string
}

func claudeManagedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}

// FindDirs follows the XDG base directory variables on every system.
func FindDirs(getenv func(string) string) (Dirs, error) {
	homeVariable := "HOME"
	if runtime.GOOS == "windows" {
		homeVariable = "USERPROFILE"
	}
	var d Dirs
	// A relative value would let the current folder supply the user's files.
	if home := getenv(homeVariable); filepath.IsAbs(home) {
		d = Dirs{
			Home:   filepath.Clean(home),
			Config: filepath.Join(home, ".config", "vtcode"),
			State:  filepath.Join(home, ".local", "state", "vtcode"),
			Claude: filepath.Join(home, ".claude"),
			Codex:  filepath.Join(home, ".codex"),
		}
	}
	d.ClaudeManaged = claudeManagedDir()
	if dir := getenv("CLAUDE_CONFIG_DIR"); filepath.IsAbs(dir) {
		d.Claude = filepath.Clean(dir)
	}
	if dir := getenv("CODEX_HOME"); filepath.IsAbs(dir) {
		d.Codex = filepath.Clean(dir)
	}
	if dir := getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		d.Config = filepath.Join(dir, "vtcode")
	}
	if dir := getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		d.State = filepath.Join(dir, "vtcode")
	}
	if d.Config == "" || d.State == "" {
		return Dirs{}, errors.New("no home folder: set " + homeVariable + ", or XDG_CONFIG_HOME and XDG_STATE_HOME, to absolute paths")
	}
	return d, nil
}

// WorkspaceState returns the workspace's own folder under State. Every path
// that leads to the workspace gives the same folder.
func (d Dirs) WorkspaceState(workspace string) string {
	path := realPath(workspace)
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '-'
	}, filepath.Base(path))
	hash := sha256.Sum256([]byte(path))
	return filepath.Join(d.State, "workspaces", strings.TrimLeft(fmt.Sprintf("%.40s-%x", name, hash[:8]), "-"))
}

// realPath makes path absolute and resolves its links, if it exists.
func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
