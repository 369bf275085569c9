package webmcp

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/attach"
)

// pagePrefix starts the QueueID of a page's message, which is the ID of its turn.
const pagePrefix = "page_"

// pageTurns takes the prompts of paired pages, until ctx ends.
type pageTurns struct {
	pages *pages
	ctx   context.Context
}

// Request implements [Turns].
func (t pageTurns) Request(origin, text string) (string, error) {
	p := t.pages
	p.mu.Lock()
	defer p.mu.Unlock()
	if t.ctx.Err() != nil || p.changing > 0 {
		return "", errors.New("the user is changing the pairing; ask again when that is done")
	}
	message, err := attach.Compose(p.host, event.UserMessage{Text: text, Origin: origin, QueueID: pagePrefix + rand.Text()}, nil)
	if err != nil {
		return "", err
	}
	return message.QueueID, p.host.Send(message, false)
}

// Cancel implements [Turns]. It reaches no turn of the user's own.
func (t pageTurns) Cancel(id string) bool {
	return strings.HasPrefix(id, pagePrefix) && t.pages.host.TakeBack(id)
}
