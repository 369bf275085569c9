package sandbox

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

// The tests named TestConfined hold for every method and user, and are run again
// for each.

func TestConfinedWritesStayInTheWritableFolders(t *testing.T) {
	s := newScratch(t)
	s.host("mkdir ~/added ~/other; echo mine >~/other/file; ln -s ~/other link")
	s.AddDirs = []string{"../added"}
	s.works(`mkdir -p a/b; echo x >a/b/c; mv a/b/c a; echo x >~/added/x; rm "$(mktemp)"; echo x >/dev/null; echo x >/dev/stderr`)
	s.fails("echo x >~/other/new", s.home+"/other/new")
	s.fails("echo x >link/file", "--add-dir")
	for _, script := range []string{"rm ~/other/file", "mv ~/other ~/moved", "ln ~/other/file hard; echo x >hard", "mv ~ ~/../moved"} {
		s.leaves(script, "cat ~/other/*")
	}
}

func TestConfinedReadOnlyModeClosesTheWorkspace(t *testing.T) {
	s := newScratch(t)
	s.Workspace, s.ReadOnly = s.base+"/project", true
	if err := os.Mkdir(s.Workspace, 0o755); err != nil {
		t.Fatal(err)
	}
	s.host(newRepository)
	s.fails("touch new", "read-only")
	s.fails("git commit -qm second --allow-empty", "read-only")
	s.works(`git status; rm "$(mktemp)"; touch ~/.cache/x`)
}

func TestConfinedCachesAreWritableBeforeTheyExist(t *testing.T) {
	s := newScratch(t)
	s.host("mkdir -p ~/bin ~/rust/bin; touch ~/bin/cargo ~/bin/go")
	s.Env = append(s.Env, "PATH=/usr/bin:/bin:"+s.home+"/bin", "CARGO_HOME="+s.home+"/rust", "GOCACHE="+s.home+"/deep/er")
	const fill = "touch ~/rust/registry/x ~/deep/er/x ~/go/pkg/x ~/.cache/x"
	s.works(fill)
	s.host("rm -r ~/.cache ~/deep")
	s.works(fill)
	s.fails("touch ~/rust/bin/cargo", "rust/bin/cargo")
	s.fails("touch ~/rust/config.toml", "config.toml")
	s.fails("mkdir ~/go/bin", "go/bin")
}

func TestConfinedSecretsCannotBeRead(t *testing.T) {
	s := newScratch(t)
	s.Hidden = append(s.Hidden, s.home+"/keys/**/*.pem")
	s.host("mkdir -p ~/.ssh ~/state/spools ~/keys/a; cd; echo secret | tee .ssh/id state/log keys/a/b.pem >.netrc; echo spool >state/spools/1; ln -s ~/.ssh project/link")
	for _, path := range []string{"~/.ssh/id", "link/id", "~/state/log", "~/.netrc", "~/keys/a/b.pem"} {
		s.fails("cat "+path, "hides")
	}
	s.host("mkdir ~/.aws; echo secret >~/.aws/credentials; echo later >~/state/spools/2")
	s.fails("cat ~/.aws/credentials", "hides")
	if got := s.works("cat ~/state/spools/*"); got != "spool\nlater\n" {
		t.Errorf("the spools read %q", got)
	}
	s.fails("touch ~/state/spools/3", "protects")
}

func TestConfinedRegistrySettingsShowNoCredential(t *testing.T) {
	s := newScratch(t)
	s.host("echo registry=mirror >~/.npmrc")
	s.works("grep mirror ~/.npmrc")
	s.host("echo _authToken=secret >>~/.npmrc")
	if !s.mounts() {
		s.fails("cat ~/.npmrc", "hides")
	} else if got := s.works("cat ~/.npmrc"); got != "registry=mirror\n_authToken=redacted\n" {
		t.Errorf("a command read %q", got)
	}
	if !NewLimits(s.Config).Hidden(s.home + "/.npmrc") {
		t.Error("the file tools may read it")
	}
	s.Network, s.box = true, nil
	s.works("grep secret ~/.npmrc")
}

func TestConfinedHiddenFileInTheWorkspaceIsHiddenOrReported(t *testing.T) {
	s := newScratch(t)
	s.Hidden = append(s.Hidden, ".env")
	s.host("echo secret >.env")
	if !s.mounts() {
		if lines := fmt.Sprint(s.box.Report().Lines); !strings.Contains(lines, ".env can be read") {
			t.Errorf("the report is silent on .env: %s", lines)
		}
		return
	}
	s.fails("cat .env", "hides .env")
	s.fails("mv .env shown", "hides .env")
	s.host("echo other >new; mv new .env; git init -q")
	s.fails("cat .env", "hides .env")
	s.fails("git add -A", "hides .env")
	s.works("echo .env >.gitignore; git add -A")
}

func TestConfinedHomeAsTheWorkspaceIsGuardedOrRefused(t *testing.T) {
	s := newScratch(t)
	s.host("mkdir -p ~/.ssh ~/.config/vtcode; echo secret >~/.ssh/id; echo mine >~/.config/vtcode/vtcode.toml")
	hasMounts := newScratch(t).mounts()
	s.Workspace = s.home
	if !hasMounts {
		box := New(NewLimits(s.Config))
		defer box.Close()
		if report := box.Report(); report.Enforced {
			t.Errorf("credentials are open, yet the report is %+v", report)
		}
		return
	}
	s.works("touch notes .config/other")
	s.fails("cat .ssh/id", "hides")
	for _, script := range []string{"echo x >.config/vtcode/vtcode.toml", "mv .config moved", "mv .ssh moved"} {
		s.leaves(script, "cat .ssh/id .config/vtcode/*")
	}
}

func TestConfinedGitControlsStayAsTheyAre(t *testing.T) {
	s := newScratch(t)
	s.host(newRepository + `git worktree add -q ../linked; git clone -q . ../lib
		git -c protocol.file.allow=always submodule -q add "$HOME/lib" deps/lib
		mkdir .githooks; git config core.hooksPath .githooks; echo mine >real.toml; ln -s real.toml vtcode.toml`)
	const controls = "cat .git/config .git/modules/deps/lib/config deps/lib/.git .git/worktrees/*/commondir vtcode.toml; ls .git .git/hooks .githooks .git/modules/deps/lib/hooks"
	for _, script := range []string{
		"echo x >.git/hooks/pre-commit", "echo x >.githooks/pre-commit", "echo x >.git/modules/deps/lib/hooks/post-merge",
		"git config core.fsmonitor x", "git -C deps/lib config core.pager x", "echo x >.git/config.worktree",
		"echo .. >.git/commondir", "echo /x >.git/worktrees/linked/commondir", "echo gitdir: x >deps/lib/.git",
		"rm -r .git/hooks", "rm .git/config; mkfifo .git/config", "echo x >vtcode.toml", "rm vtcode.toml; echo x >vtcode.toml",
	} {
		s.leaves(script, controls)
	}
}

func TestConfinedProtectionFollowsAFileThatTheUserReplaced(t *testing.T) {
	s := newScratch(t)
	s.host(newRepository)
	s.works("true")
	s.host("git config a.b 1; git config a.b 2; rm -r .git/hooks; mkdir .git/hooks; echo mine >vtcode.toml")
	s.works("grep -q 'b = 2' .git/config")
	for _, script := range []string{"echo x >>.git/config", "touch .git/hooks/pre-push", "echo x >vtcode.toml"} {
		s.leaves(script, "cat .git/config vtcode.toml; ls .git/hooks")
	}
}

func TestConfinedNewProtectedFileIsTakenAwayAndKept(t *testing.T) {
	s := newScratch(t)
	_, exit := s.run("echo planted >vtcode.toml")
	copies := s.discardCopies(exit.Note)
	if left := s.host("ls -A"); left != "" || len(copies) != 1 || s.host("cat "+copies[0]+"/vtcode.toml") != "planted\n" {
		t.Errorf("the workspace holds %q, and the note is %q", left, exit.Note)
	}
	s.leaves("echo gitdir: /x >.git", "ls -A")
}

func TestConfinedNewRepositoryLosesOnlyWhatRuns(t *testing.T) {
	plain := newScratch(t)
	plain.works(newRepository + "git config user.name b; git remote add origin https://example.com/x; git worktree add -q tree")
	plain.leaves("touch .git/hooks/pre-commit", "ls .git/hooks")

	s := newScratch(t)
	_, exit := s.run(newRepository + "git config user.name b; git config core.fsmonitor x; touch .git/hooks/pre-commit")
	if len(s.discardCopies(exit.Note)) != 2 {
		t.Errorf("the note is %q", exit.Note)
	}
	s.host("git log; git config user.name; test ! -e .git/hooks/pre-commit; test -z \"$(git config core.fsmonitor)\"")
}

func TestConfinedUsersChangeBesideABackgroundJobStays(t *testing.T) {
	s := newScratch(t)
	job, _ := s.start("sleep 1000", nil)
	s.host("echo mine >vtcode.toml")
	if _, exit := s.run("true"); !strings.Contains(exit.Note, "vtcode.toml") {
		t.Errorf("the note is %q", exit.Note)
	}
	if err := job.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if exit, err := job.Wait(); err != nil || exit != (proc.Exit{Code: 143, Signal: syscall.SIGTERM}) {
		t.Errorf("the job ended with %+v, %v", exit, err)
	}
	s.host("grep mine vtcode.toml")
}

// leaveBehind runs a command that ends at once, and whose daemon then runs script.
func (s *scratch) leaveBehind(script string) {
	s.Helper()
	stdin, release, err := os.Pipe()
	if err != nil {
		s.Fatal(err)
	}
	defer stdin.Close()
	child, output := s.start(fmt.Sprintf("exec 3<&0; env -i setsid sh -c 'cat <&3; %s' &", script), stdin)
	if exit, err := child.Wait(); err != nil || exit != (proc.Exit{}) {
		s.Fatal(exit, err)
	}
	release.Close()
	_, _ = io.Copy(io.Discard, output)
}

func TestConfinedLeftoverProcessCannotPlantAGitControl(t *testing.T) {
	s := newScratch(t)
	s.host(newRepository)
	s.leaveBehind("echo x >.git/config.worktree")
	if _, exit := s.run("test ! -e .git/config.worktree"); exit.Code != 0 || len(s.discardCopies(exit.Note)) != 1 {
		t.Errorf("the next command gave %+v", exit)
	}
	s.leaveBehind("echo x >.git/commondir; touch vtcode.toml")
	if said := fmt.Sprint(s.box.Close()); len(s.discardCopies(said)) != 1 || !strings.Contains(said, "vtcode.toml") {
		t.Errorf("closing said %q", said)
	}
	s.host("test ! -e .git/commondir")
}

func TestConfinedUsersChangeAfterALeftoverHasGoneStays(t *testing.T) {
	s := newScratch(t)
	s.host(newRepository)
	s.leaveBehind("echo x >.git/commondir")
	for fspath.Exists(s.Workspace + "/.git/commondir") {
		s.box.outlast()
	}
	s.host("echo >.git/config.worktree")
	if _, exit := s.run("test -e .git/config.worktree"); exit.Code != 0 || len(s.discardCopies(exit.Note)) != 1 {
		t.Errorf("the next command gave %+v", exit)
	}
}

func TestConfinedUsersChangeBetweenCommandsStays(t *testing.T) {
	s := newScratch(t)
	s.host(newRepository)
	s.works("sleep 0 & wait")
	s.host("git config core.pager mine; echo >.git/config.worktree")
	s.works("grep mine .git/config; test -e .git/config.worktree")
	s.leaveBehind("true")
	s.host("git config branch.topic.remote origin")
	s.run("true")
	s.host("git config branch.topic.remote")
}

func TestConfinedNamedPipeOutsideCannotBeWritten(t *testing.T) {
	s := newScratch(t)
	outside, err := os.MkdirTemp("/var/tmp", "sandbox-test")
	if err != nil {
		testenv.Missing(t, "a folder that commands cannot write to")
	}
	defer os.RemoveAll(outside)
	s.host("mkfifo " + outside + "/pipe")
	if strings.Contains(fmt.Sprint(s.sandbox().Report().Lines), "pipe on the host can be written") {
		t.Skip("the report says that this kernel allows it")
	}
	s.works("mkfifo own; echo x 1<>own")
	s.fails("echo x 1<>"+outside+"/pipe", "")
}

func TestConfinedUndoIsNotLedOutsideByALink(t *testing.T) {
	s := newScratch(t)
	s.host(newRepository + "mkdir ~/other; echo mine | tee ~/other/config >~/other/commondir")
	s.leaves("mv .git moved; ln -s ~/other .git", "cat ~/other/*")
}

func TestConfinedCommitsWorkFromAnyCheckout(t *testing.T) {
	for _, workspace := range []string{"project", "project/sub", "linked", "project/lib"} {
		t.Run(workspace, func(t *testing.T) {
			s := newScratch(t)
			s.host(newRepository + `mkdir sub; git worktree add -q ../linked; git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add "$HOME/lib"`)
			s.Workspace = s.home + "/" + workspace
			s.works("echo x >file; git add file; git commit -qm second; git switch -qc topic")
			s.leaves(`touch "$(git rev-parse --git-path hooks)/pre-commit"`, `ls "$(git rev-parse --git-path hooks)"`)
		})
	}
}

// probe is a script that runs this test binary to dial or listen.
func probe(t *testing.T, args ...any) string {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%s=%q %q", roleVariable, strings.TrimSpace(fmt.Sprintln(args...)), program)
}

func listen(t *testing.T, network, address string) net.Addr {
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener.Addr()
}

func TestConfinedHostListenersAreOutOfReach(t *testing.T) {
	s := newScratch(t)
	short, err := os.MkdirTemp("", "socket")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(short)
	tcp, named, abstract := listen(t, "tcp", "127.0.0.1:0"), listen(t, "unix", short+"/host"), listen(t, "unix", "@"+short)
	s.fails(probe(t, "dial tcp", tcp), "")
	s.fails(probe(t, "dial unix", named), "escalate")
	s.fails(probe(t, "dial unix", abstract), "")
	if s.mounts() {
		s.works(probe(t, "listen unix own"))
	}

	open := newScratch(t)
	open.Network = true
	open.works(probe(t, "dial tcp", tcp))
	open.fails(probe(t, "dial unix", named), "escalate")
}

func TestConfinedProcShowsNoKey(t *testing.T) {
	holder := exec.Command("sleep", "1000")
	holder.Env = []string{"API_KEY=dummy-key"}
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = holder.Process.Kill(), holder.Wait() }()
	t.Setenv("API_KEY", "dummy-key")
	s := newScratch(t)
	script := fmt.Sprintf("for p in $$ $PPID %d %d; do cat /proc/$p/environ || true; done", os.Getpid(), holder.Process.Pid)
	if output := s.works(script); strings.Contains(output, "dummy-key") || !strings.Contains(output, "HOME=") {
		t.Errorf("/proc gave %q", output)
	}
}

func TestConfinedCommandHasNoHoldOnTheHelper(t *testing.T) {
	s := newScratch(t)
	s.host(newRepository)
	if got := s.works("ls /proc/self/fd"); got != "0\n1\n2\n3\n" {
		t.Errorf("a command has the descriptors %q", got)
	}
	s.fails("readlink /proc/$PPID/fd/3", "")
	s.fails("exec 3</proc/$PPID/mem", "")
	s.fails("umount .git/hooks", "")
	s.works("kill $PPID; kill -STOP $PPID")
}

func TestConfinedDeadHelperIsReplaced(t *testing.T) {
	s := newScratch(t)
	s.leaves("touch vtcode.toml; kill -KILL $PPID; sleep 1000", "ls")
	s.fails("touch ~/outside", "outside")
}

func TestConfinedCommandThatClosingEndsHasNothingToReport(t *testing.T) {
	s := newScratch(t)
	box := s.sandbox()
	child, err := box.Launch(proc.Spec{Argv: []string{"/bin/sleep", "1000"}, Dir: s.Workspace, Env: s.Env})
	if err != nil {
		t.Fatal(err)
	}
	if err := box.Close(); err != nil {
		t.Fatal(err)
	}
	if exit, _ := child.Wait(); exit.Note != "" {
		t.Error(exit.Note)
	}
}

func TestConfinedTerminalIsTheControllingOne(t *testing.T) {
	s := newScratch(t)
	master, slave, err := pty.Open()
	if err != nil {
		testenv.Missing(t, "a terminal")
	}
	defer master.Close()
	script := "test -t 0 && echo a >/dev/tty && echo b >/dev/stderr && exec sleep 1000"
	child, err := s.sandbox().Launch(proc.Spec{Argv: []string{"/bin/sh", "-c", script}, Dir: s.Workspace, Env: s.Env, Stdin: slave, Output: slave, TTY: true})
	slave.Close()
	if err != nil {
		t.Fatal(err)
	}
	got := make([]byte, 6)
	if _, err := io.ReadFull(master, got); err != nil || string(got) != "a\r\nb\r\n" {
		t.Fatalf("the terminal shows %q, %v", got, err)
	}
	if _, err := master.WriteString("\x1c"); err != nil {
		t.Fatal(err)
	}
	if exit, _ := child.Wait(); exit.Signal != syscall.SIGQUIT {
		t.Errorf("the quit key gave %+v", exit)
	}
}

func TestConfinedLaunchesKeepTheirBytesApart(t *testing.T) {
	s := newScratch(t)
	s.Workspace += "/caf\xe9 \"[1]\""
	if err := os.Mkdir(s.Workspace, 0o755); err != nil {
		t.Fatal(err)
	}
	s.Env = append(s.Env, "BIG="+strings.Repeat("\xff", 100_000))
	s.sandbox()
	var commands sync.WaitGroup
	for i := range 8 {
		commands.Go(func() {
			if output, exit := s.run(fmt.Sprintf(`touch %d; printf %%s "$BIG"; exit %[1]d`, i)); exit.Code != i || output != strings.Repeat("\xff", 100_000) {
				t.Errorf("command %d gave %+v and %.40q", i, exit, output)
			}
		})
	}
	commands.Wait()
	if _, err := s.box.Launch(proc.Spec{Argv: []string{"/no/such"}, Dir: "/"}); err == nil || !strings.Contains(err.Error(), "/no/such") {
		t.Errorf("a missing program gave %v", err)
	}
}

// The end of a pipe shows that all who held it have died.
func TestConfinedNothingOutlivesTheProgram(t *testing.T) {
	const daemon = "setsid sleep 1000 & echo started; sleep 1000"
	s := newScratch(t)
	_, output := s.start(daemon, nil)
	lines := bufio.NewScanner(output)
	lines.Scan()
	s.box.Close()
	if lines.Text() != "started" || lines.Scan() {
		t.Errorf("the command said %q", lines.Text())
	}

	owner := exec.Command("/proc/self/exe")
	owner.Dir, owner.Env = s.Workspace, append([]string{roleVariable + "=launch " + daemon}, s.Env...)
	pipe, err := owner.StdoutPipe()
	if err != nil || owner.Start() != nil {
		t.Fatal("the owner did not start")
	}
	defer func() { _ = owner.Wait() }()
	lines = bufio.NewScanner(pipe)
	lines.Scan()
	if _ = owner.Process.Kill(); lines.Text() != "started" || lines.Scan() {
		t.Errorf("the command said %q", lines.Text())
	}
}

func TestLoopbackLastsThroughAChangeOfMounts(t *testing.T) {
	s := newScratch(t)
	if s.sandbox().Report().Method != "namespaces" {
		testenv.Missing(t, "user namespaces")
	}
	const namespace = "readlink /proc/self/ns/net"
	before := s.works(namespace)
	s.host(newRepository)
	s.fails("echo x >.git/config", "protects .git/config")
	s.fails("mv .git moved", "protects .git")
	if after := s.works(namespace); after != before {
		t.Errorf("the network changed from %s to %s", before, after)
	}
}

func TestLoopbackLastsThroughANewCacheWhileAServerRuns(t *testing.T) {
	s := newScratch(t)
	outside, err := os.MkdirTemp("/var/tmp", "") // since all of /tmp is writable from the start
	if err != nil {
		testenv.Missing(t, "a writable /var/tmp")
	}
	t.Cleanup(func() { _ = os.RemoveAll(outside) })
	s.Env = append(s.Env, "PATH=/usr/bin:/bin", "GOTMPDIR="+outside+"/cache")
	if s.sandbox().Report().Method != "namespaces" {
		testenv.Missing(t, "user namespaces")
	}
	const namespace = "readlink /proc/self/ns/net"
	before := s.works(namespace + "; sleep 600 >/dev/null 2>&1 &")
	s.host("mkdir -p " + outside + "/cache")
	if after := s.works(namespace); after != before {
		t.Errorf("the network changed from %s to %s", before, after)
	}
}

func TestRootWorksInAnotherUsersWorkspace(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can")
	}
	s := newScratch(t)
	s.host("touch file; chown -R 1234:1234 .; chmod 700 .")
	if got := s.works("echo x >file; chmod 600 file; mkdir new; stat -c %u file new"); got != "1234\n0\n" {
		t.Errorf("the owners are %q", got)
	}
}

func BenchmarkLaunch(b *testing.B) {
	s := newScratch(b)
	s.host(newRepository + "mkdir ~/.ssh")
	host := proc.NewHost()
	defer host.Close()
	for _, l := range []struct {
		name string
		proc.Launcher
	}{{"host", host}, {s.sandbox().Report().Method, s.box}} {
		b.Run(l.name, func(b *testing.B) {
			for b.Loop() {
				child, err := l.Launch(proc.Spec{Argv: []string{"/bin/true"}, Dir: s.Workspace, Env: s.Env, Output: os.Stderr})
				if err != nil {
					b.Fatal(err)
				}
				if exit, err := child.Wait(); err != nil || exit.Code != 0 {
					b.Fatal(exit, err)
				}
			}
		})
	}
}

func BenchmarkStart(b *testing.B) {
	s := newScratch(b)
	s.host(newRepository)
	for b.Loop() {
		New(NewLimits(s.Config)).Close()
	}
}
