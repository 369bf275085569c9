//go:build unix

package sidecopy

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

// baseVariable makes the test binary run one command on a copy of the project in
// the folder that it names, so that a test can kill it.
const (
	baseVariable  = "SIDECOPY_TEST_BASE"
	meansVariable = "SIDECOPY_TEST_MEANS"
)

// methodVariable names the sandbox's method in a second run of the tests.
const methodVariable = "SIDECOPY_TEST_METHOD"

func canMount() bool { return os.Getenv(methodVariable) != "landlock" }

func TestMain(m *testing.M) {
	sandbox.Main()
	if err := prepareSystem(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	if base := os.Getenv(baseVariable); base != "" {
		c := configFor(base, os.Getenv(meansVariable))
		result, err := Run(context.Background(), c, []File{{Path: c.Root + "/value", Content: []byte("variant")}}, c.Root, os.Args[1])
		fmt.Println(result, err)
		return
	}
	m.Run()
}

// The means of making a variant.
const (
	overlay        = "overlay"
	confinedCopy   = "confined copy"
	unconfinedCopy = "unconfined copy"
)

// configFor sets up a session as vtcode does, with a home folder in base.
func configFor(base, means string) Config {
	home := filepath.Join(base, "home")
	root, state := filepath.Join(home, "my project"), filepath.Join(home, "state")
	if means == confinedCopy && canMount() { // an overlay cannot keep its layers in the folder that it shows
		state = filepath.Join(root, ".state")
	}
	env := []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	return Config{
		Root: root, Scratch: filepath.Join(state, "workspace", "copies"), Confined: means != unconfinedCopy, Env: env,
		Sandbox: sandbox.Config{
			Workspace: root, Env: env, AddDirs: []string{filepath.Join(base, "added")},
			Protected: []string{"vtcode.toml", state},
			Hidden:    []string{state, ".env", "**/*.pem"},
			Readable:  []string{filepath.Join(state, "workspace")},
		},
	}
}

type fixture struct {
	testing.TB
	Config
	base, means string
}

func newFixture(t testing.TB, means string) *fixture {
	t.Helper()
	if means == overlay && !canMount() {
		t.Skip("this run has no mounts")
	}
	base, err := filepath.EvalSymlinks(t.TempDir())
	testtree.Must(t, err)
	f := &fixture{TB: t, Config: configFor(base, means), base: base, means: means}
	testtree.Must(t, os.MkdirAll(f.Root, 0o755))
	if !f.Confined {
		return f
	}
	limits := sandbox.NewLimits(f.Sandbox)
	if means == overlay {
		limits = limits.WithOverlay(f.Root, t.TempDir())
	}
	box := sandbox.New(limits)
	defer makeRemovable(filepath.Dir(base))
	defer box.Close()
	report := box.Report()
	if want := os.Getenv(methodVariable); want != "" && report.Method != want {
		t.Fatalf("got %+v, want the method %s", report, want)
	}
	if !report.Enforced {
		testenv.Missing(t, fmt.Sprint("a sandbox for the ", means, ": ", report.Lines))
	}
	return f
}

func forEachMeans(t *testing.T, test func(*fixture)) {
	for _, means := range []string{overlay, confinedCopy, unconfinedCopy} {
		t.Run(means, func(t *testing.T) { test(newFixture(t, means)) })
	}
}

// host runs a script in the project as the user would.
func (f *fixture) host(script string) {
	f.Helper()
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = f.Root, f.Env
	if output, err := cmd.CombinedOutput(); err != nil {
		f.Fatalf("on the host, %s: %v\n%s", script, err, output)
	}
}

func (f *fixture) file(name, content string) File {
	return File{Path: filepath.Join(f.Root, name), Mode: 0o644, Content: []byte(content)}
}

func (f *fixture) absent(name string) File {
	return File{Path: filepath.Join(f.Root, name), Absent: true}
}

// run runs a script on a copy, and checks that no file of the user's has changed.
func (f *fixture) run(script string, files ...File) Result {
	f.Helper()
	defer f.expectUnchanged(f.userFiles())
	result, err := Run(f.Context(), f.Config, files, f.Sandbox.Workspace, script)
	testtree.Must(f, err)
	f.expectNoCopies()
	return result
}

// prints runs a script that must succeed with the given output.
func (f *fixture) prints(want, script string, files ...File) {
	f.Helper()
	if got := f.run("set -e; "+script, files...); got != (Result{Output: want}) {
		f.Errorf("%s\ngave %+v\nwant %q", script, got, want)
	}
}

// userFiles describes each file in the home folder, other than vtcode's and caches.
func (f *fixture) userFiles() map[string]string {
	f.Helper()
	files := map[string]string{}
	testtree.Must(f, filepath.WalkDir(filepath.Join(f.base, "home"), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == f.Sandbox.Hidden[0] || strings.HasPrefix(path, f.base+"/home/."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			info, err := entry.Info()
			if err != nil {
				return err
			}
			files[path] = fmt.Sprint(info.Mode(), info.Size())
			if !strings.Contains(path, "/objects/") { // Git touches an object that it would write again
				files[path] += info.ModTime().String()
			}
		}
		return nil
	}))
	return files
}

func (f *fixture) expectUnchanged(before map[string]string) {
	f.Helper()
	if diff := cmp.Diff(before, f.userFiles()); diff != "" {
		f.Errorf("the user's files changed:\n%s", diff)
	}
}

func (f *fixture) copies() []string {
	copies, _ := filepath.Glob(filepath.Join(f.Scratch, folderPrefix+"*"))
	return copies
}

func (f *fixture) expectNoCopies() {
	f.Helper()
	if left := f.copies(); len(left) > 0 {
		f.Errorf("left behind: %q", left)
	}
}

// commit makes the project a repository. Its files are dated back, so that no run
// has to wait for the next second.
const commit = "\necho .state >>.gitignore; git init -q; git add -A; git commit -qm first; find . -type f -exec touch -t 202001010000 {} +\n"
