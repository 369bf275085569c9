package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/environ"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

const roleVariable = "VTCODE_TEST_ROLE"

// TestMain lets this program stand in for those that the tests start.
func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		os.Exit(m.Run())
	case "arguments":
		fmt.Printf("%q", os.Args[1:])
	case "flood":
		fmt.Print(strings.Repeat("x", 1<<20), "end")
		os.Exit(3)
	case "greeter":
		if underWine() { // which gives a program on a pseudoconsole no standard handles
			os.Stdin, os.Stdout = must(os.OpenFile("CONIN$", os.O_RDWR, 0)), must(os.OpenFile("CONOUT$", os.O_RDWR, 0))
		}
		name, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		fmt.Printf("hello %s.\n", strings.TrimSpace(name))
	case "sleeper":
		fmt.Println("ready")
		time.Sleep(time.Hour)
	case "leaver": // exits, and leaves a sleeper behind
		sleeper := exec.Command(self())
		sleeper.Env, sleeper.Stdout = role("sleeper").Env, os.Stdout
		must(0, sleeper.Start())
	case "vtcode":
		spec := role("leaver")
		spec.Output = os.Stdout
		must(NewHost().Launch(spec))
		time.Sleep(time.Hour)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func underWine() bool { return os.Getenv("WINEPREFIX") != "" }

// tempDir is t.TempDir, but for Wine 8, where os.RemoveAll fails.
func tempDir(t *testing.T) string {
	if underWine() {
		return must(os.MkdirTemp("", "test"))
	}
	return t.TempDir()
}

func self() string { return must(os.Executable()) }

func role(name string) Spec {
	return Spec{Argv: []string{self()}, Dir: os.TempDir(), Env: environ.With(os.Environ(), roleVariable+"="+name)}
}

func newHost(t *testing.T) Launcher {
	h := NewHost()
	t.Cleanup(func() { h.Close() })
	return h
}

func run(t *testing.T, spec Spec) (code int, output string) {
	t.Helper()
	var out strings.Builder
	code = must(must(Start(t.Context(), newHost(t), spec, &out)).Exit()).Code
	return code, out.String()
}

func TestAJobGivesAllItsOutputAndItsExitCode(t *testing.T) {
	if code, output := run(t, role("flood")); code != 3 || len(output) != 1<<20+len("end") {
		t.Errorf("exit code %d, with %d bytes", code, len(output))
	}
}

// expectDeath waits for a sleeper to be ready, calls kill, and then waits until
// nothing holds the other end of output.
func expectDeath(t *testing.T, output *os.File, kill func()) {
	t.Helper()
	defer output.Close()
	must(0, output.SetReadDeadline(time.Now().Add(time.Minute)))
	lines := bufio.NewReader(output)
	if line, err := lines.ReadString('\n'); line != "ready\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	kill()
	if _, err := io.ReadAll(lines); err != nil {
		t.Fatalf("a descendant lives on: %v", err)
	}
}

func TestDescendantsDieWithASignalOrTheLauncher(t *testing.T) {
	for name, kill := range map[string]func(Launcher, Child) error{
		"signal": func(_ Launcher, c Child) error { return c.Signal(syscall.SIGTERM) },
		"close":  func(h Launcher, _ Child) error { return h.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			ours, theirs, err := OutputPipe()
			must(0, err)
			h, spec := newHost(t), role("leaver")
			spec.Output = theirs
			child := must(h.Launch(spec))
			theirs.Close()
			must(child.Wait())
			if child.Signal(0) != nil {
				t.Error("what the program left behind is not seen")
			}
			expectDeath(t, ours, func() { must(0, kill(h, child)) })
		})
	}
}

func TestDescendantsDieWhenVtcodeIsKilled(t *testing.T) {
	ours, theirs, err := OutputPipe()
	must(0, err)
	vtcode := exec.Command(self())
	vtcode.Env, vtcode.Stdout = role("vtcode").Env, theirs
	must(0, vtcode.Start())
	theirs.Close()
	expectDeath(t, ours, func() {
		must(0, vtcode.Process.Kill())
		_ = vtcode.Wait()
	})
}

func TestAJobEndsThoughADescendantHoldsItsOutput(t *testing.T) {
	job := must(Start(t.Context(), newHost(t), role("leaver"), io.Discard))
	if exit := must(job.Exit()); exit.Code != 0 || !job.Alive() {
		t.Errorf("got %+v, alive %v", exit, job.Alive())
	}
}

func TestAStoppedJobSaysWhichSignalEndedIt(t *testing.T) {
	job := must(Start(t.Context(), newHost(t), role("sleeper"), io.Discard))
	job.Stop()
	if exit := must(job.Exit()); exit != (Exit{Code: 143, Signal: syscall.SIGTERM}) {
		t.Errorf("got %+v", exit)
	}
}

func TestATerminalTakesTypedLines(t *testing.T) {
	spec := role("greeter")
	spec.TTY = true
	var out strings.Builder
	job := must(Start(t.Context(), newHost(t), spec, &out))
	must(job.Type(context.Background(), "Ada\n"))
	if exit := must(job.Exit()); exit.Code != 0 || !strings.Contains(out.String(), "Ada.") {
		t.Errorf("got %+v and %q", exit, out.String())
	}
}

func TestAWriteToAProgramThatDoesNotReadGivesUp(t *testing.T) {
	ours, theirs, err := InputPipe()
	must(0, err)
	defer ours.Close()
	defer theirs.Close()
	must(0, ours.SetWriteDeadline(time.Now().Add(10*time.Millisecond)))
	if _, err := ours.Write(make([]byte, 1<<20)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestABatchFileGetsItsArgumentsAsTheyAre(t *testing.T) {
	dir := filepath.Join(tempDir(t), "with space")
	must(0, os.Mkdir(dir, 0o700))
	must(0, os.WriteFile(filepath.Join(dir, "tool.cmd"), []byte(`@"`+self()+"\" %*\r\n"), 0o600))
	args := []string{"plain", "two words", "a&b|c", `C:\ends in\`, "", "x=1"}
	spec := must(Program(append([]string{"tool"}, args...), dir, environ.With(role("arguments").Env, "Path="+dir)))
	if _, output := run(t, spec); output != fmt.Sprintf("%q", args) {
		t.Errorf("got %s", output)
	}
}

func TestOnlyTheBashOfGitIsChosen(t *testing.T) {
	top := tempDir(t)
	for _, name := range []string{`wsl\bash.exe`, `ps\pwsh.exe`, `Git\cmd\git.exe`, `Git\bin\bash.exe`, `Git\usr\bin\` + msysLibrary} {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(top, name), nil, 0o600))
	}
	t.Chdir(top)
	for variable, want := range map[string]string{
		`Path=@\wsl;@\ps;@\Git\cmd`: `@\Git\bin\bash.exe`,
		`ProgramFiles=@`:            `@\Git\bin\bash.exe`,
		`Path=@\wsl;@\ps`:           `@\ps\pwsh.exe`,
		`Path=Git\cmd;ps`:           `C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe`,
	} {
		if got := findShell([]string{strings.ReplaceAll(variable, "@", top)}); got != strings.ReplaceAll(want, "@", top) {
			t.Errorf("%s gives %s", variable, got)
		}
	}
}

// A shellCase is a script, its exit code, and some of what it prints.
type shellCase struct {
	script string
	code   int
	output string
}

func checkShell(t *testing.T, path string, cases []shellCase) {
	if !isFile(path) {
		testenv.Missing(t, "this shell")
	}
	dir := tempDir(t)
	must(0, os.WriteFile(filepath.Join(dir, "test.sh"), []byte("exit 1\n"), 0o600))
	for _, c := range cases {
		code, output := run(t, withScript(Spec{Dir: dir, Env: os.Environ()}, path, c.script))
		if code != c.code || !strings.Contains(output, c.output) {
			t.Errorf("%.80s: exit code %d, and %q", c.script, code, output)
		}
	}
}

// Under Wine this bash cannot fork, so the scripts use only its built-in commands.
func TestGitBashGetsAScriptAsItIs(t *testing.T) {
	checkShell(t, findGitBash(os.Environ()), []shellCase{
		{`echo 'a\\b "é" * {x,y}' "[$VTCODE_SCRIPT]"; exit 4`, 4, `a\\b "é" * {x,y} []`},
		{": '" + strings.Repeat("x", 20_000) + "'\necho whole", 0, "whole"},
	})
	args := []string{"it's", `a\\b`, ""}
	spec := must(POSIXScript(`printf '<%s>' "$@"`, args, tempDir(t), os.Environ()))
	if _, output := run(t, spec); !strings.HasSuffix(output, `<it's><a\\b><>`) {
		t.Errorf("got %q", output)
	}
}

func TestPowerShellExitsAsBashWould(t *testing.T) {
	cases := []shellCase{
		{`Write-Output 'a\\b "é"' # a comment`, 0, `a\\b "é"`},
		{`[pscustomobject]@{Name = 'shown'} | Select-Object Name; cmd.exe /c exit 4`, 4, "shown"},
		{`Get-Item absent`, 1, "absent"},
		{`no-such-program`, 127, "no-such-program: command not found"},
		{`./test.sh`, 126, "./test.sh: cannot execute"},
	}
	t.Run("7", func(t *testing.T) { checkShell(t, environ.FindProgram("pwsh.exe", os.Getenv("PATH")), cases) })
	t.Run("5.1", func(t *testing.T) {
		if underWine() {
			t.Skip("Wine has only a stub of Windows PowerShell")
		}
		checkShell(t, findShell([]string{"SystemRoot=" + os.Getenv("SystemRoot")}), cases)
	})
}
