// Package review is the front end for reviewing changes from a script: it runs
// one review, prints it as package exec would, and closes the session.
package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/review"
	"github.com/vtcode-go/vtcode/core/internal/front/exec"
)

// completed is the last JSON event of a review that reached its end.
type completed struct {
	Type string `json:"type"`
	review.Report
}

// Run reviews the target. With out.JSON, a review that completes ends in a
// "review.completed" event that holds its findings.
func Run(ctx context.Context, s *core.Session, target review.Target, out exec.Output) (event.SessionEnded, error) {
	if err := review.Start(ctx, s.Host(), target); err != nil {
		end, closeErr := s.Close()
		return end, errors.Join(err, closeErr)
	}
	end, err := exec.Run(ctx, s, nil, out) // with no input, it waits for the review
	if err != nil || end.ExitCode != 0 || !out.JSON {
		return end, err
	}
	report := review.Report{Findings: []review.Finding{}}
	if end.Turns > 0 {
		if report, err = review.Parse(end.Result); err != nil {
			return end, fmt.Errorf("the review cannot be read: %w", err)
		}
	}
	if err := json.NewEncoder(out.Stdout).Encode(completed{"review.completed", report}); err != nil {
		return end, fmt.Errorf("cannot write the output: %w", err)
	}
	return end, nil
}
