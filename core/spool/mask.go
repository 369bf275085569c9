package spool

import (
	"bytes"
	"encoding/binary"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
)

const (
	// gram is the length of the samples that stand in for a search. A mask's
	// keys are all longer.
	gram     = 4
	gramBits = 14
	// sampleFrom is the size of write from which sampling pays for its table.
	sampleFrom = 16 << 10
	// telling is the length from which the start of a key is itself a secret.
	telling = 8
)

// A masker hides keys in a stream, however its writes divide them.
type masker struct {
	mask  secret.Mask
	held  []byte               // the end of the stream, while it could be the start of a key
	grams *[1 << gramBits]bool // by hash, every gram of every key
}

// pass takes the next bytes of the stream, and gives show those that are safe.
func (m *masker) pass(p []byte, show func([]byte)) {
	if len(m.held) > 0 {
		// One key's length settles what was held, so the rest need not be copied.
		seam := first(p, len(m.mask.Keys()[0]))
		m.release(append(m.held, seam...), show)
		if len(seam) == len(p) {
			return
		}
		p = p[len(seam)-len(m.held):]
	}
	m.release(p, show)
}

// release shows p with its keys hidden, and holds back an end that could start one.
func (m *masker) release(p []byte, show func([]byte)) {
	safe := p[:m.undecided(p)]
	if m.finds(safe) {
		show([]byte(m.mask.Hide(string(safe))))
	} else {
		show(safe)
	}
	m.held = append(m.held[:0], p[len(safe):]...)
}

// flush returns what was held back when the stream ended.
func (m *masker) flush() []byte {
	held := m.held
	m.held = nil
	if len(held) >= telling {
		return []byte(secret.Marker)
	}
	return held
}

// undecided returns where an unfinished key may start at the end of p.
func (m *masker) undecided(p []byte) int {
	cut := len(p)
	for _, key := range m.mask.Keys() {
		for i := max(0, len(p)-len(key)+1); i < cut; i++ {
			if string(p[i:]) == key[:len(p)-i] {
				cut = i
			}
		}
	}
	// A whole key may itself end as a key starts, and must not be parted.
	for _, key := range m.mask.Keys() {
		from := max(0, cut-len(key)+1)
		if i := bytes.Index(p[from:], []byte(key)); i >= 0 && from+i < cut {
			cut = from + i + len(key)
		}
	}
	return cut
}

// finds is Mask.Finds at many times the speed. It samples p at steps so short
// that any key covers a sample, and searches only around those that a key has.
func (m *masker) finds(p []byte) bool {
	keys := m.mask.Keys()
	if len(keys) == 0 || len(p) < sampleFrom {
		return m.mask.Finds(p)
	}
	if m.grams == nil {
		m.grams = new([1 << gramBits]bool)
		for _, key := range keys {
			for rest := []byte(key); len(rest) >= gram; rest = rest[1:] {
				m.grams[hashGram(rest)] = true
			}
		}
	}
	grams, reach, step := m.grams, len(keys[0]), len(keys[len(keys)-1])-gram+1
	for i := 0; i+gram <= len(p); i += step {
		if grams[hashGram(p[i:i+gram])] && m.mask.Finds(p[max(0, i-reach):min(len(p), i+reach)]) {
			return true
		}
	}
	return false
}

func hashGram(p []byte) uint32 { return binary.LittleEndian.Uint32(p) * 0x9e3779b1 >> (32 - gramBits) }
