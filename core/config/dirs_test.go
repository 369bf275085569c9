//go:build unix

package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindDirsIgnoresRelativeFolders(t *testing.T) {
	for _, c := range []struct {
		env  map[string]string
		want Dirs
	}{
		{map[string]string{"HOME": "/h", "XDG_CONFIG_HOME": ".", "CODEX_HOME": "."}, Dirs{"/h", "/h/.config/vtcode", "/h/.local/state/vtcode", "/h/.claude", "/h/.codex", claudeManagedDir()}},
		{map[string]string{"XDG_CONFIG_HOME": "/c", "XDG_STATE_HOME": "/s", "CLAUDE_CONFIG_DIR": "/a", "CODEX_HOME": "/b"}, Dirs{"", "/c/vtcode", "/s/vtcode", "/a", "/b", claudeManagedDir()}},
		{map[string]string{"HOME": "."}, Dirs{}},
	} {
		got, err := FindDirs(func(name string) string { return c.env[name] })
		if got != c.want || (err != nil) != (c.want == Dirs{}) {
			t.Errorf("%v gave %v, %v", c.env, got, err)
		}
	}
}

func TestWorkspaceStateGoesByRealPath(t *testing.T) {
	d, root := Dirs{State: "/s"}, t.TempDir()
	app, link := filepath.Join(root, "my app"), filepath.Join(root, "link")
	must(t, os.Mkdir(app, 0o755))
	must(t, os.Symlink(app, link))
	got := d.WorkspaceState(app)
	if !strings.HasPrefix(got, "/s/workspaces/my-app-") || got != d.WorkspaceState(link) || got == d.WorkspaceState(filepath.Join(app, "my app")) {
		t.Errorf("got %s, and %s through a link", got, d.WorkspaceState(link))
	}
}
