package skills

import (
	"slices"
	"sort"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// An Entry is one line of a list for the model.
type Entry struct{ Label, Description string }

// List returns a line for each entry, in about size bytes. It shortens the longest
// descriptions first, to at most maxDescription bytes, and leaves entries out only
// once their labels alone do not fit.
func List(entries []Entry, size, maxDescription int) (list string, leftOut []Entry) {
	lengthWith := func(entries []Entry, width int) (total int) {
		for _, e := range entries {
			total += len("\n- : ") + len(e.Label) + min(len(e.Description), width)
		}
		return total
	}
	count := sort.Search(len(entries), func(i int) bool { return lengthWith(entries[:i+1], 0) > size })
	width := sort.Search(maxDescription, func(width int) bool { return lengthWith(entries[:count], width+1) > size })

	var text strings.Builder
	for _, e := range entries[:count] {
		text.WriteString("\n- " + e.Label)
		if width > 0 {
			text.WriteString(": " + textfile.Clip(e.Description, 0, width))
		}
	}
	return text.String(), slices.Clone(entries[count:])
}
