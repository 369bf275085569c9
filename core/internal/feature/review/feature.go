package review

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/policy"
)

// A Target chooses the changes to review.
type Target struct {
	// Range is as "git diff" takes it. If empty, it is the uncommitted changes.
	Range string
	// Files, if any, are paths from the workspace, or Git's patterns for them.
	Files []string
}

// Feature adds /review, and the rule that a review changes nothing and ends with findings.
func Feature(h *feature.Host) (feature.Feature, error) {
	if h.Parent != nil {
		judge := func(call policy.BeforeCall) policy.Verdict {
			if !UnderWay(h.Parent) {
				return policy.Verdict{}
			}
			return judgeCall(call)
		}
		return feature.Feature{Policies: []policy.Policy{feature.JudgeCalls(judge)}}, nil
	}
	r := Rule()
	return feature.Feature{
		Policies: []policy.Policy{r},
		Commands: feature.Commands(feature.Command{
			Name: "review", Usage: "[RANGE] [-- FILE...]", Summary: "Review the uncommitted changes, or a range of commits",
			Run:          func(_ context.Context, argument string) error { return command(h, argument) },
			WaitsForIdle: feature.Always,
		}),
		Service: r,
	}, nil
}

// UnderWay reports whether the session's present turn is a review.
func UnderWay(h *feature.Host) bool {
	r, ok := feature.Find[*rule](h.Root())
	return ok && r.reviewing.Load()
}

// Start starts a turn that reads the changes, can alter nothing, and answers with its
// findings. With no changes, it only says so.
func Start(ctx context.Context, h *feature.Host, target Target) error {
	records, err := openingOf(ctx, h, target)
	if err != nil || records == nil {
		return err
	}
	return h.Enqueue(feature.Turn(records...))
}

func command(h *feature.Host, argument string) error {
	before, files, _ := strings.Cut(" "+argument+" ", " -- ")
	if len(strings.Fields(before)) > 1 {
		return errors.New("usage: /review [RANGE] [-- FILE...]")
	}
	return h.Enqueue(func(ctx context.Context) []event.Record {
		records, err := openingOf(ctx, h, Target{Range: strings.TrimSpace(before), Files: strings.Fields(files)})
		if err != nil && ctx.Err() == nil {
			h.Warn(err.Error())
		}
		return records
	})
}

// openingOf returns the records that start a review, or nil if there is nothing to review.
func openingOf(ctx context.Context, h *feature.Host, target Target) ([]event.Record, error) {
	diff, err := Diff(ctx, h, target)
	if err != nil {
		return nil, fmt.Errorf("cannot read the changes to review: %w", err)
	}
	env := h.Env()
	changes := Changes{Range: target.Range, Named: target.Files, Diff: diff, Workspace: env.Workspace(), Hides: h.Hides, Window: env.Model.Info().Window}
	return changes.Opening(h.Log.Append)
}

// Diff returns a target's changes, new files included, as Git prints them.
func Diff(ctx context.Context, h *feature.Host, target Target) (string, error) {
	const maxDiff = feature.MaxScriptOutput - 1<<20
	if strings.HasPrefix(target.Range, "-") {
		return "", fmt.Errorf("%q is not a range; give one such as main...HEAD", target.Range)
	}
	diff, err := h.GitScript(ctx, Script, append([]string{target.Range}, target.Files...)...)
	if errors.Is(err, context.DeadlineExceeded) {
		return "", fmt.Errorf("the diff took over %v; name fewer files or a shorter range", feature.GitTimeout)
	}
	if len(diff) > maxDiff {
		return "", fmt.Errorf("the diff is over %d MiB; name fewer files or a shorter range", maxDiff>>20)
	}
	return diff, err
}
