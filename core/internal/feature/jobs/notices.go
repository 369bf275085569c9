package jobs

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/policy"
)

const (
	maxNotices = 16
	maxNotice  = 4 << 10
	// maxNoticeTurns is how many turns notices may start before the user is heard
	// from again. A model that starts a job in each would otherwise never stop.
	maxNoticeTurns = 20
	// noticeRule is followed by the job's ID.
	noticeRule = "job_ended:"
)

// notices is the rule that the end of a job starts a turn, in which the model hears of it.
// An unattended run has no later turn, so there a failed subagent keeps the turn going.
type notices struct {
	state      func() event.State
	unattended bool
	// untold are the ends that call for a notice, oldest first.
	untold []event.Job
	// seen has the jobs whose end the model knows of, which a command's own call
	// can tell it before the end is recorded.
	seen map[string]bool
	// noticeTurns counts the turns that notices have started since the user's last
	// one, and counted says that the present turn is among them.
	noticeTurns int
	counted     bool
}

func (n *notices) Observe(r event.Record) {
	if n.seen == nil {
		n.seen = map[string]bool{}
	}
	switch r := r.(type) {
	case event.SessionEnded:
		*n = notices{state: n.state, unattended: n.unattended}
	case event.JobStarted:
		n.untold = without(n.untold, r.ID)
		delete(n.seen, r.ID)
	case event.JobEnded:
		n.end(r.Job)
	case event.JobSeen:
		n.see(r.ID)
	case event.TurnStarted:
		n.counted = false
		if !r.Auto {
			n.noticeTurns = 0
		}
	case event.Notice:
		if id, ok := strings.CutPrefix(r.Rule, noticeRule); ok {
			n.see(id)
			n.countTurn()
		}
	case event.CallFinished:
		if p := r.Result.Process; p != nil && p.ExitCode != nil {
			n.see(p.Session)
		}
	}
}

func (n *notices) end(job event.Job) {
	// Whoever stopped a job knows of it, and wants no turn spent on that.
	isNews := job.Status != event.JobStopped
	if n.unattended {
		isNews = !job.IsCommand() // there it is the answer that stops a subagent
	}
	if isNews && !n.seen[job.ID] && !job.Direct && !job.Foreground {
		n.untold = append(n.untold, job)
		n.untold = n.untold[max(len(n.untold)-maxNotices, 0):]
	}
}

func (n *notices) countTurn() {
	if !n.counted || n.unattended {
		n.counted = true
		n.noticeTurns++
	}
}

func (n *notices) see(id string) { n.seen[id], n.untold = true, without(n.untold, id) }

func without(jobs []event.Job, id string) []event.Job {
	return slices.DeleteFunc(jobs, func(j event.Job) bool { return j.ID == id })
}

// Decide lets the user's own messages go first.
func (n *notices) Decide(at policy.Point) policy.Verdict {
	_, ending := policy.Whole(at)
	_, idle := at.(policy.Idle)
	var opening []event.Record
	switch {
	case n.unattended && ending && slices.ContainsFunc(n.untold, hasFailed):
	case !n.unattended && idle && len(n.state().Queue) == 0:
		opening = []event.Record{event.TurnStarted{Auto: true}}
	default:
		return policy.Verdict{}
	}
	if due := n.due(); due != nil {
		return policy.Verdict{Action: policy.Continue, Records: append(opening, due...)}
	}
	return policy.Verdict{}
}

func hasFailed(job event.Job) bool { return job.Status == event.JobFailed }

// due returns the notices that tell the model what has ended, or nil.
func (n *notices) due() (due []event.Record) {
	if n.noticeTurns >= maxNoticeTurns {
		return nil
	}
	prompt := "job_ended"
	if n.unattended {
		prompt = "job_ended_unread"
	}
	for _, job := range n.untold {
		const ellipsis = 2 * len("…")
		at, room := 0, maxNotice-ellipsis-len(prompts.Text(prompt, job, ""))
		if job.IsCommand() {
			at = len(job.Output)
		}
		text := prompts.Text(prompt, job, textfile.Clip(job.Output, at, room))
		due = append(due, event.Notice{Rule: noticeRule + job.ID, Text: text})
	}
	return due
}
