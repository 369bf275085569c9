package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

const (
	// roleVariable makes the test binary a small program that a test needs.
	roleVariable = "SANDBOX_TEST_ROLE"
	// methodVariable names the method that a second run must come to use.
	methodVariable = "SANDBOX_TEST_METHOD"
)

func TestMain(m *testing.M) {
	role, args, _ := strings.Cut(os.Getenv(roleVariable), " ")
	if role != "forgetful" {
		Main()
	}
	err := errors.Join(testenv.GiveUpFeatures(), playRole(role, args))
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	if role == "" {
		m.Run()
	}
}

func playRole(role, args string) error {
	network, address, _ := strings.Cut(args, " ")
	switch role {
	case "listen":
		listener, err := net.Listen(network, address)
		if err != nil {
			return err
		}
		defer listener.Close()
		address = listener.Addr().String()
		fallthrough
	case "dial":
		_, err := net.Dial(network, address)
		return err
	case "serve":
		return serveGreeting(address)
	case "greet":
		return printGreeting(address)
	case "echo":
		return sendToOwnSocket()
	case "send":
		return sendUnasked(network, address)
	case "launch", "forgetful":
		dir, _ := os.Getwd()
		box := New(NewLimits(Config{Workspace: dir, Env: os.Environ()}))
		child, err := box.Launch(proc.Spec{Argv: []string{"/bin/sh", "-c", args}, Dir: dir, Env: os.Environ(), Output: os.Stdout})
		if err == nil {
			_, err = child.Wait()
		}
		return err
	}
	return nil
}

func TestFallbacks(t *testing.T) {
	if newScratch(t).sandbox().Report().Method != "namespaces" {
		testenv.Missing(t, "user namespaces")
	}
	for _, c := range []struct {
		method, without, tests string
		uid                    int
	}{
		{"namespaces", "landlock", "^TestConfined", 0},
		// Root needs no user namespace for bwrap, and so stands in for a system
		// that lets only bwrap have one.
		{"bubblewrap", "user", "^TestConfined", 0},
		{"landlock", "user mnt", "^TestConfined|^TestToolchains", os.Geteuid()},
		{"landlock", "user mnt pidfd_getfd", "^TestConfinedNetwork", os.Geteuid()},
		{"none", "user mnt landlock", "^TestMethod", 0},
	} {
		t.Run(c.method+" without "+c.without, func(t *testing.T) {
			if c.method == "bubblewrap" {
				testenv.Program(t, "bwrap")
			}
			if c.method == "landlock" {
				testenv.Landlock(t)
			}
			testenv.RerunWithout(t, c.without, c.uid, c.tests+"|^TestMethod", methodVariable+"="+c.method)
		})
	}
}

func TestOtherMethodsServeTheClients(t *testing.T) {
	if newScratch(t).sandbox().Report().Method != "namespaces" {
		testenv.Missing(t, "user namespaces")
	}
	const tests = "^TestClients|^TestMethod"
	t.Run("bubblewrap", func(t *testing.T) {
		testenv.Program(t, "bwrap")
		testenv.RerunWithout(t, "user", 0, tests, methodVariable+"=bubblewrap")
	})
	t.Run("landlock", func(t *testing.T) {
		testenv.Landlock(t)
		testenv.RerunWithout(t, "user mnt", os.Geteuid(), tests, methodVariable+"=landlock")
	})
}

func TestMethodIsTheBestThatWorks(t *testing.T) {
	s := newScratch(t)
	box := New(NewLimits(s.Config))
	defer box.Close()
	report, want := box.Report(), os.Getenv(methodVariable)
	if want != "" && report.Method != want || len(report.Lines) == 0 || report.Enforced == (report.Method == "none") {
		t.Fatalf("the report is %+v, want the method %q", report, want)
	}
	child, err := box.Launch(proc.Spec{Argv: []string{"/bin/true"}, Dir: "/"})
	if report.Enforced != (err == nil) || err != nil && !strings.Contains(err.Error(), "--sandbox off") {
		t.Fatalf("with %+v a launch gave %v", report, err)
	}
	if err == nil {
		_, _ = child.Wait()
	}
}

func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests have run as one")
	}
	// Root's own folders are closed to others, so the programs move out of them.
	public, err := os.MkdirTemp("", "sandbox-test")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(public)
	program, _ := os.Executable()
	s := newScratch(t)
	s.host(fmt.Sprintf("chmod 755 %q; cp %q %[1]q/test", public, program))
	if rust := rustFolder(); rust != "" {
		s.host(fmt.Sprintf("cp -al %q/bin %[1]q/lib %q || cp -an %[1]q/bin %[1]q/lib %[2]q", rust, public))
	}
	// The cache outlives the test, as building package testing takes long.
	cache := filepath.Join(os.TempDir(), "vtcode-test-gocache-65534")
	testenv.Rerun(t, public+"/test", "^Test(Confined|Toolchains|Loopback|Method|Hardened|Fallbacks)",
		&syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}},
		"PATH="+public+"/bin:"+os.Getenv("PATH"), "HOME="+public, "GOCACHE="+cache)
}

func TestHardenedProgramStillGetsNamespaces(t *testing.T) {
	want := newScratch(t).sandbox().Report().Method
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0) }()
	s := newScratch(t)
	if got := s.works("id -u"); s.box.Report().Method != want || got != fmt.Sprintln(os.Geteuid()) {
		t.Errorf("the user is %q, and the report %+v", got, s.box.Report())
	}
}

func TestProgramThatForgetsMainGetsAnError(t *testing.T) {
	cmd := exec.Command("/proc/self/exe")
	cmd.Dir, cmd.Env = t.TempDir(), []string{roleVariable + "=forgetful echo ran"}
	if output, err := cmd.Output(); err == nil || !strings.Contains(string(output), "must call sandbox.Main") {
		t.Errorf("got %q, %v", output, err)
	}
}
