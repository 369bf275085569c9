package config

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// watch returns a function that waits until a reload gives the model.
func watch(t *testing.T, s Sources) func(model string) {
	models := make(chan string, 100)
	must(t, smallfile.Watch(t.Context(), s.Files(), func() {
		l, _ := Load(s)
		models <- l.Settings.Agent.DefaultModel
	}))
	return func(want string) {
		t.Helper()
		for {
			select {
			case got := <-models:
				if got == want {
					return
				}
			case <-time.After(time.Minute):
				t.Fatalf("no reload gave the model %q", want)
			}
		}
	}
}

func model(name string) string { return "agent.default_model = '" + name + "'" }

func TestWatchFollowsAFileThroughItsLife(t *testing.T) {
	t.Parallel()
	s := sources(t, "", "")
	await := watch(t, s)

	write(t, s.userFile(), model("in new folders"))
	await("in new folders")
	write(t, s.userFile(), model("in place"))
	await("in place")
	_, err := Set(s, false, modelKey, "renamed over")
	must(t, err)
	await("renamed over")
	must(t, os.RemoveAll(filepath.Dir(s.Dirs.Config)))
	await("")
	write(t, s.userFile(), model("back"))
	await("back")
	must(t, os.Rename(s.Dirs.Config, s.Dirs.Config+".old"))
	await("")
}

func TestWatchFollowsALinkedDotfile(t *testing.T) {
	t.Parallel()
	s := sources(t, "", "")
	dotfile := filepath.Join(s.Dirs.Home, "dotfiles", "vt.toml")
	must(t, os.MkdirAll(s.Dirs.Config, 0o700))
	must(t, os.Symlink(filepath.Join("..", "..", "dotfiles", "vt.toml"), s.userFile()))
	await := watch(t, s)
	for _, name := range []string{"created", "edited"} {
		write(t, dotfile, model(name))
		await(name)
	}
}

func TestWatchSeesTheWorkspaceFile(t *testing.T) {
	t.Parallel()
	s := sources(t, model("user"), "")
	must(t, os.Symlink(fileName, s.workspaceFile())) // a loop
	await := watch(t, s)
	must(t, os.Remove(s.workspaceFile()))
	await("user")
}
