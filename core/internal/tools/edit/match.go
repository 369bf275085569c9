package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/text/diff"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// A tolerance is how much a line may differ from the model's spelling of it.
// Each is tried only if the ones before it match nowhere.
type tolerance int

const (
	exact       tolerance = iota // but for the line ending
	typography                   // and trailing space, and the style of quotes and dashes
	indentation                  // and leading space
	tolerances
)

// key returns what of a line, without its ending, counts at this tolerance.
func (t tolerance) key(line string) string {
	if t >= typography {
		line = strings.TrimRight(strings.Map(textfile.Plain, line), " \t\r")
	}
	if t >= indentation {
		line = strings.TrimLeft(line, " \t")
	}
	return line
}

// A document is a text in which runs of whole lines are looked for.
type document struct {
	lines []string
	keyed [tolerances][]string
	work  effort
}

func (d *document) keys(t tolerance) []string {
	if d.keyed[t] == nil {
		d.keyed[t] = t.keys(bare(d.lines))
	}
	return d.keyed[t]
}

// keys overwrites lines with their keys.
func (t tolerance) keys(lines []string) []string {
	for i, line := range lines {
		lines[i] = t.key(line)
	}
	return lines
}

// find returns each line at which want starts.
func (d *document) find(want []string, t tolerance) (starts []int) {
	have, want := d.keys(t), t.keys(slices.Clone(want))
	for i := 0; i+len(want) <= len(have) && !d.work.spent(); i++ {
		same := sameLines(have[i:], want)
		d.work += effort(1 + same)
		if same == len(want) {
			starts = append(starts, i)
		}
	}
	return starts
}

// sameLines returns how many lines a and b start with alike.
func sameLines(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// lineNumbers spells the first few of some lines, which count from 0.
func lineNumbers(lines []int) string {
	const most = 10
	var numbers []string
	for _, line := range slices.Compact(slices.Clone(lines)) {
		if len(numbers) == most {
			numbers = append(numbers, "…")
			break
		}
		numbers = append(numbers, strconv.Itoa(line+1))
	}
	return strings.Join(numbers, ", ")
}

// A missError says that the lines a model quoted are not in a file.
type missError struct {
	what string
	want []string
}

func (e *missError) Error() string { return e.what }

// advice says what to do next, and quotes the part of text, which has its keys
// masked, that is most like the lines wanted.
func (e *missError) advice(text string) string {
	const shown, width = 20, 200
	if strings.Contains(text, secret.Marker) && strings.Contains(strings.Join(e.want, "\n"), secret.Marker) {
		return secret.Marker + " stands for a key that is hidden from you; quote only the text beside it"
	}
	doc := document{lines: diff.Lines(text)}
	have, want := doc.keys(indentation), indentation.keys(slices.Clone(e.want))
	start, ok := nearest(have, want)
	if !ok {
		return "nothing there is like it, so read the file again"
	}
	// Of a long passage, show the part where it first goes wrong.
	from := start + max(0, sameLines(have[start:], want)%len(want)-shown/2)
	rows := []string{"the nearest text is:"}
	for i := from; i < min(from+shown, start+len(want), len(have)); i++ {
		line, _ := chomp(doc.lines[i])
		at := strings.Index(line, want[i-start][:min(len(want[i-start]), 12)])
		rows = append(rows, fmt.Sprintf("%d\t%s", i+1, textfile.Clip(line, at, width)))
	}
	return strings.Join(rows, "\n")
}

// nearest returns where in have the most text of want lines up.
func nearest(have, want []string) (start int, ok bool) {
	if len(have) == 0 {
		return 0, false
	}
	places := map[string][]int{}
	for j, line := range want[:min(len(want), 200)] {
		places[line] = append(places[line], j)
	}
	scores := make([]int, len(have))
	for i, line := range have {
		for _, j := range places[line] {
			scores[max(i-j, 0)] += len(line)
		}
	}
	const telling = 4 // more than a brace or two
	if j := slices.IndexFunc(want, func(line string) bool { return len(line) >= telling }); j >= 0 && slices.Max(scores) < telling {
		for i, line := range have[min(j, len(have)):] {
			scores[i] = likeness(line, want[j])
		}
	}
	best := slices.Max(scores)
	return slices.Index(scores, best), best >= telling
}

// likeness returns the length of the longest start and end of want that line holds.
func likeness(line, want string) int {
	start, end := 0, 0
	for step := len(want); step > 0; step /= 2 {
		if n := start + step; n <= len(want) && strings.Contains(line, want[:n]) {
			start = n
		}
		if n := end + step; n <= len(want) && strings.Contains(line, want[len(want)-n:]) {
			end = n
		}
	}
	if start+end < len(want)/3 {
		return 0
	}
	return start + end
}
