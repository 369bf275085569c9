// Package jobs folds a log into the state of its background work: which jobs
// there are, and which ends the model is yet to hear of.
package jobs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const (
	// maxMoved is how many running commands keep the user from moving another.
	maxMoved   = 3
	maxNotices = 16
	maxNotice  = 4 << 10
	// maxNoticeTurns is how many turns notices may start before the user is heard
	// from again. A model that starts a job in each would otherwise never stop.
	maxNoticeTurns = 20
	// noticeRule is followed by the job's ID.
	noticeRule = "job_ended:"
)

// A Board has the jobs of the process that wrote the end of a log. The zero
// Board is empty.
type Board struct {
	// Jobs are in order of their latest start.
	Jobs []event.Job
	// untold are the ends that call for a notice, oldest first.
	untold []event.Job
	// seen has the jobs whose end the model knows of, which a command's own call
	// can tell it before the end is recorded.
	seen map[string]bool
	// waiting has each call that waits for a command, with its session if it has one.
	waiting map[string]string
	// noticeTurns counts the turns that notices have started since the user's last
	// one, and counted says that the present turn is among them.
	noticeTurns int
	counted     bool
}

// Clone returns a board that later records leave as it is.
func (b *Board) Clone() Board {
	clone := *b
	clone.Jobs, clone.untold = slices.Clone(b.Jobs), slices.Clone(b.untold)
	clone.seen, clone.waiting = maps.Clone(b.seen), maps.Clone(b.waiting)
	return clone
}

// Observe implements [event.Observer].
func (b *Board) Observe(r event.Record) {
	if b.seen == nil {
		b.seen, b.waiting = map[string]bool{}, map[string]string{}
	}
	switch r := r.(type) {
	case event.SessionEnded:
		*b = Board{}
	case event.JobStarted:
		b.Jobs, b.untold = append(without(b.Jobs, r.ID), r.Job), without(b.untold, r.ID)
		delete(b.seen, r.ID)
	case event.JobEnded:
		b.end(r.Job)
	case event.JobSeen:
		b.see(r.ID)
	case event.TurnStarted:
		b.counted = false
		if !r.Auto {
			b.noticeTurns = 0
		}
	case event.Notice:
		if id, ok := strings.CutPrefix(r.Rule, noticeRule); ok {
			b.see(id)
			b.countTurn()
		}
	case event.CallAdmitted:
		if r.Effect.Command != "" || r.Effect.Session != "" {
			b.waiting[r.CallID] = r.Effect.Session
		}
	case event.CallFinished:
		delete(b.waiting, r.CallID)
		if p := r.Result.Process; p != nil && p.ExitCode != nil {
			b.see(p.Session)
		}
	}
}

func (b *Board) end(job event.Job) {
	if i := slices.IndexFunc(b.Jobs, func(j event.Job) bool { return j.ID == job.ID }); i >= 0 {
		b.Jobs[i] = job
	}
	// Whoever stopped a job knows of it, and wants no turn spent on that.
	if !b.seen[job.ID] && !job.Direct && !job.Foreground && job.Status != event.JobStopped {
		b.untold = append(b.untold, job)
		b.untold = b.untold[max(len(b.untold)-maxNotices, 0):]
	}
}

func (b *Board) countTurn() {
	if !b.counted {
		b.counted = true
		b.noticeTurns++
	}
}

func (b *Board) see(id string) { b.seen[id], b.untold = true, without(b.untold, id) }

func without(jobs []event.Job, id string) []event.Job {
	return slices.DeleteFunc(jobs, func(j event.Job) bool { return j.ID == id })
}

// Due returns the opening of the turn that tells the model what has ended, or nil.
func (b *Board) Due() []event.Record {
	if len(b.untold) == 0 || b.noticeTurns >= maxNoticeTurns {
		return nil
	}
	opening := []event.Record{event.TurnStarted{Auto: true}}
	for _, job := range b.untold {
		const ellipsis = 2 * len("…")
		at, room := 0, maxNotice-ellipsis-len(prompts.Text("job_ended", job, ""))
		if job.IsCommand() {
			at = len(job.Output)
		}
		text := prompts.Text("job_ended", job, textfile.Clip(job.Output, at, room))
		opening = append(opening, event.Notice{Rule: noticeRule + job.ID, Text: text})
	}
	return opening
}

// Quiet returns an error that names the first subagent which is still running.
// A command, such as a server, does not count: it has no conversation to contradict.
func (b *Board) Quiet() error {
	for _, job := range b.Jobs {
		if job.Status == event.JobRunning && !job.IsCommand() {
			return fmt.Errorf("job %s is still running and may change files; wait for it, or end it with /jobs stop %[1]s", job.ID)
		}
	}
	return nil
}

// CanMove returns an error unless a command is in the foreground and there is
// room for it in the background.
func (b *Board) CanMove() error {
	foreground := slices.Collect(maps.Values(b.waiting))
	there := 0
	for _, job := range b.Jobs {
		if job.IsCommand() && job.Status == event.JobRunning && !slices.Contains(foreground, job.ID) {
			there++
		}
	}
	switch {
	case len(foreground) == 0:
		return errors.New("no command is running in the foreground")
	case there >= maxMoved:
		return fmt.Errorf("%d commands are already in the background; stop one in /jobs first", there)
	}
	return nil
}
