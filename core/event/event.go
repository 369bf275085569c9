// Package event defines the records of a session's log.
//
// The log is a session's only state. The next request, the transcript, the
// JSON events and every policy are folds over these records, so a record is
// immutable once it has been appended.
package event

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	// Decoding is most of a resume, and this does it several times as fast.
	quick "github.com/segmentio/encoding/json"
)

// FormatVersion is the version of the log format that this build writes.
const FormatVersion = 1

// A Record is one fact about a session. The types of this package are the only
// records, and they are always passed by value. A program keeps facts of its own
// in a [Custom] record.
type Record interface {
	// Type is the record's name in the log.
	Type() string
	sealed()
}

// Custom holds a fact of a program that embeds vtcode. Its policies see the
// record again when the session is resumed, and the model never does.
type Custom struct {
	// Name tells the program's kinds of record apart.
	Name string          `json:"name"`
	Data json.RawMessage `json:"data,omitempty"`
}

// CheckStorable returns an error unless a log could hold r and read it back.
func CheckStorable(r Record) error {
	if !slices.ContainsFunc(stored, func(d decoder) bool { return d.is(r) }) {
		return fmt.Errorf("a log cannot hold a %T; use event.Custom", r)
	}
	if custom, ok := r.(Custom); ok && custom.Data != nil && !json.Valid(custom.Data) {
		return fmt.Errorf("the data of the custom record %q is not JSON", custom.Name)
	}
	return nil
}

// An Entry is a record with its place in the log.
type Entry struct {
	// Seq counts stored entries from 1. It is 0 for a record that is only
	// delivered live, such as a [Delta].
	Seq int64
	// Parent is the Seq of the entry that this one follows, or 0 for the first.
	Parent int64
	Time   time.Time
	Record Record
}

// An Observer folds records into state of its own. It sees the same records,
// in the same order, live and on replay.
type Observer interface {
	Observe(Record)
}

type decoder struct {
	name   string
	is     func(Record) bool
	decode func([]byte) (Record, error)
}

func as[R Record]() decoder {
	var zero R
	is := func(r Record) bool {
		_, ok := r.(R)
		return ok
	}
	return decoder{zero.Type(), is, func(data []byte) (Record, error) {
		var r R
		err := quick.Unmarshal(data, &r)
		return r, err
	}}
}

// line is an entry as the file holds it.
type line[Data any] struct {
	Seq    int64     `json:"seq"`
	Parent int64     `json:"parent"`
	Time   time.Time `json:"time"`
	Type   string    `json:"type"`
	Data   Data      `json:"data"`
}

// Encode writes the entry to enc as one line of the log.
func (e Entry) Encode(enc *json.Encoder) error {
	return enc.Encode(line[Record]{e.Seq, e.Parent, e.Time, e.Record.Type(), e.Record})
}

// ErrUnknownType marks a sound line with a record that this build does not know.
var ErrUnknownType = errors.New("unknown record type")

// Decode reads one line of the log. The entry keeps no reference to data.
func Decode(data []byte) (Entry, error) {
	var l line[json.RawMessage]
	if err := quick.Unmarshal(data, &l); err != nil {
		return Entry{}, err
	}
	if l.Seq < 1 || l.Type == "" {
		return Entry{}, errors.New("the line is not an entry")
	}
	for _, d := range stored {
		if d.name == l.Type {
			r, err := d.decode(l.Data)
			if err == nil {
				r, err = withFormerFields(r, l.Data)
			}
			return Entry{l.Seq, l.Parent, l.Time, r}, err
		}
	}
	return Entry{}, fmt.Errorf("%w %.40q", ErrUnknownType, l.Type)
}
