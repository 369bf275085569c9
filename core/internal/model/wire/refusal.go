package wire

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// maxRemedies bounds the requests that follow refusals which name their cause.
const maxRemedies = 12

// negotiate sends a request, and again with less in it for as long as the
// provider refuses something that it can do without. Only what led to a reply
// is remembered.
func (m *Model) negotiate(ctx context.Context, in llm.Request, emit func(event.Delta)) (event.Reply, error) {
	known, shown := in.LeftOut.With(m.learnt), false
	try := func(more event.LeftOut) (event.Reply, *Failure, error) {
		m.leaveOut(known.With(more))
		reply, err := m.send(ctx, in, func(d event.Delta) {
			shown = true
			emit(d)
		})
		if err == nil {
			reply.LeftOut = more
			m.learnt = m.learnt.With(event.LeftOut{Fields: more.Fields, Tools: more.Tools, MaxOutput: more.MaxOutput})
		}
		failure, _ := errors.AsType[*Failure](err)
		if shown {
			failure = nil // A second reply would be shown after the start of this one.
		}
		return reply, failure, err
	}

	var named event.LeftOut
	reply, failure, err := try(named)
	for n := 0; failure != nil && n < maxRemedies; n++ {
		limit := m.request(in).MaxOutput
		if affordable := failure.lowerLimit(limit); affordable > 0 && failure.status == http.StatusPaymentRequired {
			in.MaxOutput = affordable // for this request only, since credit comes and goes
		} else if remedy := m.remedy(failure, in, limit); !remedy.IsZero() {
			named = named.With(remedy)
		} else {
			break
		}
		reply, failure, err = try(named)
	}
	// Guessing can cost the model some of its context, so it takes a refusal that
	// points at the conversation, or one that stands in the way of a later message.
	if !failure.blamesRequest() || !in.NextTurn && !matches(`\b(messages|input|contents)[.\[]\d`, failure.text()) {
		return reply, err
	}
	for _, guess := range m.guesses(failure, in) {
		if reply, failure, err := try(named.With(guess)); !failure.blamesRequest() {
			return reply, err
		}
	}
	return reply, err
}

// blamesRequest reports whether f, which may be nil, is a refusal of something in the request.
func (f *Failure) blamesRequest() bool {
	if f == nil {
		return false
	}
	c := f.cause()
	return c.fault == llm.Permanent && c.fix == "" || f.status == http.StatusForbidden && says(f.text(), "flagged", "moderation")
}

func (f *Failure) byPolicy() bool {
	return says(f.text(), "flagged", "moderation", "content_filter", "policy")
}

// remedy returns what to leave out after a refusal that names its cause.
func (m *Model) remedy(f *Failure, in llm.Request, limit int) (leave event.LeftOut) {
	text, fault := f.text(), f.cause().fault
	images := m.pieces(func(p piece) bool { return p.isImage })
	// Servers refuse these two with almost any status.
	lacks := func(what string) bool {
		return fault != llm.TooLong && matches(`(not|n't|no .{0,30}|only) support(s|ed)?( by)?:? `+what+`|`+what+
			`[\w" ]{0,20} ((not|only) supported|unsupported|requires --)|unknown variant .`+what, text)
	}
	switch {
	case slices.Contains(m.config.sentFields, f.param):
		leave.MaxOutput = f.lowerLimit(limit)
		if leave.MaxOutput == 0 {
			leave.Fields = []string{f.param}
		}
	case len(images) > 0 && !says(text, "format", "mime", "media") && lacks(`(image|vision|multi-?modal)`):
		leave.Fields = []string{imagesField}
	case m.config.Format == event.FormatChat && len(in.Tools) > 0 && !m.config.toolsAsText() && lacks(`(tools|tool use|function calling|"auto" tool)`):
		leave.Fields = []string{toolsField}
	case fault == llm.TooLarge, len(images) > 1 && f.blamesRequest() && matches(`too (many|much).{0,20}(image|media)|(most|maximum of|number of) [\d ]*image`, text):
		leave.Parts = images[:(len(images)+1)/2]
	case !f.blamesRequest():
	case f.lowerLimit(limit) > 0:
		leave.MaxOutput = f.lowerLimit(limit)
	case len(images) > 0 && says(text, "image"):
		// The provider has accepted the older ones before.
		leave.Parts = m.pieces(func(p piece) bool { return p.isImage && p.message == len(in.Messages)-1 })
		if leave.Parts == nil {
			leave.Parts = images
		}
	case m.config.Defers(in.Tools) && says(text, "tool_search", deferField):
		leave.Fields = []string{deferField}
	default:
		leave.Fields = firstNamed(m.config.sentFields, text)
		if leave.Fields == nil {
			leave.Tools = refusedTool(m.sentTools, text)
		}
	}
	return leave
}

func matches(pattern, text string) bool {
	return regexp.MustCompile("(?i)" + pattern).MatchString(text)
}

// lowerLimit returns the output limit that a refusal of limit asks for, or 0.
func (f *Failure) lowerLimit(limit int) (lower int) {
	const least = 1024 // A smaller figure is a status, or too little to work with.
	if !matches(`max.?(output|completion|new)?.?tokens`, f.text()) {
		return 0
	}
	for word := range strings.FieldsSeq(f.message) {
		figure, _ := strconv.Atoi(strings.ReplaceAll(strings.Trim(word, ".:;()[]'\"`,"), ",", ""))
		if figure >= least && figure < limit {
			lower = max(lower, figure)
		}
	}
	if says(f.message, "exclusive") && lower > 0 {
		lower--
	}
	return lower
}

// firstNamed returns the field that text names first, in any spelling. Some
// servers go on to quote the whole request.
func firstNamed(fields []string, text string) (found []string) {
	objects := says(text, "support", "unknown", "unrecognized", "not permitted", "not allowed", "extra", "unexpected", "no such")
	start, end := len(text), 0
	for _, field := range fields {
		for _, name := range []string{field, field[strings.LastIndexByte(field, '.')+1:]} {
			words := regexp.MustCompile(`[A-Z]?[a-z]+`).FindAllString(name, -1)
			if len(words) == 1 && !objects {
				continue // One word alone may be there by chance.
			}
			at := regexp.MustCompile(`(?i)\b` + strings.Join(words, `[_. ]?`) + `\b`).FindStringIndex(text)
			if at != nil && (at[0] < start || at[0] == start && at[1] > end) {
				found, start, end = []string{field}, at[0], at[1]
			}
		}
	}
	return found
}

// refusedTool returns the tool whose declaration text objects to, by name or by place.
func refusedTool(tools []event.ToolSpec, text string) []string {
	if !says(text, "schema", "parameters", "declaration") {
		return nil
	}
	for _, t := range tools {
		if matches("(function|tool) ['\"`]"+regexp.QuoteMeta(t.Name)+"['\"`]", text) {
			return []string{t.Name}
		}
	}
	// Gemini's place is that in its one list of declarations, so the last counts.
	places := regexp.MustCompile(`(?:tools|eclarations)[.\[](\d+)`).FindAllStringSubmatch(text, 2)
	if len(places) == 2 && !strings.HasPrefix(places[1][0], "e") {
		places = places[:1]
	}
	if len(places) > 0 {
		if i, _ := strconv.Atoi(places[len(places)-1][1]); i < len(tools) {
			return []string{tools[i].Name}
		}
	}
	return nil
}

// neverGuessed are fields that go only when a refusal names them. Without
// "store", a provider would keep the conversation.
var neverGuessed = []string{"store"}

// guesses lists what an unexplained refusal may be about, least costly first:
// each optional field, the images, each of the newest pieces, and then ever more
// of the conversation. What the user has just said is never among them.
func (m *Model) guesses(f *Failure, in llm.Request) (guesses []event.LeftOut) {
	fields := slices.DeleteFunc(slices.Clone(m.config.sentFields), func(field string) bool { return slices.Contains(neverGuessed, field) })
	old := func(p piece) bool { return p.message < len(in.Messages)-1 || p.part < in.OldParts }
	pieces := m.pieces(old)

	if f.byPolicy() {
		// The new message may be what is refused, and must not be sent over and over.
		guesses = []event.LeftOut{{Parts: m.pieces(func(p piece) bool { return old(p) && p.message >= len(in.Messages)-2 })}}
		return slices.DeleteFunc(guesses, event.LeftOut.IsZero)
	}
	if in.NextTurn {
		for _, field := range fields {
			guesses = append(guesses, event.LeftOut{Fields: []string{field}})
		}
		guesses = append(guesses, event.LeftOut{Fields: fields})
	}
	guesses = append(guesses, event.LeftOut{Parts: m.pieces(func(p piece) bool { return p.isImage && old(p) })})
	const triedAlone = 8
	for n := 1; n <= min(triedAlone, len(pieces)); n++ {
		guesses = append(guesses, event.LeftOut{Parts: pieces[len(pieces)-n:][:1]})
	}
	for n := 2; n < 2*len(pieces); n *= 2 {
		guesses = append(guesses, event.LeftOut{Parts: pieces[max(len(pieces)-n, 0):]})
	}
	if in.NextTurn && len(pieces) > 0 {
		guesses = append(guesses, event.LeftOut{Fields: fields, Parts: pieces})
	}
	// The same request comes first, or a passing fault would be blamed on the first guess.
	return append([]event.LeftOut{{}}, slices.DeleteFunc(guesses, event.LeftOut.IsZero)...)
}
