//go:build linux || darwin

package jail

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/proc"
)

// helperTimeout is how long a helper may take over anything but a command.
const helperTimeout = 20 * time.Second

var (
	// errUnreached says that a call never arrived, so it is safe to repeat.
	errUnreached = errors.New("the sandbox's helper has died")
	errLost      = errors.New("the sandbox's helper ended under the command: run it again")
)

// helper is vtcode's end of a helper.
type helper struct {
	cmd     *exec.Cmd
	stderr  bytes.Buffer
	control *os.File // to the server
	plans   *os.File // to the keeper, whose standard input it is
	// syscalls is the seccomp filter's listener, until a supervisor takes it.
	syscalls *os.File
	// detach, if set, ends the supervisor's work for this helper.
	detach   func()
	launched int
	running  atomic.Int32
	// lost is set as soon as a command sees the server die, when the control
	// socket may take calls for a moment longer.
	lost atomic.Bool
	// lingers is set when a command ends while something is left running.
	lingers atomic.Bool
}

// spawn starts cmd as a helper and waits until it is confined: until prepare has
// heard so from its keeper, whose server starts at the first call, or with no
// keeper until the server speaks. Its environment is empty, so it holds no secret.
func spawn(cmd *exec.Cmd, prepare func(*helper) error) (*helper, error) {
	h := &helper{cmd: cmd}
	err := h.start()
	if err != nil {
		closeAll(h.control, h.plans)
		return nil, err
	}
	if prepare != nil {
		err = prepare(h)
	} else {
		_, err = awaitByte(h.control)
	}
	if err == nil {
		return h, nil
	}
	h.close()
	if reason, _, _ := strings.Cut(h.stderr.String(), "\n"); reason != "" {
		err = errors.New(reason)
	}
	return nil, err
}

func (h *helper) start() (err error) {
	var control, plans *os.File
	defer func() { closeAll(control, plans) }()
	if h.control, control, err = socketPair(); err != nil {
		return err
	}
	if h.plans, plans, err = socketPair(); err != nil {
		return err
	}
	cmd := h.cmd
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = "/", []string{}, plans, &h.stderr
	cmd.ExtraFiles = append([]*os.File{control}, cmd.ExtraFiles...)
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Setsid = true
	cmd.WaitDelay = helperTimeout
	return cmd.Start()
}

// awaitByte waits for the helper to say that it has finished a step, and returns
// the files that it sent along.
func awaitByte(socket *os.File) (files []*os.File, err error) {
	_ = socket.SetReadDeadline(time.Now().Add(helperTimeout))
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	waitErr := raw.Read(func(fd uintptr) bool {
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
		files, err = receiveFiles(int(fd))
		return !errors.Is(err, syscall.EAGAIN)
	})
	return files, cmp.Or(waitErr, err)
}

// update hands the keeper a plan and waits until it is in force.
func (h *helper) update(plan Plan) error {
	if err := json.NewEncoder(h.plans).Encode(plan); err != nil {
		return err
	}
	files, err := awaitByte(h.plans)
	if len(files) > 0 {
		h.syscalls = files[0]
	}
	return err
}

func (h *helper) close() {
	closeAll(h.control, h.plans)
	defer time.AfterFunc(helperTimeout, func() { _ = syscall.Kill(-h.cmd.Process.Pid, syscall.SIGKILL) }).Stop()
	_ = h.cmd.Wait() // how it ends changes nothing
	closeAll(h.syscalls)
	if h.detach != nil {
		h.detach()
	}
}

func (h *helper) launch(spec proc.Spec) (proc.Child, error) {
	if spec.Output == nil {
		null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		defer null.Close()
		spec.Output = null
	}
	files := []*os.File{spec.Output}
	if spec.Stdin != nil {
		files = append(files, spec.Stdin)
	}
	h.launched++
	req := request{ID: h.launched, Argv: convert[[]byte](spec.Argv), Env: convert[[]byte](spec.Env), Dir: []byte(spec.Dir), TTY: spec.TTY}
	// A command can end the helper before that has answered. It has run all the
	// same, so it gets a child whose Wait says so and leads to the undoing.
	c, err := h.call(req, files...)
	if err != nil && !errors.Is(err, errLost) {
		return nil, err
	}
	h.running.Add(1)
	return &child{helper: h, id: req.ID, launch: c}, nil
}

// openFolder opens a folder as commands see it.
func (h *helper) openFolder(path string) (*os.Root, error) {
	folder, err := h.fetch(request{Open: true, Dir: []byte(path)})
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return os.OpenRoot(fmt.Sprint("/dev/fd/", folder.Fd()))
}

// fetch has the server open a file or a socket and send it back.
func (h *helper) fetch(req request) (*os.File, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer closeAll(ours, theirs)
	c, err := h.call(req, theirs)
	if errors.Is(err, errLost) {
		return nil, errUnreached // as nothing has run
	} else if err != nil {
		return nil, err
	}
	defer c.replies.Close()
	files, err := awaitByte(ours)
	if len(files) == 0 {
		return nil, cmp.Or(err, errUnreached)
	}
	return files[0], nil
}

// stillLingers asks the server about leftover processes.
func (h *helper) stillLingers() bool {
	c, err := h.call(request{})
	if err != nil {
		return false // they went with it
	}
	defer c.replies.Close()
	h.lingers.CompareAndSwap(false, c.Lingers)
	return c.Lingers
}

// call makes a request and reads its first reply.
func (h *helper) call(req request, files ...*os.File) (*call, error) {
	if h.lost.Load() {
		return nil, errUnreached
	}
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer requests.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		theirRequests.Close()
		return nil, err
	}
	deadline := time.Now().Add(helperTimeout)
	_, _ = requests.SetDeadline(deadline), replies.SetDeadline(deadline)
	err = sendFiles(h.control, append([]*os.File{theirRequests, theirReplies}, files...)...)
	closeAll(theirRequests, theirReplies)
	if err != nil || json.NewEncoder(requests).Encode(req) != nil {
		replies.Close()
		return nil, errUnreached
	}
	c := &call{replies: replies, decoder: json.NewDecoder(replies)}
	if err := c.next(); err != nil {
		replies.Close()
		return c, err
	}
	return c, replies.SetDeadline(time.Time{})
}

type call struct {
	reply   // the last one read
	replies *os.File
	decoder *json.Decoder
}

func (c *call) next() error {
	if c.decoder.Decode(&c.reply) != nil {
		return errLost
	}
	if c.Err != "" {
		return errors.New(c.Err)
	}
	return nil
}

type child struct {
	helper *helper
	id     int
	launch *call
	gone   atomic.Bool // it has ended, and left nothing
}

func (c *child) Signal(sig syscall.Signal) error {
	if c.gone.Load() {
		return signalEnded(sig)
	}
	answered, err := c.helper.call(request{ID: c.id, Signal: &sig})
	if errors.Is(err, errUnreached) || errors.Is(err, errLost) {
		return signalEnded(sig) // the command went with its helper
	}
	if err != nil {
		return fmt.Errorf("signal a sandboxed command: %w", err)
	}
	return answered.replies.Close()
}

func (c *child) Wait() (proc.Exit, error) {
	defer c.helper.running.Add(-1)
	defer c.launch.replies.Close()
	err := c.launch.next()
	if errors.Is(err, errLost) {
		c.helper.lost.Store(true)
		return proc.Exit{Code: 128 + int(syscall.SIGKILL), Signal: syscall.SIGKILL, Note: err.Error()}, nil
	}
	c.gone.Store(!c.launch.Lingers)
	c.helper.lingers.CompareAndSwap(false, c.launch.Lingers)
	return c.launch.Exit, err
}
