//go:build unix

package sandbox

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

// A scratch is a home folder and a workspace in the temp folder.
type scratch struct {
	testing.TB
	Config
	base, home string
	box        *Sandbox
}

func newScratch(t testing.TB) *scratch {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &scratch{TB: t, base: base, home: filepath.Join(base, "home")}
	s.Workspace = filepath.Join(s.home, "project")
	s.Env = []string{
		"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	s.Protected = []string{"vtcode.toml", s.home + "/.config/vtcode", s.home + "/state"}
	s.WorkspaceSettings, s.Escalation = "vtcode.toml", true
	s.Hidden = []string{s.home + "/state"}
	s.Readable = []string{s.home + "/state/spools"}
	if err := os.MkdirAll(s.Workspace, 0o755); err != nil {
		t.Fatal(err)
	}
	return s
}

// host runs a script in the workspace as the user would, outside the sandbox.
func (s *scratch) host(script string) string {
	s.Helper()
	cmd := exec.Command(testenv.Program(s, "sh"), "-ec", script)
	cmd.Dir, cmd.Env = s.Workspace, s.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("on the host, %s: %v\n%s", script, err, output)
	}
	return string(output)
}

// sandbox starts the sandbox on first use, with the config as it is by then.
func (s *scratch) sandbox() *Sandbox {
	s.Helper()
	if s.box == nil {
		box := New(NewLimits(s.Config))
		s.box = box
		s.Cleanup(func() { box.Close() })
		if report := s.box.Report(); !report.Enforced {
			testenv.Missing(s, fmt.Sprint("a sandbox: ", report.Lines))
		}
	}
	return s.box
}

func (s *scratch) mounts() bool { return s.sandbox().jail.Mounts }

// start launches a script in the sandbox, with a pipe for its output.
func (s *scratch) start(script string, stdin *os.File) (proc.Child, *os.File) {
	s.Helper()
	output, theirs, err := os.Pipe()
	if err != nil {
		s.Fatal(err)
	}
	defer theirs.Close()
	s.Cleanup(func() { output.Close() })
	child, err := s.sandbox().Launch(proc.Spec{Argv: []string{"/bin/sh", "-ec", script}, Dir: s.Workspace, Env: s.Env, Stdin: stdin, Output: theirs})
	if err != nil {
		s.Fatal(err)
	}
	return child, output
}

func (s *scratch) run(script string) (string, proc.Exit) {
	s.Helper()
	child, pipe := s.start(script, nil)
	output, _ := io.ReadAll(pipe)
	exit, err := child.Wait()
	if err != nil {
		s.Fatal(err)
	}
	return string(output), exit
}

// works runs a script that must succeed with nothing undone.
func (s *scratch) works(script string) string {
	s.Helper()
	output, exit := s.run(script)
	if exit.Code != 0 || exit.Note != "" {
		s.Fatalf("%s: %+v\n%s", script, exit, output)
	}
	return output
}

// fails runs a script that must fail, and be explained with the given words.
func (s *scratch) fails(script, explanation string) {
	s.Helper()
	output, exit := s.run(script)
	if exit.Code == 0 {
		s.Errorf("%s succeeded:\n%s", script, output)
	} else if got := s.box.Explain(output); !strings.Contains(got, explanation) {
		s.Errorf("%s: the explanation of %q is %q, want %q in it", script, output, got, explanation)
	}
}

// leaves runs a script that must be stopped or undone, so that what check prints
// on the host stays the same.
func (s *scratch) leaves(script, check string) {
	s.Helper()
	before := s.host(check)
	output, exit := s.run(script)
	s.discardCopies(exit.Note)
	if after := s.host(check); after != before {
		s.Errorf("%s changed %q to %q: %+v", script, before, after, exit)
	}
	if exit.Code == 0 && !strings.Contains(exit.Note, "undid") {
		s.Errorf("%s neither failed nor was undone: %+v\n%s", script, exit, output)
	}
}

// discardCopies removes the folders that a note names, when the test ends.
func (s *scratch) discardCopies(note string) (folders []string) {
	for line := range strings.Lines(note) {
		if _, folder, ok := strings.Cut(strings.TrimRight(line, ".\n"), "copy is in "); ok {
			folders = append(folders, folder)
			s.Cleanup(func() { os.RemoveAll(folder) })
		}
	}
	return folders
}

const newRepository = "git init -q; git commit -qm first --allow-empty\n"
