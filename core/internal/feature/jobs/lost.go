package jobs

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

const endedRule = "commands_ended"

// lostJobs tells the model and the user, once, which commands and subagents were
// left running in an earlier process, so that nobody waits for them or relies on them.
type lostJobs struct {
	running []runningJob
	untold  []string
}

type runningJob struct{ id, name string }

func (j *lostJobs) Observe(r event.Record) {
	switch r := r.(type) {
	case event.CallFinished:
		if p := r.Result.Process; p != nil && p.Session != "" {
			j.forget(p.Session)
			if p.ExitCode == nil {
				j.running = append(j.running, runningJob{p.Session, prompts.Text("ended_command", p.Session, p.Command)})
			}
		}
	case event.JobStarted:
		if !r.IsCommand() && !r.Foreground {
			j.forget(r.ID)
			j.running = append(j.running, runningJob{r.ID, prompts.Text("ended_subagent", r.ID, r.Title)})
		}
	case event.JobEnded:
		if r.Status != event.JobStopped {
			j.forget(r.ID)
		}
	case event.SessionEnded:
		for _, job := range j.running {
			j.untold = append(j.untold, job.name)
		}
		j.running = nil
	case event.Notice:
		if r.Rule == endedRule {
			j.untold = nil
		}
	}
}

func (j *lostJobs) forget(id string) {
	j.running = slices.DeleteFunc(j.running, func(job runningJob) bool { return job.id == id })
}

func (j *lostJobs) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); !ok || len(j.untold) == 0 {
		return policy.Verdict{}
	}
	names := strings.Join(j.untold, ", ")
	v := policy.Notify(endedRule, prompts.Text(endedRule, names))
	v.Records = append(v.Records, event.Note{Text: "No longer running, since the session was closed: " + names + "."})
	return v
}
