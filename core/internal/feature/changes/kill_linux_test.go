//go:build amd64 || arm64

package changes

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

// These tests run a session in a process of its own, and have the kernel stop it
// before each system call that writes, renames, removes or syncs. The first run is
// killed at the first such call, the next at the second, and so on to the end. No
// code under test knows of this, so none of its writes can be left out.

const (
	victimVariable = "VTCODE_TEST_VICTIM"
	rootVariable   = "VTCODE_TEST_VICTIM_ROOT"
)

func startingFiles() testtree.Tree {
	return testtree.Tree{
		".gitignore": ".env\n", ".env": "SECRET=1\n", "earlier": "0\n", "a": "1\n", "gone": "1\n", "from": "1\n",
		"src/b": "1\n", "src/deep/c": "2\n", "link": "-> a",
	}
}

func destroy(f *fixture) {
	f.call(event.Mutation, "", func() {
		f.must(errors.Join(os.RemoveAll(f.Workspace.Abs("src")), os.Remove(f.Workspace.Abs(".env")), os.Remove(f.Workspace.Abs("link"))))
		testtree.Tree{"a": "2\n", "earlier": "2\n", "new/d": "1\n"}.Write(f, f.Workspace)
	})
}

func applyPatch(f *fixture) {
	f.patch("*** Update File: a", "-1", "+2", "*** Update File: src/b", "-1", "+2", "*** Delete File: gone",
		"*** Update File: from", "*** Move to: to", "-1", "+2", "*** Add File: new/deep/d", "+1")
}

// A victim is the work that is killed, after what prepare does.
type victim struct {
	prepare, work func(*fixture)
	// allOrNothing says that opening a session must leave the work done or not begun.
	allOrNothing bool
}

func victims() map[string]victim {
	nothing := func(*fixture) {}
	return map[string]victim{
		"command": {nothing, destroy, false},
		"patch":   {nothing, applyPatch, true},
		"restore": {destroy, func(f *fixture) { f.revert(1) }, true},
	}
}

// openSaved opens the session that is saved under root.
func openSaved(t *testing.T, root, session string) (f *fixture, closeSession func()) {
	sessions := store.Folder(filepath.Join(root, "sessions"))
	log, _, err := sessions.Open(session)
	if !exists(sessions.Dir(session)) {
		if log, err = sessions.Create(session); err == nil {
			err = log.Append(event.SessionStarted{Format: 1})
		}
	}
	testtree.Must(t, err)
	f = openFixture(t, tool.Workspace(filepath.Join(root, "work")), Store(filepath.Join(root, "snapshots")), session, log)
	f.Recover(t.Context())
	return f, func() { f.must(errors.Join(f.Close(t.Context()), log.Close())) }
}

func TestAKillAtAnyWriteLosesNoByte(t *testing.T) {
	if name := os.Getenv(victimVariable); name != "" {
		stopAtWrites(t)
		f, closeSession := openSaved(t, os.Getenv(rootVariable), "s")
		victims()[name].work(f)
		closeSession()
		os.Exit(0)
	}
	for name, v := range victims() {
		t.Run(name, func(t *testing.T) { killAtEachWrite(t, name, v) })
	}
}

func killAtEachWrite(t *testing.T, name string, v victim) {
	prepare := func() (root, start, before string) {
		root = string(testtree.Tree{"work/": ""}.Make(t))
		f, closeSession := openSaved(t, root, "s")
		defer closeSession()
		startingFiles().Write(t, f.Workspace)
		start = f.dump()
		f.turn()
		f.write("earlier", "1\n")
		f.turn()
		v.prepare(f)
		return root, start, f.dump()
	}
	root, _, _ := prepare()
	runUntilWrite(t, name, root, -1)
	done := dump(t, filepath.Join(root, "work"))

	kills := 0
	for ; ; kills++ {
		root, start, before := prepare()
		if !runUntilWrite(t, name, root, kills) {
			break
		}
		if kills%2 == 0 { // any session puts things right
			_, closeOther := openSaved(t, root, "other")
			closeOther()
		}
		f, closeSession := openSaved(t, root, "s")
		if now := f.dump(); v.allOrNothing && now != before && now != done {
			t.Fatalf("killed at write %d, the workspace is left as\n%s", kills, now)
		}
		if err := f.force(1); err != nil || f.dump() != start {
			t.Fatalf("killed at write %d, a revert gives %v and\n%s", kills, err, f.dump())
		}
		closeSession()
		if exists(f.folder.journal.path) || exists(join(f.folder.dir, lockName)) {
			t.Fatalf("killed at write %d, the store keeps %v", kills, listNames(f.folder.dir))
		}
	}
	if t.Logf("killed at each of %d writes", kills); kills < 20 {
		t.Error("that is too few to be all")
	}
}

// stopAtWrites has each thread of this process stop for its tracer before it changes a file.
func stopAtWrites(t *testing.T) {
	calls := []uint32{
		unix.SYS_WRITE, unix.SYS_PWRITE64, unix.SYS_FSYNC, unix.SYS_FTRUNCATE, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2,
		unix.SYS_UNLINKAT, unix.SYS_MKDIRAT, unix.SYS_LINKAT, unix.SYS_SYMLINKAT, unix.SYS_FCHMODAT,
	}
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}} // the call's number
	for i, call := range calls {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: call, Jt: uint8(len(calls) - i)})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_TRACE})
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	testtree.Must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(program))); errno != 0 {
		t.Fatal(errno)
	}
}

// runUntilWrite runs a victim and kills it once it has made n writes. It returns
// false if the victim ended before that.
func runUntilWrite(t *testing.T, name, root string, n int) (killed bool) {
	runtime.LockOSThread() // a tracer is a thread
	defer runtime.UnlockOSThread()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAKillAtAnyWriteLosesNoByte$")
	cmd.Env = append(os.Environ(), victimVariable+"="+name, rootVariable+"="+root, "GORACE=atexit_sleep_ms=0")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	if err := cmd.Start(); errors.Is(err, syscall.EPERM) || errors.Is(err, syscall.ENOSYS) {
		testenv.Missing(t, "ptrace")
	} else {
		testtree.Must(t, err)
	}
	defer cmd.Wait() //nolint:errcheck // the loop below has reaped it
	victim := cmd.Process.Pid
	for started := false; ; started = true {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-victim, &status, unix.WALL, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		testtree.Must(t, err)
		signal := status.StopSignal()
		switch {
		case !status.Stopped() && thread != victim:
			continue
		case !status.Stopped():
			if !killed && status.ExitStatus() != 0 {
				t.Fatalf("the victim ended with %#x", status)
			}
			return killed
		case !started && thread == victim && signal == unix.SIGTRAP:
			testtree.Must(t, unix.PtraceSetOptions(victim, unix.PTRACE_O_TRACESECCOMP|unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_EXITKILL))
		case status.TrapCause() == unix.PTRACE_EVENT_SECCOMP:
			if n--; n == -1 {
				killed = true
				testtree.Must(t, unix.Kill(victim, unix.SIGKILL))
			}
		}
		if signal == unix.SIGTRAP || signal == unix.SIGSTOP {
			signal = 0
		}
		_ = unix.PtraceCont(thread, int(signal)) // it fails for a thread that has been killed
	}
}
