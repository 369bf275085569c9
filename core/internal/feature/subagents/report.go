package subagents

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/tool"
)

const progressEvery = 200 * time.Millisecond

// await returns when the members' present runs have ended, or ctx has. Meanwhile
// it reports what the one that it is waiting for is doing.
func (t *Team) await(ctx context.Context, members []*member, progress func(string)) {
	tick := time.NewTicker(progressEvery)
	defer tick.Stop()
	for _, m := range members {
		t.mu.Lock()
		id, r := m.job.ID, m.run
		t.mu.Unlock()
		for shown := ""; r != nil; {
			select {
			case <-ctx.Done():
				return
			case <-r.done:
				r = nil
			case <-tick.C:
				if now := t.Activity(id); now != shown && now != "" && progress != nil {
					shown = now
					progress(now)
				}
			}
		}
	}
}

// report tells the model how its subagents stand. If spawned is set, the call
// has failed when the subagent has.
func (t *Team) report(ctx context.Context, members []*member, spawned bool) event.Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	result := tool.Success("")
	var sections []string
	for _, m := range members {
		status, rest := string(m.job.Status), m.job.Output
		switch {
		case m.running() && t.Unattended:
			rest = "note: " + prompts.Text("subagent_must_wait")
		case m.running():
			rest = "note: " + prompts.Text("subagent_will_notify")
		case m.closed:
			status = "closed"
		case m.job.Status == event.JobFailed && spawned:
			result.Status, result.Diagnosis = event.StatusError, "The subagent did not finish. Resume it, or do the work yourself."
		}
		result.Partial = result.Partial || m.running()
		if !m.running() && !m.job.Foreground {
			_ = t.Log.Append(event.JobSeen{ID: m.job.ID}) // recording the result meets the same error
		}
		sections = append(sections, strings.TrimSpace(fmt.Sprintf("id: %s\nstatus: %s\n%s", m.job.ID, status, rest)))
	}
	result.Output = strings.Join(sections, "\n\n")
	if ctx.Err() != nil {
		result.Status = event.StatusCancelled
	}
	return result
}
