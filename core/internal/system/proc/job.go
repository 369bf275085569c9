package proc

import (
	"context"
	"io"
	"syscall"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

const (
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
	link   link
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
	open := openPipe
	if spec.TTY {
		open = openTerminal
	}
	link, err := open(&spec)
	if err != nil {
		return nil, err
	}
	child, err := launcher.Launch(spec)
	if err != nil {
		link.output.Close()
		link.hangUp()
		return nil, err
	}
	j := &Job{child: child, link: link, exited: make(chan struct{}), done: make(chan struct{}), gone: make(chan struct{})}
	go j.collect(ctx, out)
	go j.wait(ctx)
	return j, nil
}

// wait holds the program's end of the link until it exits, or a terminal would
// hang up on one that has redirected all its streams.
func (j *Job) wait(ctx context.Context) {
	defer crash.Recover(ctx)
	j.exit, j.err = j.child.Wait()
	_ = j.link.output.SetReadDeadline(time.Now().Add(j.link.linger))
	close(j.exited)
	j.link.hangUp()
}

func (j *Job) collect(ctx context.Context, out io.Writer) {
	defer crash.Recover(ctx)
	defer close(j.gone)
	defer j.link.output.Close()
	buf := j.copyTo(out)
	<-j.exited
	// If we fell behind, the program's last words are still in the pipe.
	_ = j.link.output.SetReadDeadline(time.Time{})
	_, _ = io.CopyBuffer(out, io.LimitReader(waiting{j.link.output}, pipeSize), buf)
	close(j.done)
	// Closing the pipe would kill a background writer, and ignoring it would block one.
	_, _ = io.Copy(io.Discard, j.link.output)
}

// copyTo returns its buffer at the end of the output or at the link's deadline.
func (j *Job) copyTo(out io.Writer) []byte {
	buf := make([]byte, firstRead)
	for {
		n, err := j.link.output.Read(buf)
		if err != nil {
			return buf
		}
		_, _ = out.Write(buf[:n])
		if n == len(buf) && n < maxRead {
			buf = make([]byte, min(8*n, maxRead))
			widen(j.link.output, len(buf)*(pipeSize/maxRead))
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

// Interrupt does what Ctrl+C would. On Windows it kills the program.
func (j *Job) Interrupt() error { return j.child.Signal(syscall.SIGINT) }

// Kill ends the program and its descendants at once.
func (j *Job) Kill() error { return j.child.Signal(syscall.SIGKILL) }

// Alive reports whether the program, or anything that it started, is running.
func (j *Job) Alive() bool { return j.Running() || j.child.Signal(0) == nil }

// Type sends text to the job's terminal, and returns how much of it was taken
// before ctx ended. Calls must not overlap.
func (j *Job) Type(ctx context.Context, text string) (int, error) {
	_ = j.link.input.SetWriteDeadline(time.Time{})
	defer context.AfterFunc(ctx, func() { _ = j.link.input.SetWriteDeadline(time.Now()) })()
	return j.link.input.WriteString(keystrokes(text))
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
