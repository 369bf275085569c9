//go:build linux || darwin

package jail

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/proc"
)

// A call to the server is one byte on the control socket, which carries
// descriptors: a pipe with the request, a pipe for the replies, and for a launch
// the command's output and perhaps its input. Commands hold none of the sockets
// or pipes, and these have no names, so nothing else can call or answer.
const (
	controlFD = 3
	maxFiles  = 4
)

// request asks to launch the command called ID or, if Signal is set, to signal
// it. With no ID it asks only for [reply.Lingers]. It holds bytes since JSON would
// damage strings that are not UTF-8.
type request struct {
	ID        int
	Signal    *syscall.Signal
	Argv, Env [][]byte
	Dir       []byte
	TTY       bool
	// Open asks instead for the file Dir, and Socket for a new TCP socket of that
	// family. Either is sent on a socket that comes with the call.
	Open   bool
	Socket int
}

// reply answers a request. A launch has a second one when the command exits.
type reply struct {
	Exit proc.Exit
	// Lingers says that some command has ended and left a process running.
	Lingers bool
	Err     string
}

// signalEnded is the outcome of signalling a command of which nothing is left.
func signalEnded(sig syscall.Signal) error {
	if sig == 0 {
		return os.ErrProcessDone
	}
	return nil
}

func answer(w io.Writer, r reply, err error) {
	if err != nil {
		r.Err = err.Error()
	}
	_ = json.NewEncoder(w).Encode(r) // nobody is left to tell if the caller has gone
}

func convert[To, From string | []byte](list []From) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = To(item)
	}
	return converted
}

// socketPair returns our end, which honours deadlines, and the helper's.
func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	_ = unix.SetNonblock(fds[0], true) // cannot fail on a new socket
	return os.NewFile(uintptr(fds[0]), "helper"), os.NewFile(uintptr(fds[1]), "helper"), nil
}

func sendFiles(socket *os.File, files ...*os.File) error {
	fds := make([]int, len(files))
	for i, file := range files {
		fds[i] = int(file.Fd())
	}
	var rights []byte
	if len(fds) > 0 {
		rights = unix.UnixRights(fds...)
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	if err := raw.Write(func(fd uintptr) bool {
		sendErr = unix.Sendmsg(int(fd), []byte{0}, rights, nil, 0)
		return !errors.Is(sendErr, unix.EAGAIN)
	}); err != nil {
		return err
	}
	return sendErr
}

// receiveFiles waits for the next byte on a socket, and returns its files. They are marked close-on-exec
// only after they arrive, so no command may be started meanwhile.
func receiveFiles(socket int) ([]*os.File, error) {
	control := make([]byte, unix.CmsgSpace(4*maxFiles))
	n, size, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, 0)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if n == 0 || err != nil {
		return nil, io.EOF
	} else if len(messages) == 0 {
		return nil, nil
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	files := make([]*os.File, len(fds))
	for i, fd := range fds {
		unix.CloseOnExec(fd)
		files[i] = os.NewFile(uintptr(fd), "call")
	}
	return files, err
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}
