package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// withoutVariable lists the features that a second run of the tests gives up.
const withoutVariable = "VTCODE_TEST_WITHOUT"

// Rerun runs the tests that match in a process of their own.
func Rerun(t *testing.T, program, tests string, attr *syscall.SysProcAttr, env ...string) {
	t.Helper()
	cmd := exec.Command(program, "-test.timeout=5m", "-test.run="+tests)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", append(os.Environ(), env...), attr
	output, err := cmd.CombinedOutput()
	if cmd.Process == nil {
		Missing(t, fmt.Sprint("a process with other ids: ", err))
	}
	if err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// RerunWithout runs the tests that match as the user uid of a new user namespace,
// on a system that seems to lack the features: "landlock", "pidfd_getfd" as Docker
// does, or a kind of namespace such as "user" or "mnt". TestMain must call [GiveUpFeatures].
func RerunWithout(t *testing.T, features string, uid int, tests string, env ...string) {
	t.Helper()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	Rerun(t, program, tests, &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_RESOURCE},
	}, append(env, withoutVariable+"="+features)...)
}

// GiveUpFeatures denies to this process and its children the features that
// [RerunWithout] named. The limits that it writes are those of that run's own
// user namespace.
func GiveUpFeatures() (err error) {
	features := os.Getenv(withoutVariable)
	os.Unsetenv(withoutVariable)
	for feature := range strings.FieldsSeq(features) {
		switch feature {
		case "landlock":
			err = errors.Join(err, denyCall(unix.SYS_LANDLOCK_CREATE_RULESET, unix.ENOSYS))
		case "pidfd_getfd":
			err = errors.Join(err, denyCall(unix.SYS_PIDFD_GETFD, unix.EPERM))
		default:
			err = errors.Join(err, os.WriteFile("/proc/sys/user/max_"+feature+"_namespaces", []byte("0"), 0))
		}
	}
	return err
}

// Landlock ends a test on a kernel whose Landlock cannot confine commands alone.
func Landlock(t testing.TB) {
	t.Helper()
	const abiTruncate = 3
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || abi < abiTruncate {
		Missing(t, "Landlock")
	}
}

func denyCall(call uint32, with unix.Errno) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(with)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
