package markup

import "strings"

const (
	thinkStart, thinkEnd = "<think>", "</think>"
	// harmonyEnd ends any of gpt-oss's channels. All but the final one are thought.
	harmonyEnd = "<|end|>"
)

// thinkTags enclose a thought where they start a line.
var thinkTags = []struct{ start, end string }{
	{thinkStart, thinkEnd}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"},
	{"<seed:think>", "</seed:think>"}, {"[THINK]", "[/THINK]"},
}

// startsInThought reports whether text closes a thought that it never opened,
// as when the chat template ends the prompt with the opening tag.
func startsInThought(text string) bool {
	before, after, closes := strings.Cut(text, thinkEnd)
	if !closes || strings.Contains(before, thinkStart) {
		return false
	}
	var c code
	c.read(before)
	return !c.quotes('<') && (before == "" || strings.HasSuffix(before, "\n") || !strings.HasSuffix(before, " ") && !strings.HasPrefix(after, " "))
}

// A harmonyHeader starts a message of gpt-oss. One with a recipient is a call.
type harmonyHeader struct{ channel, recipient string }

// harmonyHeader reads a header. The first of a reply has no role, as the prompt
// ends with that.
func (s *scanner) harmonyHeader() (header harmonyHeader, ok bool) {
	const stops = "<`\n"
	var role string
	if s.take("<|start|>") {
		role = s.until(stops)
	}
	if !s.take("<|channel|>") {
		return header, false
	}
	channel := strings.TrimSpace(s.until(stops))
	header.channel, _, _ = strings.Cut(channel, " ")
	for word := range strings.FieldsSeq(role + " " + channel) {
		if recipient, ok := strings.CutPrefix(word, "to="); ok {
			header.recipient = recipient
		}
	}
	if s.take("<|constrain|>") {
		s.until(stops)
	}
	return header, s.take("<|message|>")
}
