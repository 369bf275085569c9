package wire

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"reflect"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// A body is a request in pieces, which are sent without being joined.
type body [][]byte

func (b body) size() (n int) {
	for _, piece := range b {
		n += len(piece)
	}
	return n
}

func (b body) open() (io.ReadCloser, error) {
	pieces := net.Buffers(slices.Clone(b))
	return io.NopCloser(&pieces), nil
}

// An encoder builds requests, and keeps the encodings of the last one's messages
// so that the next costs only what it adds.
type encoder struct {
	config *Config
	format Format

	// These run in parallel. Each encoding starts with a comma.
	given, fitted []*llm.Message
	encoded       [][]byte
	sent          [][]piece

	sentTools []event.ToolSpec
}

// leaveOut has the next requests go without something.
func (e *encoder) leaveOut(l event.LeftOut) {
	if !reflect.DeepEqual(l, e.config.leftOut) {
		e.config.leftOut, e.config.sentFields = l, nil
		e.given, e.fitted, e.encoded, e.sent = nil, nil, nil, nil
	}
}

// pieces returns the keys of the wanted pieces of the last request, oldest first.
func (e *encoder) pieces(wanted func(piece) bool) (keys []string) {
	for _, p := range slices.Concat(e.sent...) {
		if wanted(p) {
			keys = append(keys, p.key)
		}
	}
	return keys
}

func (e *encoder) encode(req Request) (body, error) {
	if err := e.update(req.Messages); err != nil {
		return nil, err
	}
	req.Messages = e.fitted
	req = e.config.fitTools(req)
	e.sentTools = req.Tools
	head, err := appendJSON(nil, e.format.Head(req))
	if err != nil {
		return nil, err
	}
	const tail = "]}"
	head = head[len("{") : len(head)-len(tail)]

	start := []byte("{")
	if extra := e.config.Extra; extra.Name != "" && e.config.Sends(extra.Name) {
		start = fmt.Appendf(start, "%q:%s,", extra.Name, extra.JSON)
	}
	b := append(make(body, 0, len(e.encoded)+5), start, head)
	marker, marks := e.format.(CacheMarker)
	marks = marks && e.config.Sends("cache_control")
	first := 0
	if req.Previous != "" {
		first = len(e.encoded) - 1
	}
	for i := first; i < len(e.encoded); i++ {
		data := e.encoded[i]
		if i == first && bytes.HasSuffix(head, []byte("[")) {
			data = data[len(","):]
		}
		// The newest message extends the cache. The user message before it is
		// where the last request ended, which the provider would not find by
		// itself behind a large batch of calls.
		if marks && e.fitted[i].Role == llm.User && i >= len(e.encoded)-3 {
			b = append(b, marker.Mark(data)...)
		} else {
			b = append(b, data)
		}
	}
	return append(b, []byte(tail)), nil
}

// update encodes the messages from the first that differs from last time.
func (e *encoder) update(messages []*llm.Message) error {
	same := 0
	for same < min(len(messages), len(e.given)) && messages[same] == e.given[same] {
		same++
	}
	known := len(e.given)
	e.given = slices.Delete(e.given, same, known)
	e.fitted = slices.Delete(e.fitted, same, known)
	e.encoded = slices.Delete(e.encoded, same, known)
	e.sent = slices.Delete(e.sent, same, known)

	for i := same; i < len(messages); i++ {
		author := messages[i]
		if author.Role == llm.User && i > 0 {
			author = messages[i-1]
		}
		f := fitter{Config: e.config, index: i, own: e.config.wrote(author.Source)}
		f.fit(messages[i])
		fitted := &f.message
		var data []byte
		for _, item := range e.format.Items(fitted) {
			var err error
			if data, err = appendJSON(append(data, ','), item); err != nil {
				return err
			}
		}
		e.given, e.fitted = append(e.given, messages[i]), append(e.fitted, fitted)
		e.encoded, e.sent = append(e.encoded, data), append(e.sent, f.sent)
	}
	return nil
}

const bytesPerToken = 4

// tokens estimates the size of b, the last request, leaving out its images.
func (e *encoder) tokens(b body) int {
	n := b.size()
	for _, m := range e.fitted {
		for _, r := range m.Results {
			for _, image := range r.Images {
				n -= base64.StdEncoding.EncodedLen(len(image.Data))
			}
		}
		for _, p := range m.Parts {
			if p.Image != nil {
				n -= base64.StdEncoding.EncodedLen(len(p.Image.Data))
			}
		}
	}
	return n / bytesPerToken
}
