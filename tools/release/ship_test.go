package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func slow(t *testing.T) {
	if !strict() || runtime.GOOS != "linux" {
		t.Skip("this slow test runs on Linux with VTCODE_TEST_STRICT=1")
	}
}

func try(dir string, env []string, command ...string) (string, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	out, err := try(dir, env, command...)
	if err != nil {
		t.Fatalf("%q: %v\n%s", command, err, out)
	}
	return out
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in:\n%s", part, got)
		}
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

// clone returns what a user would get: the last commit, without later edits.
func clone(t *testing.T, from string) string {
	from, err := filepath.Abs(from)
	must(t, err)
	to := t.TempDir()
	run(t, "", nil, "git", "clone", "--quiet", "file://"+from, to)
	return to
}

// makeDist packages source for this system, and returns the folder of files.
func makeDist(t *testing.T, source, version string, env ...string) string {
	run(t, source, append(os.Environ(), env...), "make", "dist", "VERSION="+version, "REPOSITORY=acme/vtcode", "TARGETS=linux/"+runtime.GOARCH)
	dist := filepath.Join(t.TempDir(), "dist")
	must(t, os.Rename(filepath.Join(source, "dist"), dist))
	return dist
}

func archiveIn(dist, version string) string {
	return filepath.Join(dist, fmt.Sprintf("vtcode-%s-linux-%s.tar.gz", version, runtime.GOARCH))
}

// unpack installs vtcode as the manual says, and returns its path.
func unpack(t *testing.T, dist string) string {
	run(t, dist, nil, "sha256sum", "-c", "checksums.txt")
	folder := t.TempDir()
	run(t, folder, nil, "tar", "-xzf", archiveIn(dist, "1.0.0"), "vtcode")
	return filepath.Join(folder, "vtcode")
}

// newcomer returns the environment of a user who has never run vtcode.
func newcomer(t *testing.T, more ...string) []string {
	return append(more, "HOME="+t.TempDir(), "PATH="+os.Getenv("PATH"))
}

// runTask has vtcode fix a project, with the command of the automation page.
func runTask(t *testing.T, modelserver, vtcode string) {
	t.Helper()
	project := t.TempDir()
	for name, content := range map[string]string{
		"value.cfg": "41\n",
		"Makefile":  "test:\n\tgrep -x 42 value.cfg\n",
		"replies":   "read value.cfg\nedit value.cfg 41 42\nrun 'make test'\nsay 'The value is fixed.'\n",
	} {
		must(t, os.WriteFile(filepath.Join(project, name), []byte(content), 0o600))
	}
	events := run(t, project, newcomer(t), modelserver, "-script", "replies", "--",
		vtcode, "exec", "--json", "--verify", "make test", "fix the value")
	wantText(t, events, "The value is fixed.")
	wantText(t, read(t, project, "value.cfg"), "42")
}

func TestShipping(t *testing.T) {
	slow(t)
	source, modelserver := clone(t, checkout), filepath.Join(t.TempDir(), "modelserver")
	run(t, source, nil, "go", "build", "-o", modelserver, "./tools/modelserver")
	older, newer := makeDist(t, source, "1.0.0"), makeDist(t, source, "1.1.0")

	t.Run("an archive holds a small binary that runs a task", func(t *testing.T) {
		vtcode := unpack(t, older)
		runTask(t, modelserver, vtcode)
		if size := len(read(t, vtcode)); size >= 30e6 {
			t.Errorf("the binary has %d bytes; keep it under 30 MB", size)
		}
	})

	t.Run("a clone installs a binary that runs a task", func(t *testing.T) {
		source, prefix := clone(t, source), filepath.Join(t.TempDir(), "my tools")
		run(t, source, nil, "make", "install", "PREFIX="+prefix)
		must(t, os.RemoveAll(source))
		runTask(t, modelserver, filepath.Join(prefix, "bin", "vtcode"))
		wantText(t, read(t, prefix, "share/man/man1/vtcode.1"), ".SS vtcode exec resume\n", `\-\-verify`, `\-\-workspace`)
		for _, c := range completions {
			wantText(t, read(t, prefix, c.name), c.shell+" completion")
		}
	})

	t.Run("a binary updates itself and runs a task", func(t *testing.T) {
		vtcode := unpack(t, older)
		proxy, trust := serveRelease(t, "1.1.0", newer)
		home, env := t.TempDir(), newcomer(t, proxy, trust)
		wantText(t, run(t, home, env, vtcode, "update", "--check"), "1.0.0 is installed and 1.1.0 is available")
		wantText(t, run(t, home, env, vtcode, "update"), "downloading 0%\n", "verifying\nextracting\ninstalling\nInstalled vtcode 1.1.0")
		wantText(t, run(t, home, env, vtcode, "--version"), "vtcode 1.1.0")
		wantText(t, run(t, home, env, vtcode, "update"), "already up to date")
		wantText(t, run(t, home, env, vtcode, "update", "--force"), "Installed vtcode 1.1.0")
		runTask(t, modelserver, vtcode)
	})

	t.Run("a session updates itself and restarts where it was", func(t *testing.T) {
		vtcode, project := unpack(t, older), t.TempDir()
		proxy, trust := serveRelease(t, "1.1.0", newer)
		must(t, os.WriteFile(filepath.Join(project, "replies"), []byte("say 'First answer.'\nsay 'Second answer.'\n"), 0o600))
		env := newcomer(t, proxy, trust, "VTCODE_TRUST_WORKSPACE=full-auto", "LC_ALL=C.UTF-8")
		tmux := func(args ...string) string {
			return run(t, project, env, append([]string{"tmux", "-S", "tmux.sock"}, args...)...)
		}
		sees := func(text, without string) {
			for patience := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
				screen := tmux("capture-pane", "-p")
				if strings.Contains(screen, text) && !strings.Contains(screen, without) {
					return
				} else if time.Now().After(patience) {
					t.Fatalf("waited for %q:\n%s", text, screen)
				}
			}
		}
		tmux("new-session", "-d", "-x", "100", "-y", "30", modelserver, "-script", "replies", "--", vtcode, "--sandbox", "off", "hello")
		defer tmux("kill-server")
		sees("1.1.0 is out", "Working")
		sees("First answer.", "Working")
		tmux("send-keys", "-l", "/update \r")
		sees("Restarted as vtcode 1.1.0", "restarting")
		tmux("send-keys", "-l", "again\r")
		sees("Second answer.", "Working")
		wantText(t, tmux("capture-pane", "-p"), "hello", "First answer.")
	})

	t.Run("a binary outlives an update that it cannot trust", func(t *testing.T) {
		vtcode, spoilt := unpack(t, older), t.TempDir()
		must(t, os.CopyFS(spoilt, os.DirFS(newer)))
		must(t, os.Truncate(archiveIn(spoilt, "1.1.0"), 1<<20))
		proxy, trust := serveRelease(t, "1.1.0", spoilt)
		for cause, env := range map[string][]string{"wrong checksum": {proxy, trust}, "unknown authority": {proxy}} {
			out, err := try(t.TempDir(), newcomer(t, env...), vtcode, "update")
			wantText(t, fmt.Sprintln(out, err), cause, "exit status 1\n")
			wantText(t, run(t, "", newcomer(t), vtcode, "--version"), "vtcode 1.0.0")
		}
	})

	t.Run("a build from nothing in another folder has the same checksums", func(t *testing.T) {
		again := makeDist(t, clone(t, source), "1.0.0", "GOCACHE="+t.TempDir(), "TZ=Asia/Tokyo")
		if got, want := read(t, again, "checksums.txt"), read(t, older, "checksums.txt"); got != want {
			t.Errorf("got  %swant %s", got, want)
		}
	})
}
