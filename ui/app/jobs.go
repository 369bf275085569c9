package app

import (
	"time"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/theme"
	"github.com/vtcode-go/vtcode/ui/transcript"
)

// A jobsView is the overlay that lists the jobs, or shows one of them.
type jobsView struct {
	*dialog.Dialog
	// update reads the jobs before each frame, so that a job's
	// status, output and spinner change together.
	update func()
	// chosen returns the ID of the job that the keys act on.
	chosen func() string
}

func (u *ui) watchingJobs() bool { return u.jobs.Dialog != nil && u.dialog() == u.jobs.Dialog }

// jobLabel starts with the status, which a narrow screen must not cut off.
func jobLabel(job event.Job) string {
	label := dotted(transcript.Standing(job), job.Title)
	if job.Status == event.JobRunning {
		return spin(time.Duration(time.Now().UnixNano())) + " " + label
	}
	return label
}

// showJobs starts at the newest job that is running.
func (u *ui) showJobs(string) {
	jobs := append(u.session.Jobs(), u.state.RunningJobs()...)
	if len(jobs) == 0 {
		u.hint = "There are no subagents or background commands"
		return
	}
	u.listJobs(jobs[len(jobs)-1].ID)
}

func (u *ui) listJobs(selected string) {
	d := u.open("Background jobs")
	d.Hints = "Ctrl+K stops · Ctrl+X kills · Enter shows · Esc closes"
	offer := func(selected string) {
		var list []dialog.Choice
		for _, job := range u.session.Jobs() {
			list = append(list, dialog.Choice{ID: job.ID, Label: jobLabel(job), Detail: "job " + job.ID, Pick: func() { u.inspectJob(job.ID) }})
		}
		d.Offer(list...).Select(selected)
	}
	offer(selected)
	u.jobs = jobsView{Dialog: d, update: func() { offer(d.Selected()) }, chosen: d.Selected}
}

func (u *ui) inspectJob(id string) {
	output := new(pager.Blocks)
	d := dialog.New(u.term.Theme, "", output, func() { u.listJobs(id) })
	d.Hints = "Ctrl+K stops · Ctrl+X kills · Esc goes back"
	d.Follow()
	update := func() {
		job := u.job(id)
		if d.Title, *output = jobLabel(job), transcript.JobOutput(job); job.Output == "" {
			*output = pager.Indented(theme.Muted, "No output")
		}
	}
	u.overlay, u.jobs = d, jobsView{Dialog: d, update: update, chosen: func() string { return id }}
}

// job returns a job as it is now, or the zero Job if there is no such.
func (u *ui) job(id string) event.Job {
	for _, job := range u.session.Jobs() {
		if job.ID == id {
			return job
		}
	}
	return event.Job{}
}

func (u *ui) stopJob(kill bool) {
	if job := u.job(u.jobs.chosen()); job.Status == event.JobRunning {
		u.submit(core.StopJob{ID: job.ID, Kill: kill})
	} else if job.ID != "" {
		u.hint = "That job has ended"
	}
}
