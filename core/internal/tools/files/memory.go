package files

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// memory holds what the model has seen of the latest version of each file.
//
// A long file takes several reads, so the digest of a read that left lines out
// is followed by those it showed, as in "9f86d081 1-800/2000".
type memory map[string]*reading

type reading struct {
	digest string
	whole  bool
	parts  []part
}

// A part is the lines first to last, from 1, of a file of total lines.
type part struct{ first, last, total int }

const partFormat = "%d-%d/%d"

func (m memory) learn(version event.FileVersion) {
	digest, lines, partial := strings.Cut(version.Digest, " ")
	r := m[version.Path]
	if r == nil || r.digest != digest {
		r = &reading{digest: digest}
		m[version.Path] = r
	}
	var p part
	if _, err := fmt.Sscanf(lines, partFormat, &p.first, &p.last, &p.total); err != nil || r.whole {
		r.whole = r.whole || !partial
		return
	}
	r.parts = append(r.parts, p)
	slices.SortFunc(r.parts, func(a, b part) int { return a.first - b.first })
	reached := 0
	for _, p := range r.parts {
		if p.first <= reached+1 {
			reached = max(reached, p.last)
		}
	}
	r.whole = reached >= p.total
}

// knows reports whether the model has seen all of the file that holds data.
func (m memory) knows(path, data string) bool {
	r := m[path]
	return r != nil && r.whole && r.digest == digestOf(data)
}

func digestOf(data string) string {
	h := sha256.New()
	_, _ = io.WriteString(h, data)
	return digest(h)
}

func digest(h hash.Hash) string { return fmt.Sprintf("%.16x", h.Sum(nil)) }

// version identifies p of the content that h has summed.
func (p part) version(path string, h hash.Hash) event.FileVersion {
	v := event.FileVersion{Path: path, Digest: digest(h)}
	if p.first > 1 || p.last < p.total {
		v.Digest += " " + fmt.Sprintf(partFormat, p.first, p.last, p.total)
	}
	return v
}

// isWhole reports whether a version stands for all of its file.
func isWhole(v event.FileVersion) bool { return !strings.Contains(v.Digest, " ") }
