package core

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/review"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A ReviewTarget chooses the changes to review.
type ReviewTarget struct {
	// Range is as "git diff" takes it. If empty, it is the uncommitted changes.
	Range string
	// Files, if any, are paths from the workspace, or Git's patterns for them.
	Files []string
}

// addReview adds the rule that a review changes nothing and ends with findings.
func (s *Session) addReview(parts *runloop.Config) error {
	parts.Policies = append(parts.Policies, review.Rule())
	return nil
}

func reviewCommands() []Command {
	return []Command{{Name: "review", Usage: "[RANGE] [-- FILE...]", Summary: "Review the uncommitted changes, or a range of commits", run: (*Session).reviewTyped}}
}

// Review starts a turn that reads the changes, can alter nothing, and answers
// with its findings. With no changes, it only says so.
func (s *Session) Review(ctx context.Context, target ReviewTarget) error {
	opening, err := s.reviewOpening(ctx, target)
	if err != nil || opening == nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.startReview(func(context.Context) []event.Record { return opening })
}

// reviewTyped runs Git in the background, so that typing does not wait for it.
func (s *Session) reviewTyped(argument string) error {
	before, files, _ := strings.Cut(" "+argument+" ", " -- ")
	if len(strings.Fields(before)) > 1 {
		return errors.New("usage: /review [RANGE] [-- FILE...]")
	}
	return s.startReview(func(ctx context.Context) []event.Record {
		opening, err := s.reviewOpening(ctx, ReviewTarget{strings.TrimSpace(before), strings.Fields(files)})
		if err != nil && ctx.Err() == nil {
			s.warn(err.Error())
		}
		return opening
	})
}

// startReview is called with s.mu held.
func (s *Session) startReview(work func(context.Context) []event.Record) error {
	switch {
	case s.ctx.Err() != nil:
		return store.ErrClosed
	case s.episode != nil:
		return errors.New("a review can start once the turn has ended")
	}
	s.start(work)
	return nil
}

// reviewOpening returns the records that start a review, or nil if there is
// nothing to review.
func (s *Session) reviewOpening(ctx context.Context, target ReviewTarget) ([]event.Record, error) {
	diff, err := s.diffOf(ctx, target)
	if err != nil {
		return nil, fmt.Errorf("cannot read the changes to review: %w", err)
	}
	c := s.rig.current()
	return review.Changes{
		Range: target.Range, Named: target.Files, Diff: diff,
		Workspace: tool.Workspace(c.Sources.Workspace), Hides: s.rig.permit.Hides, Window: c.model.Info().Window,
	}.Opening(s.log.Append)
}

func (s *Session) diffOf(ctx context.Context, target ReviewTarget) (string, error) {
	if strings.HasPrefix(target.Range, "-") {
		return "", fmt.Errorf("%q is not a range; give one such as main...HEAD", target.Range)
	}
	diff, err := s.git(ctx, review.Script, append([]string{target.Range}, target.Files...)...)
	if errors.Is(err, context.DeadlineExceeded) {
		return "", fmt.Errorf("the diff took over %v; name fewer files or a shorter range", gitTimeout)
	}
	if len(diff) > maxCapture-1<<20 {
		return "", fmt.Errorf("the diff is over %d MiB; name fewer files or a shorter range", maxCapture>>20-1)
	}
	return diff, err
}
