package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
)

func TestOnlyRequestsAboutTheMemoryAreTaken(t *testing.T) {
	for want, messages := range map[intent][]string{
		remember: {
			"remember that we use pnpm", "Please remember I prefer tabs.", "Remember: always run make lint", "remember this: port 8080",
			"can you remember that I'm on macOS?", "remember my name is Ada", "remember that a, b and c\nare generated",
		},
		rememberAnswer: {"remember it", "Remember this!", "please remember that for next time.", "remember that, please"},
		forget:         {"forget that I use tabs and spaces", "forget my name", "Forget the rule about pnpm.", "forget: port, host", "forget everything"},
		noIntent: {
			"", "remember", "remember to run the tests", "Remember, don't touch the tests", "remember that bug from earlier?",
			"do you remember that function?", "remember when we changed the parser", "rememberMe is broken", "I forget how this works",
			"forget it", "forget that.", "forget it, do X instead", "forget about the cache and fix Y", "forget that, use the other one",
			"forget the cache. Fix Y", "forget it just use a map", "don't forget the docs", "remember that " + strings.Repeat("x", maxRequest),
		},
	} {
		for _, message := range messages {
			if got := classify(message); got != want {
				t.Errorf("%.60q: got %d, want %d", message, got, want)
			}
		}
	}
}

func TestProposalsAreChecked(t *testing.T) {
	lines, keys := []string{"- one", "- two"}, secret.NewMask("hunter2-hunter2")
	for reply, want := range map[string]change{
		"Sure:\n```json\n{\"add\": [\"- a\\nb\", \"a b\", \"two\"], \"remove\": [1, 1]}\n```": {Add: []string{"- a b"}, Remove: []string{"- one"}},
		`{"add": [], "remove": []}`: {},
	} {
		if got, err := parseChange(reply, lines, keys); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, %v", reply, got, err)
		}
	}
	for _, reply := range []string{
		"I will remember.", `{"add": "text"}`, `{"remove": [0]}`, `{"remove": [3]}`, `{"add": [" "]}`, `{"add": ["a\u001b[2J"]}`,
		`{"add": ["a\u202eb"]}`, `{"add": ["it is hunter2-hunter2"]}`, `{"add": ["ghp_` + strings.Repeat("a1", 18) + `"]}`,
		`{"add": ["` + strings.Repeat("x", maxFact+1) + `"]}`, `{"add": [` + strings.Repeat(`"x",`, maxAdded) + `"x"]}`,
	} {
		if got, err := parseChange(reply, lines, keys); err == nil {
			t.Errorf("%.60q was taken as %q", reply, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"add": ["a\nb"], "remove": [1]}`)
	f.Fuzz(func(t *testing.T, reply string) {
		classify(reply)
		c, _ := parseChange(reply, []string{"- one"}, secret.NewMask("hunter2-hunter2"))
		if added := strings.Join(c.Add, ""); strings.ContainsAny(added, "\r\n\x1b") || strings.Contains(added, "hunter2-hunter2") || len(c.Remove) > 1 {
			t.Errorf("got %q", c)
		}
	})
}

func holding(t *testing.T, content string) File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "MEMORY.md")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return File(path)
}

func TestChangeKeepsTheRestOfTheFileOrFailsWhole(t *testing.T) {
	full := strings.Repeat("- fact\n", maxLines)
	for name, c := range map[string]struct {
		before string
		change change
		after  string // "" if it fails
	}{
		"edited on Windows": {"\ufeff# Mine\r\n\r\n- a\r\n- b", change{[]string{"- c"}, []string{"- a"}}, "# Mine\r\n\r\n- b\r\n- c\r\n"},
		"changed meanwhile": {"- a\n", change{[]string{"- c"}, []string{"- gone"}}, ""},
		"full":              {full, change{Add: []string{"- more"}}, ""},
		"over-full":         {"- a\n" + full + "- z\n", change{Remove: []string{"- a"}}, full + "- z\n"},
		"a summary yields":  {"- Session 20260101-101010-a: s\n" + full[7:], change{Add: []string{"- fact"}}, full},
	} {
		f := holding(t, c.before)
		err := f.apply(c.change)
		got, _ := os.ReadFile(string(f))
		if c.after == "" && (err == nil || string(got) != c.before) || c.after != "" && (err != nil || string(got) != c.after) {
			t.Errorf("%s: got %.80q, %v", name, got, err)
		}
	}
}

func TestOnlyTheStartOfALongFileIsRead(t *testing.T) {
	for content, want := range map[string]int{strings.Repeat("x\n", 300): 200, strings.Repeat(strings.Repeat("x", 999)+"\n", 30): 25} {
		if lines, more, err := holding(t, content).Read(); len(lines) != want || !more || err != nil {
			t.Errorf("got %d lines, %v, %v; want %d", len(lines), more, err, want)
		}
	}
}

func TestSummariesReplaceOnlyOlderSummaries(t *testing.T) {
	f := holding(t, "- Session cookies: secure\n")
	for i := range 2 * (maxSummaries + 2) {
		if err := f.summarize(fmt.Sprintf("20260101-1010%02d-a", i/2), fmt.Sprint(i)); err != nil {
			t.Fatal(err)
		}
	}
	lines, _, _ := f.Read()
	if len(lines) != 1+maxSummaries || !slices.Equal(lines[:2], []string{"- Session cookies: secure", "- Session 20260101-101002-a: 5"}) {
		t.Errorf("got %q", lines)
	}
}

func TestConcurrentChangesAllLand(t *testing.T) {
	f := holding(t, "")
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if err := f.apply(change{Add: []string{fmt.Sprint("- ", i)}}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if lines, _, _ := f.Read(); len(lines) != 8 {
		t.Errorf("got %q", lines)
	}
}
