package app

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
)

func server() event.Job {
	return event.Job{ID: "1", Title: "npm run dev", Status: event.JobRunning, Output: "listening\n"}
}

func explorer() event.Job {
	return event.Job{ID: "agent_1", Title: "Find the cart", Status: event.JobRunning, Subagent: event.Subagent{Type: "explorer"}}
}

// has starts or ends jobs, as their status says.
func (u *user) has(jobs ...event.Job) {
	for _, job := range jobs {
		u.session.locked(func() {
			if i := slices.IndexFunc(u.session.jobs, func(j event.Job) bool { return j.ID == job.ID }); i >= 0 {
				u.session.jobs[i] = job
			} else {
				u.session.jobs = append(u.session.jobs, job)
			}
		})
		if job.Status == event.JobRunning {
			u.emit(event.JobStarted{Job: job})
		} else {
			u.emit(event.JobEnded{Job: job})
		}
	}
}

func (u *user) sleeps() {
	u.Helper()
	pause(time.Minute)
	frames := u.screen.frames
	if pause(time.Hour); u.screen.frames != frames {
		u.Errorf("drew %d frames while idle", u.screen.frames-frames)
	}
}

func TestCtrlBMovesTheCommandOrSaysWhyNot(t *testing.T) {
	session(t, func(u *user) {
		u.emit(event.TurnStarted{}, event.CallAdmitted{CallID: "c", Effect: event.Effect{Command: "make"}})
		u.sees("Ctrl+B backgrounds")
		u.press(tcell.KeyCtrlB)
		u.submitted(core.Background{})
		u.session.locked(func() { u.session.refusal = errors.New("3 commands are already in the background") })
		u.press(tcell.KeyCtrlB)
		u.sees("3 commands are already")
	})
}

func TestJobKeysActOnTheSelectedJob(t *testing.T) {
	session(t, func(u *user) {
		u.alt('s')
		u.sees("There are no subagents")
		u.has(server())
		u.write("/jobs\r")
		u.has(explorer())
		u.sees("Background jobs", "running · npm run dev", "running · Find the cart")
		u.press(tcell.KeyCtrlK, tcell.KeyDown, tcell.KeyEnter, tcell.KeyCtrlX, tcell.KeyEsc, tcell.KeyCtrlK, tcell.KeyEsc)
		u.write("/jobs stop 1\r")
		u.submitted(core.StopJob{ID: "1"}, core.StopJob{ID: "agent_1", Kill: true}, core.StopJob{ID: "agent_1"}, typed("/jobs stop 1"))
	})
}

func TestJobIsWatchedToItsEnd(t *testing.T) {
	session(t, func(u *user) {
		job := server()
		u.has(job)
		u.sees("Running npm run dev", "Alt+S shows 1 job")
		u.sleeps()

		u.alt('s')
		u.press(tcell.KeyEnter)
		u.session.locked(func() { u.session.jobs[0].Output += "GET /\n" })
		pause(spinnerStep)
		u.sees("running · npm run dev", "│ GET /")

		job.Status, job.ExitCode, job.Output = event.JobFailed, new(3), "port in use\n"
		u.has(job)
		u.sees("─ exit 3 · npm run dev", "│ port in use")
		u.sleeps()
		u.press(tcell.KeyCtrlK)
		u.sees("That job has ended")
		u.alt('s')
		u.sees("• Background npm run dev · exit 3", "│ port in use")
		u.misses("Alt+S")
		u.submitted()
	})
}

func TestEndOfTheSessionEndsEveryJob(t *testing.T) {
	session(t, func(u *user) {
		u.has(server(), explorer())
		u.sees("2 jobs")
		u.emit(event.SessionEnded{})
		u.misses("Alt+S")
	})
}

func TestSubagentsApprovalOutlastsTheTurn(t *testing.T) {
	session(t, func(u *user) {
		request := asking("make")
		request.CallID = "agent_1/c1"
		u.emit(event.TurnStarted{}, request, event.TurnEnded{Outcome: event.Completed})
		pause(noticed)
		u.sees("Subagent: Run this command?")
		u.write("1\r")
		u.submitted(core.Answer{CallID: "agent_1/c1", Decision: event.AllowOnce})
	})
}

func TestViewerShowsAJobsWholeOutputOnce(t *testing.T) {
	session(t, func(u *user) {
		job, call := server(), spooled(t, "compiling\nlistening\n")
		job.Status, call.Result.Process.Session = event.JobCompleted, job.ID
		u.emit(call, event.JobEnded{Job: job})
		u.press(tcell.KeyCtrlT)
		u.sees("• Ran make\n\n• Background npm run dev · completed\n  │ compiling\n  │ listening\n")
	})
}
