package proc

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// jobListAttribute is PROC_THREAD_ATTRIBUTE_JOB_LIST. With it a process is in its job
// from its first moment.
const jobListAttribute = 0x2000d

// start runs a program in a job object, and returns its process. [os.StartProcess]
// can name neither a job nor a pseudoconsole.
func start(spec Spec, job windows.Handle) (process windows.Handle, err error) {
	attributes, err := windows.NewProcThreadAttributeList(2)
	if err != nil {
		return 0, err
	}
	defer attributes.Delete()
	if err := attributes.Update(jobListAttribute, unsafe.Pointer(&job), unsafe.Sizeof(job)); err != nil {
		return 0, err
	}
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	startup.Cb = uint32(unsafe.Sizeof(startup))
	// Even on a pseudoconsole, a program would otherwise get vtcode's own streams.
	startup.Flags = windows.STARTF_USESTDHANDLES
	if spec.TTY {
		if err := attachConsole(attributes, windows.Handle(spec.console)); err != nil {
			return 0, err
		}
		return create(spec, &startup, 0)
	}

	streams, err := inheritableStreams(spec)
	defer closeHandles(streams)
	if err != nil {
		return 0, err
	}
	startup.StdInput, startup.StdOutput, startup.StdErr = streams[0], streams[1], streams[2]
	size := uintptr(len(streams)) * unsafe.Sizeof(streams[0])
	if err := attributes.Update(windows.PROC_THREAD_ATTRIBUTE_HANDLE_LIST, unsafe.Pointer(&streams[0]), size); err != nil {
		return 0, err
	}
	// A hidden console of its own keeps it from the user's screen and from their Ctrl+C.
	return create(spec, &startup, windows.CREATE_NO_WINDOW)
}

// attachConsole passes the handle itself where other attributes take an address, which
// the list's own method would show to the garbage collector as a pointer.
func attachConsole(attributes *windows.ProcThreadAttributeListContainer, console windows.Handle) error {
	update := windows.NewLazySystemDLL("kernel32.dll").NewProc("UpdateProcThreadAttribute")
	ok, _, err := update.Call(uintptr(unsafe.Pointer(attributes.List())), 0,
		windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, uintptr(console), unsafe.Sizeof(console), 0, 0)
	if ok == 0 {
		return err
	}
	return nil
}

// inheritableStreams returns new handles for stdin, stdout and stderr. The caller
// closes them, even after an error.
func inheritableStreams(spec Spec) (streams []windows.Handle, err error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	self := windows.CurrentProcess()
	for _, file := range []*os.File{spec.Stdin, spec.Output, cmp.Or(spec.Errors, spec.Output)} {
		var copied windows.Handle
		err := windows.DuplicateHandle(self, windows.Handle(cmp.Or(file, null).Fd()), self, &copied, 0, true, windows.DUPLICATE_SAME_ACCESS)
		if err != nil {
			return streams, err
		}
		streams = append(streams, copied)
	}
	return streams, nil
}

func closeHandles(handles []windows.Handle) {
	for _, handle := range handles {
		_ = windows.CloseHandle(handle)
	}
}

func create(spec Spec, startup *windows.StartupInfoEx, flags uint32) (process windows.Handle, err error) {
	call, err := newInvocation(spec)
	if err != nil {
		return 0, err
	}
	program, programErr := windows.UTF16PtrFromString(call.program)
	line, lineErr := windows.UTF16PtrFromString(call.commandLine)
	dir, dirErr := windows.UTF16PtrFromString(cmp.Or(spec.Dir, "."))
	if err := cmp.Or(programErr, lineErr, dirErr); err != nil {
		return 0, err
	}
	flags |= windows.CREATE_UNICODE_ENVIRONMENT | windows.EXTENDED_STARTUPINFO_PRESENT
	var created windows.ProcessInformation
	err = windows.CreateProcess(program, line, nil, nil, !spec.TTY, flags, &environmentBlock(call.env)[0], dir, &startup.StartupInfo, &created)
	if errors.Is(err, windows.ERROR_FILENAME_EXCED_RANGE) {
		return 0, syscall.E2BIG
	} else if err != nil {
		return 0, err
	}
	_ = windows.CloseHandle(created.Thread)
	return created.Process, nil
}

// environmentBlock encodes env as Windows wants it: sorted, with each name once.
func environmentBlock(env []string) []uint16 {
	// This also adds SystemRoot, without which few programs start.
	env = (&exec.Cmd{Env: append([]string{}, env...)}).Environ()
	nameOf := func(entry string) string {
		name, _, _ := strings.Cut(entry, "=")
		return strings.ToUpper(name)
	}
	slices.SortStableFunc(env, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
	return utf16.Encode([]rune(strings.Join(env, "\x00") + "\x00\x00"))
}
