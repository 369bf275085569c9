package transcript

import (
	"fmt"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// Standing says in a word or two how a job stands.
func Standing(job event.Job) string {
	if job.Status == event.JobFailed && job.ExitCode != nil {
		return fmt.Sprintf("exit %d", *job.ExitCode)
	}
	return string(job.Status)
}

// JobOutput returns what a job has printed or answered.
func JobOutput(job event.Job) pager.Blocks { return outputFormat().Blocks(job.Output) }

// jobEnded adds the rows of a subagent, or of a command that no call waits for.
func (t *Transcript) jobEnded(job event.Job) {
	h, output := heading{tone: theme.Muted, verb: "Background", subject: job.Title}, JobOutput(job)
	if !job.IsCommand() {
		h.verb = "Subagent"
	}
	switch job.Status {
	case event.JobCompleted:
		h.tone = theme.Success
	case event.JobFailed:
		h.tone = theme.Failure
	}
	var shown pager.Blocks
	if job.Output != "" && (job.Direct || job.Status == event.JobFailed) {
		shown = pager.Blocks{excerpt(event.Result{Output: job.Output})}
	}
	h = h.noting(Standing(job), h.tone)
	if s := t.subagent(job.ID); s != nil {
		h = s.withCost(h, t.now.Sub(s.started))
	}
	// The viewer then shows a command's file here, and not its start a second time.
	process := event.Process{Session: job.ID}
	for _, p := range t.previews {
		if p.session == job.ID {
			process.SpoolPath = p.path
		}
	}
	t.addOutput(h, event.Result{Process: &process}, output)
	t.addCompact(slices.Concat(pager.Blocks{h.block()}, shown))
}
