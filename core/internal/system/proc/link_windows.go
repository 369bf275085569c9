package proc

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// OutputPipe returns a pipe for a program to write to. Our end takes deadlines.
func OutputPipe() (ours, theirs *os.File, err error) {
	return namedPipe(windows.PIPE_ACCESS_INBOUND, windows.GENERIC_WRITE|windows.FILE_READ_ATTRIBUTES)
}

// InputPipe returns a pipe for a program to read from. Our end takes deadlines.
func InputPipe() (ours, theirs *os.File, err error) {
	return namedPipe(windows.PIPE_ACCESS_OUTBOUND, windows.GENERIC_READ|windows.FILE_WRITE_ATTRIBUTES)
}

// namedPipe makes a pipe with one overlapped end, which [os.Pipe] cannot. It has room
// for one client, so if another process came first, opening their end fails.
func namedPipe(ourAccess, theirAccess uint32) (ours, theirs *os.File, err error) {
	const bufferSize = 64 << 10
	name := `\\.\pipe\vtcode-` + rand.Text()
	wideName := windows.StringToUTF16Ptr(name)
	server, err := windows.CreateNamedPipe(wideName, ourAccess|windows.FILE_FLAG_OVERLAPPED|windows.FILE_FLAG_FIRST_PIPE_INSTANCE,
		windows.PIPE_REJECT_REMOTE_CLIENTS, 1, bufferSize, bufferSize, 0, nil)
	if err != nil {
		return nil, nil, fmt.Errorf("make a pipe: %w", err)
	}
	client, err := windows.CreateFile(wideName, theirAccess, 0, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		_ = windows.CloseHandle(server)
		return nil, nil, fmt.Errorf("make a pipe: %w", err)
	}
	return os.NewFile(uintptr(server), name), os.NewFile(uintptr(client), name), nil
}

// openTerminal gives spec a new pseudoconsole.
func openTerminal(spec *Spec) (link, error) {
	output, consoleOutput, err := OutputPipe()
	if err != nil {
		return link{}, err
	}
	defer consoleOutput.Close()
	input, consoleInput, err := InputPipe()
	if err != nil {
		output.Close()
		return link{}, err
	}
	defer consoleInput.Close()
	var console windows.Handle
	size := windows.Coord{X: terminalColumns, Y: terminalRows}
	err = windows.CreatePseudoConsole(size, windows.Handle(consoleInput.Fd()), windows.Handle(consoleOutput.Fd()), 0, &console)
	if err != nil {
		output.Close()
		input.Close()
		return link{}, fmt.Errorf("open a terminal: %w", err)
	}
	spec.console = uintptr(console)
	hangUp := func() {
		windows.ClosePseudoConsole(console)
		input.Close()
	}
	// A pseudoconsole draws in frames. It sends the last as it closes, and then ends its output.
	return link{output: output, input: input, hangUp: hangUp, linger: 2 * grace}, nil
}

// keystrokes returns what types text. To a console, Enter is a carriage return.
func keystrokes(text string) string {
	return strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(text)
}

// waiting reads what a pipe holds now, and ends where the pipe would block.
type waiting struct{ file *os.File }

func (w waiting) Read(p []byte) (int, error) {
	peek := windows.NewLazySystemDLL("kernel32.dll").NewProc("PeekNamedPipe")
	var available uint32
	withDescriptor(w.file, func(pipe uintptr) {
		_, _, _ = peek.Call(pipe, 0, 0, 0, uintptr(unsafe.Pointer(&available)), 0) // a broken pipe holds nothing
	})
	if available == 0 {
		return 0, io.EOF
	}
	return w.file.Read(p)
}
