//go:build unix

package sidecopy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

func TestCommandSeesTheVariant(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		f.host("mkdir -p new/deep was-folder; echo kept >kept; for f in value gone was-file new/deep/file was-folder/file; do echo real >$f; done; ln -s kept link" + commit)
		script := f.file("tools/run", "#!/bin/sh\necho ran\n")
		script.Mode = 0o755
		link := f.file("link", f.Root+"/value")
		link.Mode = fs.ModeSymlink
		f.prints("kept\nvariant\nvariant\nfile\nfolder\nran\n", "cat kept value link was-folder was-file/file; tools/run; test ! -e gone; test ! -e new",
			f.file("value", "variant\n"), script, link, f.absent("gone"), f.absent("never/there"), f.absent("new/deep/file"),
			f.file("was-folder", "file\n"), f.absent("was-folder/file"), f.file("was-file/file", "folder\n"), f.absent("was-file"))
	})
}

func TestOnlyAnOverlayKeepsThePathAndTheBuildOutput(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		f.host("mkdir target cmake-out; touch Cargo.toml CMakeLists.txt target/built; echo target >.gitignore" + commit + "touch cmake-out/CMakeCache.txt")
		want := ""
		if f.means == overlay {
			want = "same\ntarget\ncmake-out\n"
		}
		f.prints(want, `case $PWD in */copies/*) ;; *) echo same; esac; for d in target cmake-out; do test ! -e $d || echo $d; done`)
	})
}

func TestTrackedFolderNamedLikeBuildOutputIsKept(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		f.host("mkdir target; touch Cargo.toml; echo source >target/a.rs" + commit + "echo target >>.gitignore")
		f.prints("source\n", "cat target/a.rs")
	})
}

func TestResultHasTheExitCodeAndTheProjectsPaths(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		f.host("mkdir sub; touch sub/value" + commit)
		f.Sandbox.Workspace += "/sub"
		f.Env = append(f.Env, "DATA="+f.Root+"/sub/value")
		got := f.run(fmt.Sprintf(`pwd -P; echo $PAGER >&2; cat "$DATA" '%s/sub/value'; exit 7`, f.Root), f.file("sub/value", "variant\n"))
		if want := (Result{7, f.Root + "/sub\ncat\nvariant\nvariant\n"}); got != want {
			f.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestWritesStayInTheCopy(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		f.host(`mkdir -p node_modules/dep packages/own ../beside; echo node_modules >.gitignore; echo real >packages/own/index; echo dep >node_modules/dep/index
			echo beside >../beside/file; ln -s ../packages/own node_modules/own; ln -s "$PWD/packages/own" node_modules/absolute; ln -s ../beside out` + commit)
		f.prints("variant\nvariant\ndep\nmore\nbeside\nbeside\n", `cat node_modules/own/index node_modules/absolute/index
			for d in own absolute dep; do echo more >>node_modules/$d/index; done; cat node_modules/dep/index out/file ../beside/file
			rm -rf packages; mkdir packages; mkdir -p closed/in; touch vtcode.toml closed/in/file; chmod 0 closed/in closed`,
			f.file("packages/own/index", "variant\n"))
	})
}

func TestInstalledFilesLeadToTheVariant(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		f.host(`mkdir -p src .venv/bin .venv/lib/site-packages; touch src/a .venv/pyvenv.cfg; echo "$PWD/src" >.venv/lib/site-packages/a.pth
			echo "cat '$PWD/src/a'" >.venv/bin/tool; echo .venv >.gitignore` + commit)
		f.prints("variant\nvariant\n", `sh .venv/bin/tool; cat "$(cat .venv/lib/site-packages/a.pth)/a"`, f.file("src/a", "variant\n"))
	})
}

func TestReplacedFilesAreNewerAndOthersKeepTheirTimes(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		f.host("touch other" + commit + "echo 1 >value; touch built")
		info, err := os.Stat(f.Root + "/value")
		testtree.Must(f, err)
		endOfSecond := info.ModTime().UTC().Format("2006-01-02T15:04:05") + ".999999999Z"
		f.prints("./value\n./value\n", "find ./value ./other -newer built; touch -d "+endOfSecond+" mark; find ./value -newer mark", f.file("value", "2\n"))
	})
}

func TestGitKnowsTheRepositoryAndLeavesTheUsersAlone(t *testing.T) {
	const script = `git log --format=%s; git diff-index --name-only HEAD; git status --short; test "$(git rev-parse --show-toplevel)" = "$(pwd -P)"
		git -C module log --format=%s; git commit -qam second >/dev/null 2>&1 || true; git -C module tag new 2>/dev/null || true`
	const addModule = "git init -q ../module; git -C ../module commit -qm inner --allow-empty; git -c protocol.file.allow=always submodule -q add ../module module; git commit -q --amend -m first\n"
	for name, setup := range map[string]string{
		"checkout":        "touch value other" + commit + addModule,
		"linked worktree": "touch value other" + commit + `mkdir ../main; mv .git .gitignore value other ../main; rm -rf .state; git -C ../main worktree add -qb side "$PWD"; ` + addModule,
	} {
		t.Run(name, func(t *testing.T) {
			forEachMeans(t, func(f *fixture) {
				f.host(setup + "git update-index -q --refresh")
				f.prints("first\nvalue\n M value\ninner\n", script, f.file("value", "variant"))
			})
		})
	}
}

func TestPlainCopyBorrowsGitsObjects(t *testing.T) {
	f := newFixture(t, unconfinedCopy)
	f.host("touch value" + commit)
	f.prints(".git/objects/info/alternates\n", "find .git/objects -type f; find . -type f -links +1")
}

func TestCommandIsConfined(t *testing.T) {
	for _, means := range []string{overlay, confinedCopy} {
		t.Run(means, func(t *testing.T) {
			f := newFixture(t, means)
			f.host("mkdir ../.ssh keys; for f in .env keys/a.pem ../.ssh/id; do echo secret >$f; done; touch value ../outside; ln -s .env link" + commit)
			f.Env = append(f.Env, "SOME_TOKEN=secret")
			// A path that is put together at run time cannot be respelt.
			const script = `cat .env link keys/a.pem ../.ssh/id ~/.ssh/id ~/my*/.env; echo $SOME_TOKEN; echo x >~/outside; echo x >~/"my project/value"
				git config --file ~/"my project/.git/config" a.b c; echo done`
			if got := f.run(script, f.file(".env", "secret"), f.file("keys/b.pem", "secret")).Output; strings.Contains(got, "secret") || !strings.HasSuffix(got, "done\n") {
				t.Errorf("got %s", got)
			}
			if got := f.run("cat keys/b.pem", f.file("keys/b.pem", "secret")); got.ExitCode == 0 {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestCommandHasNoNetwork(t *testing.T) {
	curl := testenv.Program(t, "curl")
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	forEachMeans(t, func(f *fixture) {
		if got := f.run(curl + " -sS " + server.URL); (got.ExitCode != 0) != f.Confined {
			f.Errorf("got %+v", got)
		}
	})
}

func TestSharedBuildFolderIsNotUsed(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		f.Env = append(f.Env, "CARGO_TARGET_DIR="+f.base+"/home/shared")
		f.host("mkdir ../shared; ln -s ../shared target; touch Cargo.toml")
		f.prints(f.Root+"/target\n", `echo "$CARGO_TARGET_DIR"; mkdir -p target; touch target/built`)
	})
}

// pipe makes a named pipe that a command can hold open, so that a test sees it
// start and sees the last of its processes end.
func (f *fixture) pipe() (path string, started func(), ended func()) {
	dir := f.Sandbox.AddDirs[0]
	testtree.Must(f, os.Mkdir(dir, 0o755))
	path = filepath.Join(dir, "pipe")
	testtree.Must(f, syscall.Mkfifo(path, 0o600))
	var reader *os.File
	started = func() {
		reader, _ = os.Open(path)
		_, _ = bufio.NewReader(reader).ReadString('\n')
	}
	return path, started, func() {
		_, _ = io.Copy(io.Discard, reader)
		reader.Close()
	}
}

func TestRunEndsWhatTheCommandLeft(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		pipe, started, ended := f.pipe()
		done := make(chan struct{})
		go func() { started(); ended(); close(done) }()
		f.prints("", fmt.Sprintf("exec 3>%q; echo >&3; sleep 1000 &", pipe))
		<-done
	})
}

func TestCancellingEndsTheCommandAndRemovesTheCopy(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		pipe, started, ended := f.pipe()
		ctx, cancel := context.WithCancel(f.Context())
		done := make(chan struct{})
		go func() { started(); cancel(); ended(); close(done) }()
		if _, err := Run(ctx, f.Config, nil, f.Root, fmt.Sprintf("exec 3>%q; sleep 1000 & echo >&3; wait", pipe)); !errors.Is(err, context.Canceled) {
			f.Errorf("got %v", err)
		}
		<-done
		f.expectNoCopies()
	})
}

func TestKillLeavesTheProjectAloneAndTheNextRunTidiesUp(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		f.host("echo real >value" + commit)
		pipe, started, ended := f.pipe()
		before := f.userFiles()
		cmd := exec.Command(os.Args[0], fmt.Sprintf("echo built >built; rm value; exec 3>%q; echo >&3; sleep 1000", pipe))
		cmd.Env, cmd.Stdout = append(os.Environ(), baseVariable+"="+f.base, meansVariable+"="+f.means), os.Stdout
		testtree.Must(f, cmd.Start())
		started()
		f.expectUnchanged(before)

		if _, err := Run(f.Context(), f.Config, nil, f.Root, "true"); err != nil || len(f.copies()) == 0 {
			f.Errorf("a second run gave %v, and left %q of the first", err, f.copies())
		}

		testtree.Must(f, cmd.Process.Kill())
		_ = cmd.Wait()
		ended()
		f.expectUnchanged(before)
		f.prints("real\n", "cat value; test ! -e built")
	})
}

func TestPathsOutsideTheProjectAreRefused(t *testing.T) {
	forEachMeans(t, func(f *fixture) {
		f.host("mkdir ../beside; ln -s ../beside out")
		defer f.expectUnchanged(f.userFiles())
		for _, c := range []struct{ file, dir, want string }{
			{"../beside/file", ".", "is not within"},
			{"file", "../beside", "is not within"},
			{"out/file", ".", "out"},
			{"file", "missing", "missing"},
		} {
			_, err := Run(f.Context(), f.Config, []File{f.file(c.file, "x")}, filepath.Join(f.Root, c.dir), "true")
			if err == nil || !strings.Contains(err.Error(), c.want) {
				f.Errorf("%+v gave %v", c, err)
			}
			f.expectNoCopies()
		}
	})
}

func TestOnlyWholePathsAreRespelt(t *testing.T) {
	p := place{original: "/app", root: "/copy/app"}
	for text, want := range map[string]string{
		"/app":                                  "/copy/app",
		"PATH=/app/bin:/app/x:/b":               "PATH=/copy/app/bin:/copy/app/x:/b",
		"cd '/app' && make -C /app":             "cd '/copy/app' && make -C /copy/app",
		"#!/app/bin/python":                     "#!/copy/app/bin/python",
		"./app /apple src/app /app.js /app/app": "./app /apple src/app /app.js /copy/app/app",
	} {
		if got := p.toCopy(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
