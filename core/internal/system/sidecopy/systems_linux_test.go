package sidecopy

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

// overlayHostVariable names a folder in which a second run of the tests mounts an
// overlay to be its temp folder, as in a container.
const overlayHostVariable = "SIDECOPY_TEST_OVERLAY_HOST"

// onEachSystem are the tests that run again on other kinds of system.
const onEachSystem = "^Test(Command|Only|Writes|Git|Kill|Cancelling|Result|Mounted)"

func prepareSystem() error {
	dir := os.Getenv(overlayHostVariable)
	if dir == "" {
		return testenv.GiveUpFeatures()
	}
	errs := []error{os.Unsetenv(overlayHostVariable), os.Setenv("TMPDIR", dir+"/merged"), unix.Mount("tmpfs", dir, "tmpfs", 0, "")}
	for _, name := range []string{"lower", "upper", "work", "merged"} {
		errs = append(errs, os.Mkdir(filepath.Join(dir, name), 0o755))
	}
	options := fmt.Sprintf("lowerdir=%[1]s/lower,upperdir=%[1]s/upper,workdir=%[1]s/work", dir)
	return errors.Join(append(errs, unix.Mount("overlay", dir+"/merged", "overlay", 0, options))...)
}

func TestUnderBubblewrap(t *testing.T) {
	newFixture(t, overlay)
	help, _ := exec.Command(testenv.Program(t, "bwrap"), "--help").Output()
	tests := onEachSystem
	if !strings.Contains(string(help), "--overlay-src") {
		tests += "/copy"
	}
	testenv.RerunWithout(t, "user", 0, tests, methodVariable+"=bubblewrap")
}

func TestUnderLandlock(t *testing.T) {
	newFixture(t, overlay)
	testenv.Landlock(t)
	testenv.RerunWithout(t, "user mnt", os.Geteuid(), onEachSystem, methodVariable+"=landlock")
}

func TestOnAHostThatIsAnOverlay(t *testing.T) {
	newFixture(t, overlay)
	program, err := os.Executable()
	testtree.Must(t, err)
	testenv.Rerun(t, program, onEachSystem, &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}, overlayHostVariable+"="+t.TempDir(), methodVariable+"=namespaces")
}

func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests have run as one")
	}
	// Root's own folders are closed to others, so the program moves out of them.
	public, err := os.MkdirTemp("", "sidecopy-test")
	testtree.Must(t, err)
	defer os.RemoveAll(public)
	program, err := os.ReadFile("/proc/self/exe")
	testtree.Must(t, errors.Join(err, os.Chmod(public, 0o755), os.WriteFile(public+"/test", program, 0o755)))
	testenv.Rerun(t, public+"/test", onEachSystem, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}})
}

// An overlay would show such a folder as empty.
func TestMountedDependenciesAreSeen(t *testing.T) {
	f := newFixture(t, overlay)
	if !strings.HasSuffix(os.TempDir(), "/merged") {
		t.Skip("this runs where the tests have mounts of their own")
	}
	f.host("mkdir node_modules")
	testtree.Must(t, unix.Mount("tmpfs", f.Root+"/node_modules", "tmpfs", 0, ""))
	defer func() { testtree.Must(t, unix.Unmount(f.Root+"/node_modules", 0)) }()
	f.host("echo dep >node_modules/dep")
	f.prints("dep\n", "cat node_modules/dep; rm node_modules/dep")
}
