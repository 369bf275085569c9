package core_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

func TestAnotherModuleRunsASandboxedTaskWithCoreAlone(t *testing.T) {
	testenv.SkipUnlessStrict(t, "builds a module of its own")
	b, module := newBench(t), t.TempDir()
	here, err := os.Getwd()
	b.must(err)
	b.must(os.CopyFS(module, os.DirFS(filepath.Join("testdata", "embedder"))))
	b.must(os.MkdirAll(b.home, 0o700))
	run := func(dir string, env []string, argv ...string) string {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = dir, env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", argv, err, out)
		}
		return string(out)
	}
	const path = "github.com/vtcode-go/vtcode/core"
	alone := append(os.Environ(), "GOWORK=off")
	run(module, alone, "go", "mod", "init", "embedder")
	run(module, alone, "go", "mod", "edit", "-require", path+"@v0.0.0-00010101000000-000000000000", "-replace", path+"="+here)
	run(module, alone, "go", "mod", "tidy")
	run(module, alone, "go", "build")
	if found := regexp.MustCompile(`tview|tcell|cobra`).FindString(run(module, alone, "go", "list", "-deps")); found != "" {
		t.Errorf("core depends on %s", found)
	}

	out := run(b.Workspace, append(b.Env, "TMPDIR="+t.TempDir()), filepath.Join(module, "embedder"))
	if !strings.Contains(out, "hello you") || !strings.Contains(out, "Changed inside.md") || b.read("../home/outside") != "(missing)" {
		t.Errorf("it printed:\n%s", out)
	}
}
