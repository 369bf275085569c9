package stdio

import (
	"bytes"
	"sync"
)

// A Tail keeps the end of what is written to it. It is safe for concurrent use.
type Tail struct {
	// Size is the most bytes that String returns.
	Size int

	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if len(t.data) > 2*t.Size {
		t.data = append(t.data[:0], t.data[len(t.data)-t.Size-1:]...)
	}
	return len(p), nil
}

// String returns the last lines that fit. It never cuts one, since half a key
// would not be masked.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.data
	if over := len(text) - t.Size; over > 0 {
		_, text, _ = bytes.Cut(text[over-1:], []byte("\n"))
	}
	return string(text)
}
