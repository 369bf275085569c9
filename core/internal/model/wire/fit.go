package wire

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
)

// wrote reports whether the model can take back reasoning that src wrote.
// Signatures are bound to a model, except that Claude's carry across the family.
func (c *Config) wrote(src event.Source) bool {
	claude := strings.Contains(src.Model, "claude") && strings.Contains(c.Model, "claude")
	return src.Provider == c.Provider && src.Format == c.Format && (src.Model == c.Model || claude)
}

// A fitter makes a copy of one message that the model accepts.
type fitter struct {
	*Config
	// index is the message's place in the conversation.
	index int
	// own says that the model wrote the message, or the calls that it answers.
	own bool

	message llm.Message
	// sent lists what the copy holds that could be left out.
	sent []piece
}

// A piece is a part of the conversation that a provider may refuse.
type piece struct {
	// key identifies it in [event.LeftOut].
	key     string
	isImage bool
	// message is the index of its message. part is its index among that
	// message's parts, or -1 in a result.
	message, part int
}

// keeps reports whether a piece is to be sent, and lists it if so.
func (f *fitter) keeps(p piece) bool {
	if f.leavesOut(p.key) {
		return false
	}
	p.message = f.index
	f.sent = append(f.sent, p)
	return true
}

// keyAt identifies content by its place too, so that it can be sent again later.
func (f *fitter) keyAt(part int, content []byte) string {
	return fmt.Sprintf("%d.%d:%08x", f.index, part, crc32.ChecksumIEEE(content))
}

func callKey(call event.Call) string { return "call:" + call.ID }

func textPart(text string) event.Part { return event.Part{Kind: event.PartText, Text: text} }

func (f *fitter) fit(m *llm.Message) {
	f.message.Role = m.Role
	for _, r := range m.Results {
		f.addResult(r)
	}
	for i, p := range m.Parts {
		if p, ok := f.part(i, p); ok {
			f.message.Parts = append(f.message.Parts, p)
		}
	}
}

func (f *fitter) addResult(r llm.Result) {
	if !f.keeps(piece{key: "result:" + r.Call.ID, part: -1}) {
		r.Text = prompts.Text("part_refused")
	}
	images := r.Images
	r.Images = nil
	for i, image := range images {
		if note := f.imageNote(image, piece{key: fmt.Sprintf("image:%s:%d", r.Call.ID, i), part: -1}); note != "" {
			r.Text += "\n" + note
		} else {
			r.Images = append(r.Images, image)
		}
	}
	if f.toolsAsText() || f.leavesOut(callKey(r.Call)) {
		f.message.Parts = append(append(f.message.Parts, textPart(prompts.Text("text_result", r.Text))), ResultImages(r)...)
		return
	}
	r.Call = f.call(r.Call)
	f.message.Results = append(f.message.Results, r)
}

// imageNote returns the text that stands in for an image, or "" if it is sent.
func (f *fitter) imageNote(content event.Image, image piece) string {
	image.isImage = true
	switch {
	case !f.Images || content.IsPDF() && !f.PDFs || f.refuses(imagesField):
		return prompts.Text("image_unseen")
	case !f.keeps(image):
		return prompts.Text("image_refused")
	}
	return ""
}

func (f *fitter) part(i int, p event.Part) (fitted event.Part, ok bool) {
	if !f.own {
		p.Wire = nil
	}
	switch {
	case p.Kind == event.PartImage:
		if note := f.imageNote(*p.Image, piece{key: f.keyAt(i, p.Image.Data), part: i}); note != "" {
			p = textPart(note)
		}
	case p.Kind == event.PartCall && !f.keeps(piece{key: callKey(p.Call), part: i}):
		p = textPart(prompts.Text("part_refused"))
	case p.Kind == event.PartCall && f.toolsAsText():
		p = textPart(prompts.Text("text_call", p.Call.Name, p.Call.Args))
	case p.Kind == event.PartCall:
		p.Call = f.call(p.Call)
	case p.Wire == nil && (p.Kind != event.PartText || strings.TrimSpace(p.Text) == ""):
		return p, false
	case !f.keeps(piece{key: f.keyAt(i, append([]byte(p.Text), p.Wire...)), part: i}):
		return textPart(prompts.Text("part_refused")), p.Kind == event.PartText
	}
	return p, true
}

const (
	alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	shortIDLen   = 9
	maxIDLen     = 40
	maxOwnIDLen  = 64
	maxNameLen   = 64
)

func (f *fitter) call(call event.Call) event.Call {
	call.ID, call.Name = f.callID(call.ID), callName(call.Name)
	return call
}

// callName returns a name that every format takes. A model can make up any other.
func callName(name string) string {
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(alphanumeric+"-", r) {
			return r
		}
		return '_'
	}, name)
	return cmp.Or(name[:min(len(name), maxNameLen)], "_")
}

// callID returns id if the provider takes it, and else a stand-in that depends
// on nothing but id. A model's own IDs are kept, since some models rely on their
// shape or carry a signature in them.
func (f *fitter) callID(id string) string {
	plain := strings.Trim(id, alphanumeric+"_-") == ""
	valid, length := plain && len(id) <= maxIDLen, 24
	switch {
	case f.ShortIDs:
		valid, length = len(id) == shortIDLen && strings.Trim(id, alphanumeric) == "", shortIDLen
	case f.own && f.Format == event.FormatMessages:
		valid = plain
	case f.own && f.Format == event.FormatResponses:
		valid = len(id) <= maxOwnIDLen
	case f.own:
		valid = true
	}
	if valid {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:])[:length]
}

// ResultImages returns a result's images as labelled parts of a user message,
// for the formats whose results hold only text.
func ResultImages(r llm.Result) []event.Part {
	var parts []event.Part
	for _, image := range r.Images {
		parts = append(parts, textPart("Image from "+r.Call.Name+" call "+r.Call.ID+":"), event.Part{Kind: event.PartImage, Image: &image})
	}
	return parts
}

// fitTools returns the request with the tools that the model is to be offered.
func (c *Config) fitTools(req Request) Request {
	req.Tools = slices.DeleteFunc(slices.Clone(req.Tools), func(t event.ToolSpec) bool { return slices.Contains(c.leftOut.Tools, t.Name) })
	switch {
	case len(req.Tools) == 0:
	case !c.Tools || req.NoTools && (c.IgnoresToolChoice || c.toolsAsText() || !c.Sends("tool_choice")):
		req.Tools = nil
	case c.toolsAsText():
		req.System, req.Tools = req.System+"\n\n"+describeTools(req.Tools), nil
	}
	req.NoTools = req.NoTools && len(req.Tools) > 0
	return req
}

// describeTools returns the part of a prompt that stands in for a list of tools. Its
// example is of a real tool, and one that changes nothing if there is one, since
// small models copy it.
func describeTools(tools []event.ToolSpec) string {
	var lines []string
	example := prompts.Text("text_call", tools[0].Name, "{...}")
	for _, t := range tools {
		lines = append(lines, fmt.Sprintf(`{"name": %q, "description": %q, "parameters": %s}`, t.Name, t.Description, t.Schema))
		if t.Name == "read_file" {
			example = prompts.Text("text_call", t.Name, `{"path": "README.md"}`)
		}
	}
	return prompts.Text("text_tools", strings.Join(lines, "\n"), example)
}
