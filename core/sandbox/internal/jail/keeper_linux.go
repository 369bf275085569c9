package jail

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// keptCapabilities lets root go on working with other users' files and ids.
// None of them can change a mount or look into another process.
func keptCapabilities() []uintptr {
	if os.Geteuid() != 0 {
		return nil
	}
	return []uintptr{
		unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID,
		unix.CAP_KILL, unix.CAP_SETGID, unix.CAP_SETUID, unix.CAP_NET_BIND_SERVICE,
	}
}

func play(role string) error {
	if role != serverRole {
		return keep(role)
	}
	if err := refuseTracing(); err != nil {
		return err
	}
	return serve()
}

// refuseTracing puts this process's memory and descriptors out of reach of
// commands, although they run as the same user.
func refuseTracing() error {
	return os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

// keep confines a server by the given method and lives as long as it does. It
// adopts whatever commands leave running. In a pid namespace it is the first
// process, so its exit kills all the others.
func keep(method string) error {
	withstandSignals()
	plans := json.NewDecoder(os.Stdin)
	var plan Plan
	if err := plans.Decode(&plan); err != nil {
		return nil // whoever started us knows why
	}
	if err := errors.Join(refuseTracing(), unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)); err != nil {
		return err
	}
	var tree *tree
	if method == namespaces {
		var err error
		if tree, err = newTree(plan); err != nil {
			return err
		}
	}
	runtime.LockOSThread() // keeps the other goroutines off the main thread, which cannot end
	steps, server := make(chan error), 0
	go func() {
		defer crash.Recover(context.Background())
		runtime.LockOSThread() // for good, so that the rest of the keeper retains its powers
		err := confine(method, plan, tree)
		steps <- err
		if err == nil {
			server, err = startServer()
			steps <- err
		}
	}()
	if err := <-steps; err != nil {
		return err
	}
	go func() {
		defer crash.Recover(context.Background())
		defer os.Stdin.Close() // so that a plan that failed is not waited for
		for {
			var next Plan
			if plans.Decode(&next) != nil || tree.mount(next.Rules) != nil || sendFiles(os.Stdin) != nil {
				return
			}
		}
	}()
	if err := <-steps; err != nil || server == 0 {
		return err
	}
	return reap(server)
}

// startServer forks the server once there is a call for it, as many runs start no
// command. It returns 0 if vtcode ends first.
func startServer() (pid int, err error) {
	defer unix.Close(controlFD)
	waiting := 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		waiting, _, err = unix.Recvfrom(controlFD, make([]byte, 1), unix.MSG_PEEK)
	}
	if waiting <= 0 {
		return 0, err
	}
	const closed = ^uintptr(0)
	return syscall.ForkExec(self, []string{"sandbox", roleFlag, serverRole}, &syscall.ProcAttr{Files: []uintptr{closed, closed, 2, controlFD}})
}

// confine restricts the calling thread and whatever it starts. It then tells vtcode
// so, and sends along the listener for system calls if there is one.
func confine(method string, plan Plan, tree *tree) error {
	if tree != nil {
		if err := tree.enter(); err != nil {
			return fmt.Errorf("enter the sandbox's root: %w", err)
		}
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	if err := restrict(method, plan); err != nil {
		return fmt.Errorf("apply Landlock: %w", err)
	}
	listeners, err := filterCalls(method, plan)
	if err != nil {
		return fmt.Errorf("apply seccomp: %w", err)
	}
	defer closeAll(listeners...)
	// A server that could not be run must show now, while another method can be tried.
	program, err := os.Open(self)
	if err != nil {
		return err
	}
	program.Close()
	return sendFiles(os.Stdin, listeners...)
}

// dropCapabilities drops them for good: with no new privileges, not even an exec
// by root brings one back.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, kept [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return err
	}
	for _, capability := range keptCapabilities() {
		kept[0].Permitted |= held[0].Permitted & (1 << capability)
	}
	kept[0].Effective = kept[0].Permitted
	return errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), unix.Capset(&header, &kept[0]))
}

// reap collects orphans until the server ends, and revives it if it is stopped.
func reap(server int) error {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WUNTRACED, nil)
		switch {
		case err != nil && !errors.Is(err, unix.EINTR):
			return err
		case pid != server:
		case status.Stopped():
			_ = unix.Kill(server, unix.SIGCONT)
		default:
			return nil
		}
	}
}
