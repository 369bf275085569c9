package export

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// Markdown returns the conversation as a document: the messages, each call with
// its result, and the receipts. It leaves out reasoning and undone turns.
func Markdown(entries iter.Seq[event.Entry]) string {
	var d document
	for _, e := range standing(entries, func(e event.Entry) (event.Entry, bool) { return e, true }) {
		switch r := e.Record.(type) {
		case event.SessionStarted:
			d.add("# Session " + r.ID)
			d.add(fmt.Sprintf("Started %s in %s", e.Time.Format("2006-01-02 15:04 MST"), code(r.Workspace)))
		case event.UserMessage:
			d.message(r)
		case event.Reply:
			d.from("vtcode")
			d.add(r.Text())
		case event.CallFinished:
			d.call(r)
		case event.Receipt:
			d.add("**Receipt:** " + code(r.String()))
		case event.TurnEnded:
			if r.Outcome != event.Completed {
				d.add(fmt.Sprintf("**The turn ended as %s:** %s", r.Outcome, code(r.Reason)))
			}
		}
	}
	return strings.Join(d.blocks, "\n\n") + "\n"
}

type document struct {
	blocks  []string
	speaker string
}

func (d *document) add(block string) {
	if strings.TrimSpace(block) != "" {
		d.blocks = append(d.blocks, strings.TrimRight(block, "\n"))
	}
}

func (d *document) from(speaker string) {
	if d.speaker != speaker {
		d.speaker = speaker
		d.add("## " + speaker)
	}
}

func (d *document) message(m event.UserMessage) {
	d.from("You")
	// In a quotation, a heading or an open fence cannot reach past the message.
	d.add("> " + strings.ReplaceAll(strings.TrimSpace(m.Text), "\n", "\n> "))
	for _, a := range m.Attachments {
		d.add("Attached: " + code(a.Path))
	}
	for _, image := range m.Images {
		d.add("Attached: " + code(image.MediaType))
	}
}

func (d *document) call(c event.CallFinished) {
	d.add(fmt.Sprintf("**%s:** %s", c.Result.Status, code(c.Title)))
	if p := c.Result.Process; p != nil && !strings.HasSuffix(c.Title, p.Command) {
		d.add(Fenced("sh", p.Command))
	}
	for _, change := range c.Result.Changes {
		d.add(change.Kind.Verb() + " " + code(change.Path))
		d.add(Fenced("diff", change.Diff))
	}
	if len(c.Result.Changes) == 0 {
		d.add(Fenced("text", c.Result.Output))
	}
}

// ticks returns a run of at least n backticks that text does not hold.
func ticks(n int, text string) string {
	run := 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		n = max(n, run+1)
	}
	return strings.Repeat("`", n)
}

func code(text string) string {
	text = cmp.Or(plain.Line(text), " ")
	mark := ticks(1, text)
	if len(mark) > 1 {
		text = " " + text + " "
	}
	return mark + text + mark
}

// Fenced returns text as a Markdown code block, or "" if it is blank.
func Fenced(language, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	mark := ticks(3, text)
	return mark + language + "\n" + strings.TrimRight(text, "\n") + "\n" + mark
}
