package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/terminal"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// ErrDeclined is the answer of a user who left a [Question] unanswered.
var ErrDeclined = errors.New("declined")

// ErrBack is the kind of [ErrDeclined] that Esc gives at the first step of [Onboard].
var ErrBack = fmt.Errorf("%w: went back", ErrDeclined)

// A Question is what [Choose] asks.
type Question struct {
	Title, Text string
	// Options are the answers, of which the first is preselected. Typing
	// searches a long list.
	Options  []Option
	Terminal terminal.Config
}

// An Option is one answer to a [Question].
type Option struct{ Label, Detail string }

// Choose asks a question outside a session, and returns the index of the
// answer. Esc and Ctrl+C give [ErrDeclined], and the end of ctx its error.
// Like [Run], it restores the terminal and returns a panic as an error.
func Choose(ctx context.Context, q Question) (index int, err error) {
	index = -1
	err = alone(ctx, q.Terminal, func(h *host, finish func()) {
		var list []dialog.Choice
		for i, option := range q.Options {
			pick := func() { index = i; finish() }
			list = append(list, withYesOrNo(dialog.Choice{Label: option.Label, Detail: option.Detail, Pick: pick}))
		}
		h.open(q.Title, prose(q.Text)...).Offer(list...)
	})
	return index, err
}

// alone shows the overlay that begin opens, and those that follow from it,
// with no session. Unless one of them calls finish, the user has declined.
func alone(ctx context.Context, c terminal.Config, begin func(h *host, finish func())) error {
	finished := false
	err := terminal.Run(ctx, c, func(ctx context.Context, term *terminal.Terminal) {
		h := newHost(ctx, term)
		begin(h, func() { finished = true; h.close() })
		h.overlay.Interrupting(time.Time{})
		for h.overlay != nil {
			h.drawAlone()
			select {
			case <-ctx.Done():
				return
			case <-h.overlay.Listening():
			case apply := <-h.results:
				apply()
			case in := <-term.Inputs:
				h.pressAlone(in)
			}
		}
	})
	if err == nil && !finished {
		err = cmp.Or(ctx.Err(), ErrDeclined)
	}
	return err
}

func (h *host) drawAlone() {
	h.term.Restyle()
	width, height := h.term.Screen.Size()
	problem := pager.NewStrip(h.term.Theme, h.problemRows(width, height/4)...)
	screen := pager.NewStack()
	if height >= roomy {
		name := styled.Join(styled.Text("  vtcode", theme.Primary|theme.Bold), styled.Text(" · a coding agent for the terminal", theme.Muted))
		banner := pager.NewStrip(h.term.Theme, nil, name, nil)
		screen.Strip(banner)
		height -= len(banner.Rows)
	}
	screen.Fixed(h.overlay.Layout(width, height-len(problem.Rows), nil))
	screen.Rest(problem)
	h.term.Show(screen)
}

func (h *host) pressAlone(in terminal.Input) {
	switch in.Name {
	case terminal.Redraw, terminal.Focus:
	case "Ctrl+C":
		h.close()
	case "PgUp", "PgDn":
		h.overlay.Scroll(in.Name)
	default:
		h.problem = ""
		h.overlay.Press(in)
	}
}
