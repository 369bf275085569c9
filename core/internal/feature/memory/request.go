package memory

import (
	"regexp"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// An intent is what a message seems to want of the memory. Its wording only
// makes it a candidate: the model and then the user can still pass it on.
type intent int

const (
	noIntent intent = iota
	remember
	// rememberAnswer is "remember it", "this" or "that".
	rememberAnswer
	forget
)

// maxRequest is the length in bytes past which a message is taken for a task.
const maxRequest = 2000

type phrase struct {
	pattern *regexp.Regexp
	intent  intent
}

// phrases are tried in order, on a message with its courtesies cut off.
var phrases = sync.OnceValue(func() []phrase {
	match := func(pattern string, intent intent) phrase { return phrase{regexp.MustCompile(pattern), intent} }
	return []phrase{
		match(`^remember (it|this|that)( for (later|next time|the future))?$`, rememberAnswer),
		match(`^remember( this| that)? ?: ?\S`, remember),
		match(`^forget ?: ?\S`, forget),
		match(`\?$`, noIntent),
		match(`^remember (that|i|we|my|our|this (project|repo\w*))[ '’]\S`, remember),
		match(`^forget (about )?(it|this|that)( for now)?$|\binstead\b|[,;.!:—] | - `, noIntent),
		match(`^forget that \S+ \S`, forget),
		match(`\b(and|then|just|but)\b`, noIntent),
		match(`^forget \S`, forget),
	}
})

// classify tells a request to remember or forget from an ordinary message, such
// as "remember to run the tests" or "forget it, do something else".
func classify(message string) intent {
	if len(message) > maxRequest {
		return noIntent
	}
	text := plain.Line(strings.ToLower(message))
	if !strings.Contains(text, "remember") && !strings.Contains(text, "forget") {
		return noIntent
	}
	for _, courtesy := range []string{"can you ", "could you ", "please, ", "please ", "also "} {
		if rest, ok := strings.CutPrefix(text, courtesy); ok {
			text = strings.TrimSuffix(rest, "?")
		}
	}
	text = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(text, ".!"), " please"), ", ")
	for _, p := range phrases() {
		if p.pattern.MatchString(text) {
			return p.intent
		}
	}
	return noIntent
}
