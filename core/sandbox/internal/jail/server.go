//go:build linux || darwin

package jail

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
)

// server starts commands. It is confined as a whole before it begins, so that
// they inherit the limits whichever thread forks them.
type server struct {
	host proc.Launcher

	mu sync.Mutex
	// ended has the commands that have exited and may have left something running.
	running, ended map[int]proc.Child
}

// serve answers calls until the control socket closes, as it does however
// vtcode ends, and then kills the commands.
func serve() error {
	if err := sealDescriptors(); err != nil {
		return err
	}
	withstandSignals()
	s := server{host: proc.NewHost(), running: map[int]proc.Child{}, ended: map[int]proc.Child{}}
	defer s.host.Close()
	if _, err := unix.Write(controlFD, []byte{0}); err != nil {
		return err
	}
	for {
		files, err := receiveFiles(controlFD)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil || len(files) < 2:
			return err
		default:
			s.handle(files[0], files[1], files[2:])
		}
	}
}

// sealDescriptors keeps the control socket from commands, and whatever vtcode
// itself was left by its parent, which could lead out of the sandbox.
func sealDescriptors() error {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		if fd, err := strconv.Atoi(name); err == nil {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// withstandSignals keeps a careless pkill from ending a helper process. The
// signals are caught and not ignored, which commands would inherit.
func withstandSignals() {
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM)
}

func (s *server) handle(requests, replies *os.File, files []*os.File) {
	var req request
	var child proc.Child
	var r reply
	err := json.NewDecoder(requests).Decode(&req)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err != nil:
	case req.Open || req.Socket != 0:
		err = sendOpened(files[0], req)
	case req.ID == 0:
		r.Lingers = s.lingers()
	case req.Signal != nil:
		err = s.signal(req)
	default:
		spec := proc.Spec{Argv: convert[string](req.Argv), Env: convert[string](req.Env), Dir: string(req.Dir), TTY: req.TTY}
		for i, file := range []**os.File{&spec.Output, &spec.Stdin}[:len(files)] {
			*file = files[i]
		}
		child, err = s.host.Launch(spec)
	}
	closeAll(append(files, requests)...)
	answer(replies, r, err)
	if child == nil {
		replies.Close()
		return
	}
	s.running[req.ID] = child
	go s.await(req.ID, child, replies)
}

func sendOpened(to *os.File, req request) (err error) {
	var file *os.File
	if req.Open {
		file, err = os.Open(string(req.Dir))
	} else {
		var socket int
		socket, err = unix.Socket(req.Socket, unix.SOCK_STREAM, 0)
		file = os.NewFile(uintptr(socket), "socket")
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return sendFiles(to, file)
}

func (s *server) signal(req request) error {
	if child := cmp.Or(s.running[req.ID], s.ended[req.ID]); child != nil {
		return child.Signal(*req.Signal)
	}
	return signalEnded(*req.Signal)
}

func (s *server) await(id int, child proc.Child, replies *os.File) {
	defer crash.Recover(context.Background())
	defer replies.Close()
	exit, err := child.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, id)
	s.ended[id] = child
	answer(replies, reply{Exit: exit, Lingers: s.lingers()}, err)
}

// lingers reports whether anything that an ended command started may be running,
// and forgets the commands that have left nothing. Where the system lists the
// keeper's children, no process can hide by leaving its group and environment.
func (s *server) lingers() bool {
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", os.Getppid()))
	adopted := slices.ContainsFunc(strings.Fields(string(children)), func(pid string) bool { return pid != strconv.Itoa(os.Getpid()) })
	maps.DeleteFunc(s.ended, func(_ int, child proc.Child) bool { return err == nil && !adopted || child.Signal(0) != nil })
	return adopted || len(s.ended) > 0
}
