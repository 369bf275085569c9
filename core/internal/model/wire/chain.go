package wire

import (
	"reflect"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// A link is the last exchange, which the provider has stored under id.
type link struct {
	id    string
	req   llm.Request
	reply []event.Part
}

// leadsTo reports whether next is the stored exchange and one more message.
// Anything that rewrites history, or edits the reply, so breaks the chain.
func (l link) leadsTo(next llm.Request) bool {
	n := len(l.req.Messages)
	return l.id != "" && len(next.Messages) == n+2 && slices.Equal(next.Messages[:n], l.req.Messages) &&
		next.System == l.req.System && reflect.DeepEqual(next.Tools, l.req.Tools) &&
		reflect.DeepEqual(next.Messages[n].Parts, l.reply)
}
