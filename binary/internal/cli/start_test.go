package cli

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// scratch returns a program that has read these flags, and its options in an empty home.
func scratch(t *testing.T, flags ...string) (*program, core.Options) {
	t.Helper()
	p := &program{out: &output{}}
	if err := p.root().ParseFlags(append(flags, "--workspace", t.TempDir())); err != nil {
		t.Fatal(err)
	}
	o := p.flags.options()
	o.Env, o.Model = []string{"HOME=" + t.TempDir()}, agenttest.NewModel(agenttest.Say("Hello."))
	return p, o
}

func TestAStartAppliesTheMemoryProfileAndLogsAFailureToHarden(t *testing.T) {
	for _, name := range []string{"GOGC", "GOMEMLIMIT", "VTCODE_LOG"} {
		t.Setenv(name, "")
	}
	p, o := scratch(t, "-c", "runtime.memory_profile=tight")
	p.Unhardened = errors.New("prctl refused")
	usual := debug.SetGCPercent(100)
	setup, err := p.prepare(o)
	if percent := debug.SetGCPercent(usual); err != nil || percent != 25 {
		t.Fatalf("got %v, and a GOGC of %d", err, percent)
	}
	if log, err := os.ReadFile(filepath.Join(setup.Sources.Dirs.State, "vtcode.log")); !strings.Contains(string(log), "prctl refused") {
		t.Errorf("logged %q, %v", log, err)
	}
}

func TestAFailedRestartNamesACommandWithTheSameFlagsAndSession(t *testing.T) {
	for _, saved := range []bool{false, true} {
		p, o := scratch(t, "--model", "m", "--sandbox", "off", "--debug", "-c", "agent.theme=mono")
		session, err := core.Open(t.Context(), o)
		if err != nil {
			t.Fatal(err)
		}
		flags := " --config 'agent.theme=mono' --model m --sandbox off --debug"
		if saved {
			_, err = session.Run(t.Context(), core.Prompt{Text: "hello"})
			flags = strings.Replace(flags, " --model m", "", 1) + " " + quote("--resume="+session.Status().ID)
		}
		if _, closing := session.Close(); err != nil || closing != nil {
			t.Fatal(err, closing)
		}
		absent := filepath.Join(t.TempDir(), "absent")
		want := "run: " + quote(absent) + " --workspace " + quote(session.Status().Workspace) + flags
		if err := p.relaunch(absent, &unstable.Session{Session: session}); !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
