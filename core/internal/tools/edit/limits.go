package edit

import (
	"errors"
	"strings"
)

// MaxSize is the size in bytes of the largest file that can be edited.
const MaxSize = 64 << 20

// Nothing can interrupt the making of a plan, so these bound its time and memory.
const (
	maxLines = 2_000_000
	// maxFiles is how many sections a patch may have.
	maxFiles = 1000
	// maxPlaces is how often a file may hold the text to replace.
	maxPlaces = 100_000
	// maxEffort is about a second's worth.
	maxEffort = 1 << 28
)

var (
	errLarge  = errors.New("an edit takes files of up to 64 MiB and 2 million lines; change this one with a command")
	errCostly = errors.New("the text repeats too often, or has too many hunks for a file so long; edit less at a time, or use a command")
)

// fits reports whether a file that holds data can be edited.
func fits(data string) bool { return len(data) <= MaxSize && strings.Count(data, "\n") <= maxLines }

// effort counts the bytes or lines that a search has compared. Once it is spent,
// searches end early, and what they found means nothing.
type effort int

func (e effort) spent() bool { return e > maxEffort }

// allow returns an error if a search was cut short, or if putting repl in each
// place that it found would take too much memory.
func (e effort) allow(places int, repl string) error {
	switch {
	case e.spent() || places > maxPlaces:
		return errCostly
	case int64(places)*int64(len(repl)) > MaxSize:
		return errLarge
	}
	return nil
}
