package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/review"
	"github.com/vtcode-go/vtcode/ui/styled"
)

// reviewing is the state of /diff. The screen outlasts its closing, with the comments that are unsent.
type reviewing struct {
	screen *review.Screen
	open   bool
	// loads counts those begun, so that only the last is shown.
	loads int
}

// inReview reports whether the review is what is on screen.
func (u *ui) inReview() bool { return u.review.open && u.viewer == nil }

func (u *ui) showDiff(scope string) {
	scopes := u.session.Scopes()
	if scope = strings.ToLower(scope); scope == "" {
		scope = scopes[0]
	} else if !slices.Contains(scopes, scope) {
		u.problem = "usage: /diff [" + strings.Join(scopes, "|") + "]"
		return
	}
	if u.review.screen == nil {
		u.review.screen = review.New(u.term.Theme, u.transcript.Diffs, scopes, review.Actions{
			Load: u.loadChanges, Revert: u.revertChange, Send: u.sendComments, Edit: u.editReviewed, Close: u.closeReview,
		})
	}
	u.review.open = true
	u.review.screen.Select(scope)
}

func (u *ui) loadChanges(scope string) {
	u.review.loads++
	load := u.review.loads
	u.term.Go(func() {
		changes, err := u.session.Changes(u.ctx, scope)
		u.post(func() {
			if load == u.review.loads && u.review.open {
				u.review.screen.Show(scope, changes, err)
			}
		})
	})
}

func (u *ui) revertChange(scope string, change event.FileChange, hunk int) {
	u.term.Go(func() {
		err := u.session.RevertChange(scope, change, hunk)
		u.post(func() {
			if u.succeeded(err) {
				u.hint = "Reverted; /rewind undo reverses that"
			}
			u.review.screen.Reload()
		})
	})
}

// sendComments submits a prompt and not a typed line, so that an @ in quoted code attaches nothing.
func (u *ui) sendComments(message string) bool {
	u.scroller.Follow()
	return u.submit(core.Prompt{Text: message, Steer: true})
}

func (u *ui) editReviewed(path string, line int) {
	edit := u.editor()
	path, line = u.locate(fmt.Sprintf("%s:%d", path, line))
	u.background(func() error { return edit(path, line) }, u.review.screen.Reload)
}

func (u *ui) closeReview() {
	u.review.open = false
	if n := u.review.screen.Comments(); n > 0 {
		u.hint = "/diff still has " + styled.Count(n, "comment") + " to send"
	}
}

func (u *ui) drawReview(width, height int) {
	notice := u.problemRows(width, height/4)
	if hint := u.hintRow(); hint != nil {
		notice = append(notice, hint.Truncate(width))
	}
	u.term.Show(u.review.screen.Layout(width, height, notice...))
}
