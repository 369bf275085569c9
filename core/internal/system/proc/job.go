package proc

import (
	"context"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

const (
	// linger is how long a program's output stays open after it exits, for
	// what is still on its way through something like `exec > >(tee log)`.
	linger = 100 * time.Millisecond
	// grace is how long a signal is given to work.
	grace = time.Second

	// Reading starts small, and grows along with the pipe when output pours in.
	firstRead = 4 << 10
	maxRead   = 128 << 10
	pipeSize  = 1 << 20
)

// A Job is a running program whose output is being collected.
//
// Output comes through a pipe or a terminal, never straight into a file, which
// a program would truncate by opening /dev/stdout or /dev/stderr.
type Job struct {
	child  Child
	link   *os.File // our end of the pipe or terminal
	exit   Exit
	err    error
	exited chan struct{} // closed when exit and err are set
	done   chan struct{} // closed when the output is written too
	gone   chan struct{} // closed when nothing holds the other end of link
}

// Start launches spec on a new pipe, or on a new terminal if spec.TTY is set,
// and copies what it prints to out, whose errors it ignores. What the program
// leaves in the background runs on, and its later output is discarded.
//
// The job outlives ctx, which only supplies the handler for panics.
func Start(ctx context.Context, launcher Launcher, spec Spec, out io.Writer) (*Job, error) {
	open := os.Pipe
	if spec.TTY {
		open = openTerminal
	}
	ours, theirs, err := open()
	if err != nil {
		return nil, err
	}
	theirs.Fd() // makes it blocking, as programs expect
	spec.Output = theirs
	if spec.TTY {
		spec.Stdin = theirs
	}
	child, err := launcher.Launch(spec)
	if err != nil {
		ours.Close()
		theirs.Close()
		return nil, err
	}
	j := &Job{child: child, link: ours, exited: make(chan struct{}), done: make(chan struct{}), gone: make(chan struct{})}
	go j.collect(ctx, out)
	go j.wait(ctx, theirs)
	return j, nil
}

// wait holds the program's end of the link until it exits, or a terminal would
// hang up on one that has redirected all its streams.
func (j *Job) wait(ctx context.Context, theirs *os.File) {
	defer crash.Recover(ctx)
	j.exit, j.err = j.child.Wait()
	_ = j.link.SetReadDeadline(time.Now().Add(linger))
	close(j.exited)
	theirs.Close()
}

func (j *Job) collect(ctx context.Context, out io.Writer) {
	defer crash.Recover(ctx)
	defer close(j.gone)
	defer j.link.Close()
	buf := j.copyTo(out)
	<-j.exited
	// If we fell behind, the program's last words are still in the pipe.
	_ = j.link.SetReadDeadline(time.Time{})
	_, _ = io.CopyBuffer(out, io.LimitReader(waiting{j.link}, pipeSize), buf)
	close(j.done)
	// Closing the pipe would kill a background writer, and ignoring it would block one.
	_, _ = io.Copy(io.Discard, j.link)
}

// copyTo returns its buffer at the end of the output or at the link's deadline.
func (j *Job) copyTo(out io.Writer) []byte {
	buf := make([]byte, firstRead)
	for {
		n, err := j.link.Read(buf)
		if err != nil {
			return buf
		}
		_, _ = out.Write(buf[:n])
		if n == len(buf) && n < maxRead {
			buf = make([]byte, min(8*n, maxRead))
			widen(j.link, len(buf)*(pipeSize/maxRead))
		}
	}
}

// Done is closed once the program has exited and all its output is written.
func (j *Job) Done() <-chan struct{} { return j.done }

// Running reports whether [Job.Done] is still open.
func (j *Job) Running() bool {
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

// Exit waits for [Job.Done] and returns how the program ended.
func (j *Job) Exit() (Exit, error) {
	<-j.done
	return j.exit, j.err
}

// Interrupt does what Ctrl+C would.
func (j *Job) Interrupt() error { return j.child.Signal(syscall.SIGINT) }

// Kill ends the program and its descendants at once.
func (j *Job) Kill() error { return j.child.Signal(syscall.SIGKILL) }

// Alive reports whether the program, or anything that it started, is running.
func (j *Job) Alive() bool { return j.Running() || j.child.Signal(0) == nil }

// Type sends text to the job's terminal, and returns how much of it was taken
// before ctx ended. Calls must not overlap.
func (j *Job) Type(ctx context.Context, text string) (int, error) {
	_ = j.link.SetWriteDeadline(time.Time{})
	defer context.AfterFunc(ctx, func() { _ = j.link.SetWriteDeadline(time.Now()) })()
	return j.link.WriteString(text)
}

// Stop asks the program and its descendants to end, and then kills them. It
// gives up after two seconds on one that cannot be killed.
func (j *Job) Stop() {
	deadline := time.Now().Add(grace)
	_ = j.child.Signal(syscall.SIGTERM)
	await(j.done, deadline)
	await(j.gone, deadline)
	_ = j.Kill()
	await(j.done, time.Now().Add(grace))
}

func await(event <-chan struct{}, deadline time.Time) {
	select {
	case <-event:
	case <-time.After(time.Until(deadline)):
	}
}
