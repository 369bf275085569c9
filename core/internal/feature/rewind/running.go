package rewind

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/jobs"
)

// stopTimeout is how long a rewind waits for what it has stopped.
const stopTimeout = 10 * time.Second

// jobsSince returns the jobs that the model started after an entry of the log.
func jobsSince(h *feature.Host, seq int64) []event.Job {
	started := map[string]bool{}
	for e := range h.Log.Since(min(seq, h.Log.Seq())) {
		if job, ok := e.Record.(event.JobStarted); ok && !job.Direct {
			started[job.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(h.State().Jobs), func(job event.Job) bool { return !started[job.ID] })
}

// runningSince lists, for a person, what a rewind to an entry of the log would stop.
func runningSince(h *feature.Host, seq int64) (lines []string) {
	for _, job := range jobsSince(h, seq) {
		if job.Status == event.JobRunning {
			lines = append(lines, fmt.Sprintf("job %s: %s", job.ID, job.Title))
		}
	}
	if tracker, err := trackerOf(h); err == nil && tracker.Leftovers(seq) {
		lines = append(lines, "processes that finished commands left running")
	}
	return lines
}

// stopRewound returns once all that was started from a turn onwards has ended. The
// model gets no notice of those jobs.
func stopRewound(ctx context.Context, h *feature.Host, turn int) error {
	tracker, err := trackerOf(h)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	seq := Timeline(h).Entry(turn)
	later := h.Log.Follow(ctx, h.Log.Seq())
	running := map[string]bool{}
	for _, job := range jobsSince(h, seq) {
		h.Record(event.JobSeen{ID: job.ID})
		if job.Status == event.JobRunning {
			running[job.ID] = true
			_ = jobs.Stop(h, job.ID, false) // it may just have ended
		}
	}
	tracker.Stop(ctx, seq)
	awaitEnds(later, running)
	if left := runningSince(h, seq); len(left) > 0 {
		return fmt.Errorf("nothing was rewound; wait for this to end, and try again: %s", strings.Join(left, "; "))
	}
	return nil
}

// awaitEnds reads entries until each of the running jobs has ended.
func awaitEnds(entries iter.Seq[event.Entry], running map[string]bool) {
	if len(running) == 0 {
		return
	}
	for e := range entries {
		if job, ok := e.Record.(event.JobEnded); ok {
			delete(running, job.ID)
		}
		if len(running) == 0 {
			return
		}
	}
}
