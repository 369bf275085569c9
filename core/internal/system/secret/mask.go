// Package secret recognises keys, passwords and tokens, and masks them in text.
package secret

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Marker stands where a key was.
const Marker = "[redacted key]"

// A Mask is a set of keys to hide. The zero Mask hides nothing.
type Mask struct {
	keys    []string
	current func() Mask
}

// NewMask returns a mask for keys. It leaves out placeholders such as "ollama"
// or "not-needed", since hiding an ordinary word would corrupt text.
func NewMask(keys ...string) Mask {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !maskable(key) })
	// Longest first, so that a key which holds another is hidden whole.
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return Mask{keys: slices.Compact(keys)}
}

func maskable(key string) bool {
	return len(key) >= 12 || len(key) >= 8 && strings.ContainsAny(key, "0123456789!#%&*+=?@^")
}

// Following returns a mask that is, at each use, whatever current then returns.
func Following(current func() Mask) Mask { return Mask{current: current} }

// Keys returns the keys that the mask hides, longest first.
func (m Mask) Keys() []string {
	if m.current != nil {
		return m.current().Keys()
	}
	return m.keys
}

// With returns a mask that hides more keys.
func (m Mask) With(keys []string) Mask { return NewMask(slices.Concat(m.Keys(), keys)...) }

// Finds reports whether data holds a key.
func (m Mask) Finds(data []byte) bool {
	return slices.ContainsFunc(m.Keys(), func(key string) bool { return bytes.Contains(data, []byte(key)) })
}

// Hide returns text with each key replaced by [Marker].
func (m Mask) Hide(text string) string {
	for _, key := range m.Keys() {
		if strings.Contains(text, key) {
			text = strings.ReplaceAll(text, key, replacement(key))
		}
	}
	return text
}
