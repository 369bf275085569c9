package core

import (
	"os"
	"path"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/vtcode-go/vtcode/core/agenttest"
)

// With any one line of the list gone, a session still opens, takes a turn with calls
// of every kind, runs a command and closes. Calls of a missing tool only fail.
func TestASessionWorksWithoutAnyOneFeature(t *testing.T) {
	all := features
	t.Cleanup(func() { features = all })
	for i, entry := range all {
		name := path.Base(runtime.FuncForPC(reflect.ValueOf(entry.Build).Pointer()).Name())
		t.Run(name, func(t *testing.T) {
			features = slices.Delete(slices.Clone(all), i, i+1)
			reply := func(r agenttest.Request) agenttest.Reply {
				if r.LastUserText() != "go" {
					return agenttest.Say("Done.")
				}
				return agenttest.Join(
					agenttest.Call("write_file", `{"path": "notes.md", "content": "x"}`),
					agenttest.Call("exec_command", `{"cmd": "echo x >more.md"}`),
					agenttest.Call("task_tracker", `{"action": "list"}`),
					agenttest.Call("agent", `{"action": "spawn", "message": "look"}`),
				)
			}
			s, err := Open(t.Context(), Options{
				Workspace: t.TempDir(),
				Env:       []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")},
				Overrides: []string{"sandbox.mode=off"},
				Model:     agenttest.NewModel(slices.Repeat([]agenttest.Reply{{Compute: reply}}, 3)...),
			})
			if err != nil {
				t.Fatal(err)
			}
			turn, err := s.Run(t.Context(), Prompt{Text: "go"})
			for _, line := range []string{"/status", "/jobs", "/tasks", "!true"} {
				_, _ = s.Run(t.Context(), Typed{Text: line}) // its feature may be the one that is gone
			}
			if end, closeErr := s.Close(); err != nil || closeErr != nil || turn.Final != "Done." || end.ExitCode != 0 {
				t.Errorf("%+v, %+v, %v, %v", turn, end, err, closeErr)
			}
		})
	}
}
