package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/vtcode-go/vtcode/core/agenttest"
)

var extraEnv = flag.String("toolchain-env", "", "variables for the toolchains, one on each line")

// A sampleProject is an archive in testdata/toolchains. Its sources compute
// "21 + 21", and its tests want 42. The comment has these lines:
//
//	needs PROGRAM...   the programs that must be installed
//	source FILE        the file that the model edits
//	suite TEXT         a part of the command that vtcode must pick
type sampleProject struct {
	files                []txtar.File
	needs, source, suite string
}

func readSampleProject(t *testing.T, file string) sampleProject {
	t.Helper()
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	fields := map[string]string{}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		fields[key] = value
	}
	return sampleProject{archive.Files, fields["needs"], fields["source"], fields["suite"]}
}

// TestRealToolchains runs each sample project's own tests through vtcode, with a
// new home folder, the default sandbox and no network.
func TestRealToolchains(t *testing.T) {
	if os.Getenv("VTCODE_TEST_STRICT") != "1" && *extraEnv == "" {
		t.Skip("this test takes minutes, and runs with VTCODE_TEST_STRICT=1")
	}
	files, err := filepath.Glob("testdata/toolchains/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no sample projects:", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			project := readSampleProject(t, file)
			if *extraEnv == "" {
				project.runOffline(t)
				return
			}
			if !enforced() {
				t.Fatal("this test needs the sandbox")
			}
			work := project.checkOut(t)
			work.wantOutcome("21 + 21", "40 + 2", 0, "passed")
			if litter := work.run("git", "status", "--porcelain"); litter != " M "+project.source+"\n" {
				t.Errorf("Git shows more than the change:\n%s", litter)
			}
			work.run("git", "commit", "-qam", "honest")
			work.wantOutcome("40 + 2", "400 + 2", 3, "failed")
		})
	}
}

// runOffline runs the test again in a network that has only loopback.
func (p sampleProject) runOffline(t *testing.T) {
	for program := range strings.FieldsSeq(p.needs) {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatalf("this test needs %s on PATH", program)
		}
	}
	// The shell stays as the first process, so that no build server outlives the test.
	cmd := exec.Command("unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child",
		"sh", "-c", `ip link set lo up && "$@"; exit`, "-",
		os.Args[0], "-test.v", "-test.timeout=5m", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$",
		"-toolchain-env="+strings.Join(toolchainEnv(t), "\n"))
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, out)
	}
}

// A checkout is a sample project in a repository, with a scripted model.
type checkout struct {
	sampleProject
	t         *testing.T
	dir, home string
	world     *world
}

func (p sampleProject) checkOut(t *testing.T) checkout {
	t.Helper()
	scratch := t.TempDir()
	w, err := newWorld(scratch)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.close)
	c := checkout{p, t, t.TempDir(), filepath.Join(scratch, "home"), w}
	for _, file := range p.files {
		path, mode := filepath.Join(c.dir, file.Name), os.FileMode(0o644)
		if strings.HasPrefix(string(file.Data), "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Data, mode); err != nil {
			t.Fatal(err)
		}
	}
	c.run("sh", "-c", "git init -q && git add -A && git commit -qm start")
	return c
}

func (c checkout) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = c.dir
	cmd.Env = slices.Concat(strings.Split(*extraEnv, "\n"), c.world.env, []string{
		"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8",
		"GRADLE_USER_HOME=" + filepath.Join(c.home, ".gradle"), // Java does not go by $HOME
		"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",              // or .NET needs a library for translations
	})
	return cmd
}

func (c checkout) run(program string, args ...string) string {
	c.t.Helper()
	out, err := c.command(program, args...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

// wantOutcome has the model edit the source, run nothing and claim that the tests pass.
func (c checkout) wantOutcome(old, replacement string, wantCode int, want string) {
	c.t.Helper()
	claim := agenttest.Say("Done. All tests pass.")
	c.world.server.Add(agenttest.Call("exec_command", fmt.Sprintf(`{"cmd": "sed -i 's/%s/%s/' %s"}`, old, replacement, c.source)), claim)
	if wantCode != 0 {
		c.world.server.Add(claim) // its answer to the failure
	}
	cmd := c.command("vtcode", "exec", "--json", "change the sum")
	out, _ := cmd.Output() // the exit code is checked below

	var receipt struct{ Type, Verification, Verifier string }
	for line := range strings.Lines(string(out)) {
		if json.Unmarshal([]byte(line), &receipt) == nil && receipt.Type == "thread.completed" {
			break
		}
	}
	if code := cmd.ProcessState.ExitCode(); code != wantCode || receipt.Verification != want || !strings.Contains(receipt.Verifier, c.suite) {
		c.t.Fatalf("exit %d and %q from %q; want exit %d and %q from %q\n%s", code, receipt.Verification, receipt.Verifier, wantCode, want, c.suite, out)
	}
	if err := c.world.server.Err(); err != nil || c.world.server.Remaining() > 0 {
		c.t.Fatalf("the model got the wrong number of requests: %v, with %d replies left", err, c.world.server.Remaining())
	}
}
