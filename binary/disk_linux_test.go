package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/vtcode-go/vtcode/core/agenttest"
)

// TestAStateFolderThatFillsOrTurnsReadOnlyLosesNothing runs itself again, in
// namespaces where it can mount a small file system.
func TestAStateFolderThatFillsOrTurnsReadOnlyLosesNothing(t *testing.T) {
	const variable = "VTCODE_TEST_DISK"
	if disk := os.Getenv(variable); disk != "" {
		failOn(t, disk)
		return
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"="+t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	switch out, err := cmd.CombinedOutput(); {
	case err == nil && strings.Contains(string(out), "--- PASS"):
	case errors.As(err, new(*exec.ExitError)) || os.Getenv("VTCODE_TEST_STRICT") == "1":
		t.Fatalf("%v\n%s", err, out)
	default:
		t.Skipf("this test needs user namespaces: %v\n%s", err, out)
	}
}

func failOn(t *testing.T, disk string) {
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=1m"); err != nil {
		t.Skip(err)
	}
	w, err := newWorld(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer w.close()
	workspace, filler := t.TempDir(), filepath.Join(disk, "filler")
	run := func(code int, printed, args string) {
		t.Helper()
		cmd := exec.Command("vtcode", strings.Fields("--quiet --sandbox off "+args)...)
		cmd.Dir, cmd.Env = workspace, append([]string{"XDG_STATE_HOME=" + disk, "PATH=" + os.Getenv("PATH")}, w.env...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !regexp.MustCompile(printed).Match(out) {
			t.Fatalf("%s: %v after printing:\n%s", args, cmd.ProcessState, out)
		}
	}

	late := agenttest.Join(agenttest.Say(strings.Repeat("More than a page. ", 5000)), agenttest.Call("exec_command", `{"cmd": "touch late"}`))
	late.Hook = func(context.Context) { _ = os.WriteFile(filler, make([]byte, 1<<20), 0o600) } // fails once the disk is full
	w.server.Add(agenttest.Call("exec_command", `{"cmd": "echo early"}`), late, agenttest.Say("Resumed."))
	run(1, `\A(warning: Files cannot be saved.*\n)*vtcode: cannot save the session: .*no space left.*\n\z`, "exec go")
	run(1, `FAIL  state .*no space left`, "doctor")
	if _, err := os.Stat(filepath.Join(workspace, "late")); err == nil {
		t.Error("a command ran that the log does not hold")
	}

	if err := errors.Join(os.Remove(filler), syscall.Mount("", disk, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, "")); err != nil {
		t.Fatal(err)
	}
	run(1, `\Avtcode: .*read-only file system; set XDG_STATE_HOME.*\n\z`, "exec go")
	run(1, `\Avtcode: .*read-only file system.*\n\z`, "exec resume --last continue")
	run(0, `(?m)^early$`, "sessions export latest")

	if err := syscall.Mount("", disk, "", syscall.MS_REMOUNT, ""); err != nil {
		t.Fatal(err)
	}
	run(0, `\AResumed\.\n\z`, "exec resume --last continue")
}
