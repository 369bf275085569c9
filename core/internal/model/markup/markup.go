package markup

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// A place is the kind of text that the stream has reached.
type place int

const (
	inProse   place = iota
	inChannel       // of harmony, other than the final one
	inWrapper
	inInvoke
	inValue
)

// markup parts a stream into prose, calls and what is dropped.
type markup struct {
	shown []byte
	calls []invocation

	place   place
	code    code
	pending string // could be the start of a tag
	// block holds calls until their outermost tag closes.
	block   []invocation
	wrapped bool
	dsml    bool
}

type invocation struct {
	name      string
	arguments []argument
}

type argument struct {
	tag
	value []byte
}

func (m *markup) idle() bool { return m.place == inProse && m.pending == "" }

// quoting reports whether the byte next would be prose that is quoted as code.
func (m *markup) quoting(next byte) bool { return m.place == inProse && m.code.quotes(next) }

// read takes the next piece of the stream. What is still open after the last
// piece was cut off, and is dropped.
func (m *markup) read(text string, last bool) {
	text, m.pending = m.pending+text, ""
	for text != "" {
		n := strings.IndexByte(text, '<')
		if n < 0 {
			n = len(text)
		}
		if n == 0 && !m.quoting('<') {
			ahead := text[:min(len(text), maxTag)]
			s := scanner{rest: ahead}
			t := s.tag(m.place >= inWrapper && !m.dsml)
			if s.short && !last && len(ahead) < maxTag {
				m.pending = text
				return
			}
			if m.follow(t) {
				text = text[len(ahead)-len(s.rest):]
				continue
			}
			if s.short && last && m.place >= inWrapper {
				return
			}
		}
		n = max(n, 1)
		m.text(text[:n])
		text = text[n:]
	}
}

// text takes in something that is not a tag.
func (m *markup) text(text string) {
	switch m.place {
	case inChannel:
	case inValue:
		arguments := m.block[len(m.block)-1].arguments
		newest := &arguments[len(arguments)-1]
		newest.value = append(newest.value, text...)
	case inWrapper, inInvoke:
		// Prose here shows that the tag was only mentioned, and must not be lost.
		if text = strings.TrimLeft(text, whitespace); text == "" {
			return
		}
		m.place, m.block = inProse, nil
		fallthrough
	default:
		m.code.read(text)
		m.shown = append(m.shown, text...)
	}
}

// follow acts on a tag, and reports whether it was one where it stands.
func (m *markup) follow(t tag) bool {
	switch {
	case t.kind == notATag:
		return false
	case m.place == inValue:
		if t.kind != parameter || !t.closing {
			return false
		}
		m.place = inInvoke
	case t.kind == header && t.name != "final":
		m.place, m.block = inChannel, nil
	case t.kind == header, t.kind == marker && t.closing && m.place == inChannel:
		m.place, m.block = inProse, nil
	case m.place == inChannel:
	case t.closing:
		m.close(t)
	default:
		m.open(t)
	}
	return true
}

func (m *markup) open(t tag) {
	switch {
	case t.kind == wrapper:
		m.place, m.block, m.wrapped, m.dsml = inWrapper, nil, true, t.dsml
	case t.kind == invoke:
		if m.place != inWrapper {
			// A call that never closed takes its block with it.
			m.block, m.wrapped, m.dsml = nil, m.wrapped && m.place == inInvoke, t.dsml
		}
		m.place, m.block = inInvoke, append(m.block, invocation{name: t.name})
	case t.kind == parameter && m.place == inInvoke:
		newest := &m.block[len(m.block)-1]
		m.place, newest.arguments = inValue, append(newest.arguments, argument{tag: t})
	}
}

func (m *markup) close(t tag) {
	switch {
	case t.kind == invoke && m.place == inInvoke && m.wrapped:
		m.place = inWrapper
	case t.kind == invoke && m.place == inInvoke, t.kind == wrapper && m.place == inWrapper:
		m.calls = append(m.calls, slices.DeleteFunc(m.block, func(c invocation) bool { return c.name == "" })...)
		fallthrough
	case t.kind == wrapper:
		m.place, m.block = inProse, nil
	}
}

// call returns the invocation as a call with no ID. MiniMax does not say which
// values are strings, so the tool's schema does.
func (c invocation) call(tools []event.ToolSpec) event.Call {
	var schema struct {
		Properties map[string]struct{ Type json.RawMessage }
	}
	if i := slices.IndexFunc(tools, func(t event.ToolSpec) bool { return t.Name == c.name }); i >= 0 {
		_ = json.Unmarshal(tools[i].Schema, &schema) // with no schema, every value is a string
	}
	args := map[string]json.RawMessage{}
	for _, a := range c.arguments {
		declared := string(schema.Properties[a.name].Type)
		literal := a.literal || !a.dsml && (declared == "" || strings.Contains(declared, `"string"`))
		if args[a.name] = a.value; literal || !json.Valid(a.value) {
			args[a.name] = encode(string(a.value))
		}
	}
	return event.Call{Name: c.name, Args: string(encode(args))}
}

func encode[T string | map[string]json.RawMessage](v T) json.RawMessage {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // strings and valid JSON always encode
	return json.RawMessage(strings.TrimSpace(text.String()))
}
