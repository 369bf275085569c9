// Package rewind takes a session's conversation, its files or both back to before a
// turn. It is /rewind and "vtcode revert". Package changes keeps the files.
package rewind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/feature/plan"
)

// Feature adds /rewind, and /undo and /redo, which are short for its commonest uses.
func Feature(h *feature.Host) (feature.Feature, error) {
	return feature.Feature{Commands: feature.Commands(feature.Command{
		Name: "rewind", Usage: "[TURN|undo|redo]", Summary: "Take the conversation, the files or both back to before a turn",
		Run:          func(_ context.Context, argument string) error { return command(h, argument) },
		WaitsForIdle: feature.Always,
	}, feature.Command{
		Name: "undo", Summary: "Take the last turn back",
		Run:          func(context.Context, string) error { return command(h, lastTurn(h)) },
		WaitsForIdle: feature.Always,
	}, feature.Command{
		Name: "redo", Summary: "Reverse the last /undo or /rewind",
		Run:          func(context.Context, string) error { return command(h, "undo") },
		WaitsForIdle: feature.Always,
	})}, nil
}

// lastTurn returns the number of the conversation's last turn, or "" if it has none.
func lastTurn(h *feature.Host) string {
	for _, c := range slices.Backward(Timeline(h).Checkpoints) {
		if !c.Rewound {
			return strconv.Itoa(c.Turn)
		}
	}
	return ""
}

// Timeline returns the turns that a session can go back to.
func Timeline(h *feature.Host) changes.Timeline {
	tracker, err := trackerOf(h)
	if err != nil {
		return changes.Timeline{}
	}
	return tracker.Timeline()
}

func trackerOf(h *feature.Host) (*changes.Tracker, error) {
	tracker, ok := feature.Find[*changes.Tracker](h)
	if !ok {
		return nil, errors.New("this session keeps no snapshots")
	}
	return tracker, nil
}

// Preview says what restoring the files from before a turn would do.
func Preview(h *feature.Host, turn int) (changes.Preview, error) {
	tracker, err := trackerOf(h)
	if err != nil {
		return changes.Preview{}, err
	}
	return tracker.Preview(h.Context(), turn)
}

// Now carries out a rewind, and returns the files that it changed. The session
// must be idle.
//
// It first stops what the turns since then left running. Should that change one
// more file as it ends, the conflict is an error like any other.
func Now(h *feature.Host, r changes.Rewind) (restored []string, err error) {
	if err := checkIdle(h); err != nil {
		return nil, err
	}
	refused := h.Await(func(ctx context.Context) {
		if isPossible(h, r) {
			err = stopRewound(ctx, h, r.Turn)
		}
		if err == nil {
			restored, err = carryOut(ctx, h, r)
		}
	})
	return restored, cmp.Or(refused, err)
}

// isPossible reports whether r is worth stopping commands for. If not, trying it says why.
func isPossible(h *feature.Host, r changes.Rewind) bool {
	if !r.Files {
		return r.Conversation
	}
	preview, err := Preview(h, r.Turn)
	return err == nil && !slices.ContainsFunc(preview.Conflicts, func(path string) bool { return !r.Settles(path) })
}

// checkIdle refuses a rewind while anything is at work. A command, such as a
// server, does not count: it has no conversation to contradict.
func checkIdle(h *feature.Host) error {
	if h.Working() || h.Context().Err() != nil {
		return errors.New("a session can be rewound only while it is open and idle; stop the turn first")
	}
	for _, job := range h.State().RunningJobs() {
		if !job.IsCommand() {
			return fmt.Errorf("job %s is still running and may change files; wait for it, or end it with /jobs stop %[1]s", job.ID)
		}
	}
	return nil
}

// carryOut rewinds, and takes the agent back with the conversation.
func carryOut(ctx context.Context, h *feature.Host, r changes.Rewind) ([]string, error) {
	tracker, err := trackerOf(h)
	if err != nil {
		return nil, err
	}
	restored, err := tracker.Rewind(ctx, r)
	env, agent := h.Env(), h.State().ConversationAgent
	if r.Conversation && agent != env.Agent && env.CheckAgent(agent) == nil {
		err = errors.Join(err, plan.SwitchAgent(h, agent))
	}
	return restored, err
}
