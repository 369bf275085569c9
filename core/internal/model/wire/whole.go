package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"

	"github.com/vtcode-go/vtcode/core/event"
)

// receiveWhole reads the reply of a server that does not stream.
func (m *Model) receiveWhole(answer io.Reader, draft *Draft) (event.Reply, error) {
	data, err := io.ReadAll(io.LimitReader(answer, maxReply))
	if err != nil {
		return event.Reply{}, m.cut(err)
	}
	data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	if ParseFailure(data).declared {
		return event.Reply{}, m.notStream(data)
	}
	if !json.Valid(data) {
		return event.Reply{}, m.cut(io.ErrUnexpectedEOF)
	}
	switch progress, err := m.format.Decoder(draft).Whole(data); {
	case err != nil:
		return event.Reply{}, m.broken(err)
	case progress < Complete:
		return event.Reply{}, m.notStream(data)
	}
	return m.finish(draft)
}

// startsJSON skips white space, and reports whether a JSON value follows. The
// content type cannot say, since servers give either kind of answer the other's.
func startsJSON(answer *bufio.Reader) bool {
	for {
		next, err := answer.Peek(1)
		if err != nil || len(bytes.TrimSpace(next)) > 0 {
			return bytes.ContainsAny(next, "{[")
		}
		_, _ = answer.Discard(1) // which has been read
	}
}
