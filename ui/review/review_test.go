package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/diff"
	"github.com/vtcode-go/vtcode/ui/terminal"
	"github.com/vtcode-go/vtcode/ui/theme"
)

func sample() []event.FileChange {
	return []event.FileChange{
		{Path: "cart.go", Kind: event.FileUpdated, Added: 2, Removed: 1, Diff: "@@ -1,2 +1,2 @@\n same\n-a - b\n+a + b\n@@ -20 +20,2 @@\n end\n+more\n"},
		{Path: "logo.png", Kind: event.FileUpdated, Diff: "It is a binary file.\n"},
		{Path: "new.go", Kind: event.FileAdded, Added: 100, Diff: "@@ -0,0 +1,100 @@\n" + strings.Repeat("+line\n", 99) + "+last\n"},
	}
}

// A reviewer presses keys, and notes what the screen asks for.
type reviewer struct {
	testing.TB
	*Screen
	width, height int
	asked         []string
}

func newReviewer(t testing.TB, changes []event.FileChange) *reviewer {
	r := &reviewer{TB: t, width: 80, height: 24}
	note := func(facts ...any) { r.asked = append(r.asked, strings.TrimSpace(fmt.Sprintln(facts...))) }
	r.Screen = New(theme.New(theme.Mono, 0), &diff.Format{}, []string{"turn", "branch"}, Actions{
		Load: func(scope string) {
			r.Show(scope, changes, map[string]error{"branch": errors.New("there is no main")}[scope])
		},
		Revert: func(scope string, c event.FileChange, hunk int) { note("revert", scope, c.Path, hunk) },
		Send:   func(message string) bool { note(message); return true },
		Edit:   func(path string, line int) { note("edit", path, line) },
		Close:  func() { note("close") },
	})
	r.Select("turn")
	r.text()
	return r
}

func (r *reviewer) text() string {
	screen := tcell.NewSimulationScreen("")
	if err := screen.Init(); err != nil {
		r.Fatal(err)
	}
	defer screen.Fini()
	screen.SetSize(r.width, r.height)
	root := r.Layout(r.width, r.height)
	root.SetRect(0, 0, r.width, r.height)
	root.Draw(screen)
	var text strings.Builder
	for y := range r.height {
		for x := range r.width {
			cell, _, _ := screen.Get(x, y)
			text.WriteString(cell)
		}
		text.WriteString("\n")
	}
	return text.String()
}

// press takes the names of keys, or text after a colon, separated by commas.
func (r *reviewer) press(keys string) {
	for key := range strings.SplitSeq(keys, ",") {
		in := terminal.Input{Name: key}
		if text, typed := strings.CutPrefix(key, ":"); typed {
			in = terminal.Input{Text: text}
		}
		r.Press(in)
		r.text()
	}
}

func (r *reviewer) sees(texts ...string) {
	r.Helper()
	for _, text := range texts {
		if screen := r.text(); !strings.Contains(screen, text) {
			r.Errorf("%q is not on the screen:\n%s", text, screen)
		}
	}
}

func TestKeysMoveThroughFilesAndHunks(t *testing.T) {
	for keys, want := range map[string]string{
		"x":                 "▶   2 - a - b",
		"n":                 "▶  21 + more",
		"n,n":               "logo.png · file 2/3",
		"Right,p":           "▶  21 + more",
		"Right,Right,Right": "new.go · file 3/3 · hunk 1/1",
		"Right,Right,G":     "▶  100 + last",
		"Right,Right,PgDn":  "▶   16 + line",
		"G,Down":            "▶ It is a binary file.",
		"/,:LAST,Enter":     "▶  100 + last",
		"/,:absent,Enter":   "Not found: absent",
		"Tab":               "cannot be shown: there is no main",
		"Tab,Tab":           "3 files (+102 -1)",
	} {
		r := newReviewer(t, sample())
		r.press(keys)
		r.sees(want)
	}
}

func TestRevertIsConfirmedFirst(t *testing.T) {
	for keys, want := range map[string][]string{
		"n,r,:y":           {"revert turn cart.go 1"},
		"R,:y":             {"revert turn cart.go -1"},
		"Right,r,:y":       {"revert turn logo.png -1"},
		"Right,Right,r,:y": {"revert turn new.go -1"},
		"r,:n,R,Esc":       nil,
		"Tab,r,:y":         nil,
	} {
		r := newReviewer(t, sample())
		if r.press(keys); !slices.Equal(r.asked, want) {
			t.Errorf("%s asked for %q", keys, r.asked)
		}
	}
}

func TestCommentsGoAsOneMessage(t *testing.T) {
	r := newReviewer(t, sample())
	r.press("n,c,:Why?,Enter,p,c,:dropped,Enter,c,Ctrl+U,Enter,Down,c,:Overflow,Enter,c,:s,Enter")
	r.sees("■ Why?", "■ Overflows", "s sends 2 comments")
	r.press("Right,c,:Too big,Enter,s")
	const want = `I reviewed the changes. Please address these comments.

cart.go:2
> -a - b
> +a + b
Overflows

cart.go:21
> +more
Why?

logo.png
Too big`
	if !slices.Equal(r.asked, []string{want, "close"}) || r.Comments() > 0 {
		t.Errorf("asked for %q", r.asked)
	}
}

func TestClickOpensAFileInEitherLayout(t *testing.T) {
	for _, width := range []int{80, 160} {
		r := newReviewer(t, sample())
		r.width = width
		r.text()
		r.Click(5, 3)
		r.sees("› A new.go")
	}
}

func TestFilesThatFollowAShortDiffFillTheScreen(t *testing.T) {
	r := newReviewer(t, sample())
	r.sees("cart.go · file 1/3", "It is a binary file.", "─ new.go ─", "3 + line")
	r.Click(5, 19)
	r.sees("new.go · file 3/3")
}

func TestNoSizeOfWindowBreaksTheScreen(t *testing.T) {
	r := newReviewer(t, sample())
	for _, size := range [][2]int{{0, 0}, {1, 1}, {3, 30}, {120, 2}, {40, 12}} {
		r.width, r.height = size[0], size[1]
		r.press("n,PgDn,c,:x,Enter,r,Esc,Up,Left,Left")
	}
	r.sees("cart.go", "▶")
}

func BenchmarkOpening2000Files(b *testing.B) {
	changes := slices.Repeat(sample()[:1], 2000)
	for b.Loop() {
		newReviewer(b, changes)
	}
}
