package run

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
	"github.com/vtcode-go/vtcode/core/tool"
)

const maxDiagnosis = 300

// report returns the state of a command, with its output since the last report.
func (c *Commands) report(cmd *command, notes ...string) event.Result {
	running := cmd.job.Running()
	preview, printed := cmd.take(running)
	r := tool.Success(preview.Text)
	r.Process = &event.Process{Command: cmd.text, Session: c.file(cmd, running), SpoolPath: preview.Path}
	if running {
		addFact(&r, "session_id", r.Process.Session)
		addFact(&r, "status", "still running")
		if cmd.confined && c.config.News != nil {
			addSandboxNotes(&r, strings.Join(c.config.News(), "\n"))
		}
		if cmd.watcher != nil {
			cmd.watcher.Session(r.Process.Session)
		}
	} else {
		cmd.endWatch()
		c.conclude(&r, cmd, printed)
	}
	for _, note := range notes {
		addFact(&r, "note", note)
	}
	r.Header = strings.TrimSpace(r.Header + "\n" + preview.Header())
	return r
}

// conclude adds to r how the command ended.
func (c *Commands) conclude(r *event.Result, cmd *command, printed bool) {
	exit, err := cmd.job.Exit()
	if err != nil {
		// Only a running command has no exit code, and this one must not pass.
		exit.Code = -1
	}
	r.Process.ExitCode = &exit.Code
	addFact(r, "exit_code", strconv.Itoa(exit.Code))
	addSandboxNotes(r, exit.Note)
	switch {
	case cmd.stopped.Load():
		r.Status = event.StatusCancelled
		addFact(r, "note", "the user stopped it")
	case err != nil:
		fail(r, true, "The command was lost, so its outcome is unknown; check what it changed before running it again. Cause: "+err.Error())
	case exit.Code == 0 && exit.Note == "" && cmd.confined && c.config.Denied != nil && gitCarriedOn(r.Output):
		addSandboxNotes(r, c.config.Denied(r.Output))
	case exit.Code == 0:
	case exit.Code == 1 && cmd.search && !printed:
		r.Process.NoMatch = true
		addFact(r, "note", "the search found no match")
		fail(r, false, "The search completed and found no match. Try a broader pattern or another path.")
	default:
		diagnosis, advise := diagnose(exit, r.Output)
		if cmd.confined && c.config.Denied != nil {
			if denial := c.config.Denied(r.Output); denial != "" {
				diagnosis, advise = denial, true
			}
		}
		fail(r, advise, diagnosis)
	}
}

// gitCarriedOn reports whether output has one of the errors after which Git exits 0.
func gitCarriedOn(output string) bool {
	return strings.Contains(output, "error: unable to unlink") || strings.Contains(output, "error: could not write config file")
}

// diagnose explains a non-zero exit, and says whether that tells the model
// anything that the exit code and output do not.
func diagnose(exit proc.Exit, output string) (diagnosis string, advise bool) {
	const timedOut, notExecutable, notFound, sigkill = 124, 126, 127, 128 + 9
	switch {
	case exit.Code == notFound:
		return "Exit code 127: a command was not found. It is misspelt, not installed or not on PATH; check with `command -v NAME`, or use one that the project provides.", true
	case exit.Code == timedOut:
		return "Exit code 124: the command timed out, so it is slow or it hangs. Narrow it, or run it without a timeout and wait for its session.", true
	case exit.Code == sigkill:
		return "The command was killed (SIGKILL), most likely for using too much memory. Try a smaller job or less parallelism.", true
	case exit.Signal != 0:
		return fmt.Sprintf("The command was ended by signal %d (%s): it crashed or was stopped before it finished. Find the cause before running it again.", exit.Signal, exit.Signal), true
	case exit.Code == notExecutable:
		return "Exit code 126: a file could not be executed. It may be a folder or lack execute permission; check it with `ls -l`.", false
	case strings.TrimSpace(output) == "":
		return fmt.Sprintf("Exit code %d with no output: the command reported failure without saying why. Check its arguments, or run it verbosely.", exit.Code), false
	}
	return fmt.Sprintf("Exit code %d: the command reported a failure. Fix the first error in its output, then run it again.", exit.Code), false
}

// refusal is the result of a command that did not start.
func refusal(err error) event.Result {
	r := tool.Failure(err)
	fail(&r, false, "Nothing ran, as "+err.Error()+".")
	return r
}

func sessionNotFound(id string) event.Result {
	r := tool.Failure(fmt.Errorf("there is no session %.40q", id))
	r.Code = event.CodeSessionNotFound
	addFact(&r, "code", r.Code)
	fail(&r, true, "No command has that session_id: its end was already reported, or it ended when vtcode last quit. Do not poll it again; use its last result, or start it anew with exec_command.")
	return r
}

// cancelled marks the report of a call that the user cut short.
func cancelled(r event.Result) event.Result {
	r.Status, r.Diagnosis, r.Advise = event.StatusCancelled, "", false
	addFact(&r, "note", "cancelled before the command finished")
	return r
}

// killed marks the report of a command that was stopped on request, which makes
// its end no failure of the call.
func killed(r event.Result) event.Result {
	if r.Process.ExitCode == nil {
		fail(&r, true, "The command survived SIGKILL: it is stuck in the kernel or belongs to another user. Tell the user.")
		return r
	}
	r.Status, r.Diagnosis, r.Advise, r.Process.NoMatch = event.StatusSuccess, "", false, false
	addFact(&r, "note", "stopped as asked")
	return r
}

// untyped marks the report of a call whose text did not all reach the command.
func untyped(ctx context.Context, r event.Result, err error) event.Result {
	addFact(&r, "error", err.Error())
	if ctx.Err() != nil {
		return cancelled(r)
	}
	fail(&r, false, "Typing failed: "+err.Error()+".")
	return r
}

func fail(r *event.Result, advise bool, diagnosis string) {
	r.Status, r.Diagnosis, r.Advise = event.StatusError, oneLine(diagnosis, maxDiagnosis), advise
}

// addFact adds a line to the header, unless value is empty.
func addFact(r *event.Result, name, value string) {
	if value != "" {
		r.Header = strings.TrimSpace(r.Header + "\n" + name + ": " + plain.Line(value))
	}
}

// addSandboxNotes tells the model and the user some notes, each of which is one line.
func addSandboxNotes(r *event.Result, notes string) {
	for note := range strings.SplitSeq(notes, "\n") {
		if note != "" {
			addFact(r, "note", note)
			r.Process.Notes = append(r.Process.Notes, note)
		}
	}
}
