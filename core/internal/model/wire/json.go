package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strconv"

	"github.com/vtcode-go/vtcode/core/event"
)

// appendJSON appends the encoding of v to dst.
func appendJSON(dst []byte, v any) ([]byte, error) {
	buf := bytes.NewBuffer(dst)
	enc := json.NewEncoder(buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// Kept returns the Wire data of a part, or the zero T if it has none.
func Kept[T any](p event.Part) T {
	var kept T
	_ = json.Unmarshal(p.Wire, &kept)
	return kept
}

// DataURL returns an image as OpenAI's formats take it.
func DataURL(image event.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// Loose is a string that some servers send as another JSON value, whose text it
// then holds.
type Loose string

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Loose) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(l))
	}
	*l = Loose(data)
	return nil
}

// number returns the value as a finite number that is not negative, or else 0.
func (l Loose) number() float64 {
	if n, err := strconv.ParseFloat(string(l), 64); err == nil && n > 0 && n < 1e15 {
		return n
	}
	return 0
}
