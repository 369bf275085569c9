package markup

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/repair"
)

const (
	// maxTag bounds how long text that may start a tag is held back.
	maxTag = 256
	// maxMisses bounds the blocks that turn out to be no calls, since each may
	// have been read to the end of the reply.
	maxMisses = 32
)

// A reader parts a stream into prose, thought and calls.
type reader struct {
	tools []event.ToolSpec

	calls []invocation
	// failed says that a block of calls could not be read, or stood where it
	// may have been an example.
	failed bool
	misses int

	// prose is all of it so far, and taken how much of that has been passed on.
	// lineStart and proseEnd are where its last line starts, and where its last
	// character other than white space ends.
	prose                      strings.Builder
	taken, lineStart, proseEnd int
	code                       code

	thought []byte
	// thoughtEnd is the tag that ends the thought being read, if there is one.
	thoughtEnd string
	// afterThought drops the white space between a thought and the answer.
	afterThought bool

	// pending may start a tag. With waiting, it starts a block of calls, which is
	// read once the reply has ended.
	pending []byte
	waiting bool
}

// take returns the prose and thought that are new since the last time.
func (r *reader) take() (text, thought string) {
	text, thought = r.prose.String()[r.taken:], string(r.thought)
	r.taken, r.thought = r.prose.Len(), r.thought[:0]
	return text, thought
}

// quoting reports whether the byte next would be prose that is quoted as code.
func (r *reader) quoting(next byte) bool {
	return r.thoughtEnd == "" && !r.waiting && r.code.quotes(next)
}

// read takes the next piece of the stream.
func (r *reader) read(text string, last bool) {
	if r.waiting && !last {
		r.pending = append(r.pending, text...)
		return
	}
	text, r.pending, r.waiting = string(r.pending)+text, r.pending[:0], false
	for text != "" {
		n := strings.IndexAny(text, "<[{")
		if n < 0 {
			n = len(text)
		}
		if n == 0 && !r.quoting(text[0]) {
			used, wait := r.markup(text, last)
			if wait {
				r.pending = append(r.pending, text...)
				return
			}
			text = text[used:]
			if used > 0 {
				continue
			}
		}
		n = max(n, 1)
		r.write(text[:n])
		text = text[n:]
	}
}

// write takes in text that is not markup.
func (r *reader) write(text string) {
	if r.thoughtEnd != "" {
		r.thought = append(r.thought, text...)
		return
	}
	if r.afterThought {
		text = strings.TrimLeft(text, whitespace)
		r.afterThought = text == ""
	}
	if i := strings.LastIndexByte(text, '\n'); i >= 0 {
		r.lineStart = r.prose.Len() + i + 1
	}
	if visible := strings.TrimRight(text, whitespace); visible != "" {
		r.proseEnd = r.prose.Len() + len(visible)
	}
	r.code.read(text)
	r.prose.WriteString(text)
}

func (r *reader) atLineStart() bool { return r.proseEnd <= r.lineStart }

// markup acts on any markup that text starts with, and returns its length. It
// may instead have to wait for more of the stream.
func (r *reader) markup(text string, last bool) (used int, wait bool) {
	ahead := text[:min(len(text), maxTag)]
	s := scanner{rest: ahead}
	opened := r.opening(&s)
	var nextEnd string
	var isTag bool
	if opened == nil {
		nextEnd, isTag = r.tag(&s)
	}
	switch {
	case s.short && !last && len(ahead) < maxTag:
		return 0, true
	case opened != nil && !last:
		r.waiting = true
		return 0, true
	case opened != nil:
		return r.block(opened, text), false
	case isTag:
		r.afterThought = r.afterThought || r.thoughtEnd != "" && r.atLineStart()
		r.thoughtEnd = nextEnd
		return len(ahead) - len(s.rest), false
	}
	return 0, false
}

// opening returns the form of the block of calls that starts here, if any.
func (r *reader) opening(s *scanner) *form {
	if r.thoughtEnd != "" && r.thoughtEnd != harmonyEnd || r.misses >= maxMisses {
		return nil
	}
	start := s.rest
	for i := range forms {
		f := &forms[i]
		ordinary := f.marks != specialTokens
		if ordinary && (len(r.tools) == 0 || r.thoughtEnd != "" || quotesLine(r.prose.String()[r.lineStart:])) {
			continue
		}
		opens := (f.marks != noMarks || r.atLineStart()) && f.opens(s)
		s.rest = start
		if opens {
			return f
		}
	}
	return nil
}

// tag reads a tag that starts or ends a thought, or that means nothing, and
// returns the tag that ends the thought which follows it.
func (r *reader) tag(s *scanner) (thoughtEnd string, ok bool) {
	if r.thoughtEnd != "" && r.thoughtEnd != harmonyEnd {
		return "", s.take(r.thoughtEnd)
	}
	for _, t := range thinkTags {
		if r.thoughtEnd == "" && r.atLineStart() && s.take(t.start) {
			return t.end, true
		}
	}
	start := s.rest
	if header, ok := s.harmonyHeader(); ok && header.channel == "final" {
		return "", true
	} else if ok {
		return harmonyEnd, true
	}
	s.rest = start
	if s.take("<|start|>", "<|channel|>", "<|message|>") {
		return r.thoughtEnd, true
	}
	return "", s.take(harmonyEnd, "<|call|>", "<|return|>")
}

// block reads the calls that text starts with, and returns their length, or 0
// if they are to stay text.
func (r *reader) block(f *form, text string) int {
	s := scanner{rest: text}
	calls, ok := f.read(&s)
	isTool := func(c invocation) bool {
		_, ok := repair.Name(c.name, r.tools)
		return ok
	}
	named := slices.ContainsFunc(calls, isTool)
	switch {
	case !ok && s.short && f.marks == specialTokens:
		r.failed = true
		return len(text) // It was cut off.
	case !ok || len(calls) == 0 || f.marks != specialTokens && f.marks != callTags && !named:
		r.misses++
		return 0
	case !r.standsAlone(f, s.rest):
		r.misses++
		r.failed = r.failed || named
		return 0
	}
	for _, c := range calls {
		c.proseBefore = r.proseEnd
		r.calls = append(r.calls, c)
	}
	r.thoughtEnd = ""
	return len(text) - len(s.rest)
}

// standsAlone tells a call from an example that nobody quoted.
func (r *reader) standsAlone(f *form, after string) bool {
	switch f.marks {
	case specialTokens:
		return true
	case noMarks:
		return strings.TrimSpace(after) == "" && (r.proseEnd == 0 || announcesAction(r.prose.String()))
	}
	after = strings.TrimLeft(after, " \t\r")
	return r.atLineStart() || after == "" || after[0] == '\n' || after[0] == '<'
}
