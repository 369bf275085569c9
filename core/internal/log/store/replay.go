package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/vtcode-go/vtcode/core/event"
)

// maxLine is well above the largest record that the limits on inputs allow.
const maxLine = 1 << 30

// A replay is a reading of a log's lines.
type replay struct {
	// last is the Seq of the last good entry.
	last int64
	// damaged counts the lines that were skipped, whole or in part.
	damaged int
	// size is how many bytes were read, and torn says that they end in no newline.
	size  int64
	torn  bool
	pages index
}

// Read gives fold the good entries of a session, as they are read. It changes
// nothing and takes no lock, so the session may be open elsewhere.
func (f Folder) Read(id string, fold func(iter.Seq[event.Entry])) (err error) {
	fold(func(yield func(event.Entry) bool) {
		more := true
		_, err = f.replay(id, func(e event.Entry) { more = more && yield(e) })
	})
	return err
}

// Check returns the error that reading a session would.
func (f Folder) Check(id string) error {
	_, err := f.replay(id, func(event.Entry) {})
	return err
}

func (f Folder) replay(id string, take func(event.Entry)) (r replay, err error) {
	if !f.has(id) {
		return r, missing(id)
	}
	file, err := os.Open(f.logPath(id))
	if err == nil {
		defer file.Close()
		err = r.read(file, func(e event.Entry) bool { take(e); return true })
	}
	if err == nil && r.last == 0 {
		err = errors.New("its log holds no readable record")
	}
	if err != nil {
		return r, fmt.Errorf("cannot read session %s: %w", id, err)
	}
	return r, nil
}

// read yields the good entries, and fails at one from a newer build.
func (r *replay) read(file io.Reader, yield func(event.Entry) bool) error {
	pieces := bufio.NewScanner(file)
	pieces.Buffer(make([]byte, 64<<10), maxLine)
	pieces.Split(scanPieces)
	lineDamaged := false
	for pieces.Scan() {
		piece := pieces.Bytes()
		r.size, r.torn = r.size+int64(len(piece)), piece[len(piece)-1] != '\n'
		damaged := piece[len(piece)-1] == 0
		if text := bytes.TrimRight(piece, "\x00\r\n"); len(text) > 0 {
			e, ok, err := r.decode(text)
			if err != nil {
				return fmt.Errorf("%w; it needs a newer vtcode", err)
			}
			damaged = damaged || !ok
			if ok && !yield(e) {
				return nil
			}
		}
		if damaged && !lineDamaged {
			r.damaged++
		}
		lineDamaged = (lineDamaged || damaged) && r.torn
		if !r.torn {
			r.pages.note(r.last, r.size)
		}
	}
	if errors.Is(pieces.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line of its log is over %d MiB, so vtcode did not write it", maxLine>>20)
	}
	return pieces.Err()
}

// scanPieces splits after a newline, and after NULs. A power cut can leave those
// in place of any bytes, newlines too, so one line may hold several entries.
func scanPieces(data []byte, atEOF bool) (int, []byte, error) {
	line, _, ended := bytes.Cut(data, []byte("\n"))
	switch nul := bytes.IndexByte(line, 0); {
	case nul >= 0:
		data = data[:len(line)-len(bytes.TrimLeft(line[nul:], "\x00"))]
	case ended:
		data = data[:len(line)+1]
	case !atEOF || len(data) == 0:
		return 0, nil, nil
	}
	return len(data), data, nil
}

// decode returns the next entry, unless the text is damaged.
func (r *replay) decode(text []byte) (e event.Entry, ok bool, err error) {
	if r.last == 0 {
		if err := checkFormat(text); err != nil {
			return e, false, err
		}
	}
	switch e, err = event.Decode(text); {
	case errors.Is(err, event.ErrUnknownType):
		return e, false, fmt.Errorf("its log has the %w", err)
	case err != nil || e.Seq <= r.last:
		return e, false, nil
	}
	r.last = e.Seq
	return e, true, nil
}

// checkFormat reads the one field that the first line has in every format.
func checkFormat(line []byte) error {
	var first struct {
		Data struct {
			Format int `json:"format"`
		} `json:"data"`
	}
	if json.Unmarshal(line, &first) == nil && first.Data.Format > event.FormatVersion {
		return fmt.Errorf("its log has format %d, and this build reads up to %d", first.Data.Format, event.FormatVersion)
	}
	return nil
}
