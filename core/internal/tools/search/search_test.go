package search

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

type tree = testtree.Tree

func call(ctx context.Context, cfg Config, args string) event.Result {
	action, err := New(func() Config { return cfg }).Prepare(json.RawMessage(args))
	if err != nil {
		return tool.Failure(err)
	}
	return action.Run(ctx, nil)
}

func TestSearching(t *testing.T) {
	const key = "sk-test-0123456789"
	root := tree{
		"outside/o": "far\n", "w/out": "-> ../outside", "w/o": "-> ../outside/o",
		"w/.gitignore": "/dist\n", "w/dist/x": "far\n", "w/.git/config": "far\n", "w/blob": "far\x00",
		"w/private/far": "far\n", "w/a/private": "far\n",
		"w/a/use.go":   "x := Parse()\n// reparse\n",
		"w/b/def.go":   "func (p *Parser) Next() {}\nfunc Parse() {}\n",
		"w/b/parse.ts": "",
		"w/.ci/run":    "a.b\naxb\r\n",
		"w/wide":       "\xff\xfeg\x00r\x00\xfc\x00n\x00", "w/bom": "\ufeffGRÜN\n", "w/latin": "Zed \xe9",
		"w/env": "token=" + key + "\n", "w/odd\nname": "oddity",
	}.Make(t)
	cfg := Config{
		Workspace: tool.Workspace(root.Abs("w")), Mask: secret.NewMask(key),
		Hidden: func(path string) bool { return strings.HasSuffix(path, "private") },
	}
	testtree.Must(t, exec.Command(testenv.Program(t, "mkfifo"), root.Abs("w/pipe")).Run())
	for args, want := range map[string]string{
		`{"query": "parse"}`: "4 matching lines in 2 files, 1 matching file name\nb/def.go:2:func Parse() {}\nb/parse.ts\n" +
			"b/def.go:1:func (p *Parser) Next() {}\na/use.go:\n1:x := Parse()\n2:// reparse\n",
		`{"query": "Parse(", "max_results": 1}`:             "2 matching lines in 2 files\nb/def.go:2:func Parse() {}\n[1 more not shown; narrow the search, or raise max_results]\n",
		`{"pattern": "a.b"}`:                                "1 matching line in 1 file\n.ci/run:1:a.b\n",
		`{"query": "^A\\Sb$", "regex": true}`:               "No matches",
		`{"query": "^a\\Sb$", "regex": true}`:               "2 matching lines in 1 file\n.ci/run:\n1:a.b\n2:axb\n",
		`{"query": "^grün", "regex": true}`:                 "2 matching lines in 2 files\nbom:1:GRÜN\nwide:1:grün\n",
		`{"query": "Zed"}`:                                  "1 matching line in 1 file\nlatin:1:Zed \ufffd\n",
		`{"query": "oddity"}`:                               "1 matching line in 1 file\n\"odd\\nname\":1:oddity\n",
		`{"query": "b/def"}`:                                "1 matching file name\nb/def.go\n",
		`{"query": "parse", "glob": "*.{ts,js}"}`:           "1 matching file name\n",
		`{"query": "parse", "glob": "!*.go"}`:               "1 matching file name\n",
		`{"query": "Parse", "glob": "a/**"}`:                "1 matching line in 1 file\na/use.go",
		`{"query": "Parse", "path": "a", "glob": "./*.go"}`: "1 matching line in 1 file\na/use.go",
		`{"query": "far"}`:                                  "No matches",
		`{"query": "far", "path": "dist"}`:                  "1 matching line in 1 file\ndist/x:1:far\n",
		`{"query": "far", "path": "o"}`:                     "1 matching line in 1 file\n" + root.Abs("outside/o") + ":1:far\n",
		`{"query": "far", "path": "private"}`:               "error: private: it is closed",
		`{"query": "token"}`:                                "1 matching line in 1 file\nenv:1:token=" + secret.Marker + "\n",
		`{"query": "sk-test"}`:                              "No matches",
		`{"query": "a|b", "path": "a"}`:                     "No matches in 1 file; ignored and binary files are skipped. The query was taken literally",
		`{"query": "x", "path": "none"}`:                    "error: none: there is no such file",
		`{"query": "x", "path": "pipe"}`:                    "error: pipe: it is a pipe",
		`{"query": "(", "regex": true}`:                     `error: the argument "query" is not an RE2`,
		`{"query": "a\nb"}`:                                 `error: the argument "query" must be a single line`,
		`{"query": "", "path": "b"}`:                        "2 matching file names\nb/def.go\nb/parse.ts\n",
		`{"glob": "*.go"}`:                                  "2 matching file names\na/use.go\nb/def.go\n",
		`{"glob": "*.rs"}`:                                  "No file matches",
		`{"query": "func Parse", "context": 3}`:             "1 matching line in 1 file\nb/def.go:\n1-func (p *Parser) Next() {}\n2:func Parse() {}\n",
		`{"query": "x := ", "-A": 1}`:                       "1 matching line in 1 file\na/use.go:\n1:x := Parse()\n2-// reparse\n",
		`{"query": "x", "glob": "["}`:                       `error: the argument "glob"`,
	} {
		if got := call(t.Context(), cfg, args).Text(); !strings.HasPrefix(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", args, got, want)
		}
	}
}

func TestFiftyHitsAreShownAndTheResultIsMarkedAsCut(t *testing.T) {
	r := call(t.Context(), Config{Workspace: tree{"f": strings.Repeat("x\n", 51)}.Make(t)}, `{"query": "x"}`)
	if !strings.Contains(r.Output, "\n50:x\n[1 more") || !r.Partial {
		t.Errorf("got %+v", r)
	}
}

func TestDefinitionsComeFirst(t *testing.T) {
	q, err := compile("load", false)
	testtree.Must(t, err)
	for line, want := range map[string]rank{
		"func (l *Loader) load() {":          definition,
		"    async def load(self):":          definition,
		"pub(crate) fn load() {":             definition,
		"export default function load() {":   definition,
		"export const load = () => {":        definition,
		"public final class Loader {":        definition,
		"#define LOAD 1":                     definition,
		"func run(load int) {":               signature,
		"    public static void load() {":    signature,
		"    const x = load()":               signature,
		"type: load":                         mention,
		"\treturn load()":                    mention,
		"// func load is called to start up": mention,
	} {
		if got := q.rank([]byte(line), q.needles[0].index([]byte(line))); got != want {
			t.Errorf("%q has rank %d, want %d", line, got, want)
		}
	}
}

func TestTheBestHitsAreTheSameHoweverFilesAreWalked(t *testing.T) {
	files, want := tree{"z/z": "func Hit() {}\n"}, "601 matching lines in 301 files\nz/z:1:func Hit() {}\n"
	for i := range 300 {
		files[fmt.Sprintf("%02d/%d", i/10, i%10)] = "Hit\nHit\n"
	}
	want += "00/0:\n1:Hit\n2:Hit\n00/1:1:Hit\n[597 more"
	cfg := Config{Workspace: files.Make(t)}
	for range 10 {
		if got := call(t.Context(), cfg, `{"query": "Hit", "max_results": 4}`).Text(); !strings.HasPrefix(got, want) {
			t.Fatalf("got %q", got)
		}
	}
}

func TestLongFilesAndLinesAreSearchedWholeAndShownInPart(t *testing.T) {
	long := strings.Repeat("x", 3*chunkSize-2) + "Needle" + strings.Repeat("y", 1000)
	cfg := Config{Workspace: tree{"f": strings.Repeat("some filler\n", 20_000) + long + "\nNeedle"}.Make(t)}
	want := "f:\n20001:…" + strings.Repeat("x", 80) + "Needle" + strings.Repeat("y", 154) + "…\n20002:Needle\n"
	if got := call(t.Context(), cfg, `{"query": "Needle"}`).Output; got != want {
		t.Errorf("got %q", got)
	}
	for window, limit := range map[int]int{0: 40_000, 4000: 4500} {
		cfg.Window = window
		got := call(t.Context(), cfg, `{"query": "filler", "max_results": 1e9}`).Text()
		if len(got) > limit || !strings.HasSuffix(got, "more not shown; narrow the search]\n") {
			t.Errorf("window %d: %d bytes", window, len(got))
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := call(ctx, cfg, `{"query": "Needle", "path": "f"}`); got.Status != event.StatusCancelled {
		t.Errorf("after cancelling: %+v", got)
	}
}

// disagreement compares the lines of text that a search finds with those that
// its expression matches.
func disagreement(expr, text string) error {
	q, err := compile(expr, true)
	if err != nil {
		return nil
	}
	s := &search{query: q, found: findings{limit: len(text) + 1}}
	(&scanner{search: s, line: 1}).chunk([]byte(text))
	var got, want []int
	for _, h := range s.found.lines {
		got = append(got, h.line)
	}
	for i, line := range slices.Collect(strings.Lines(text)) {
		if q.re.MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
			want = append(want, i+1)
		}
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("%q finds lines %v of %q, want %v", expr, got, text, want)
	}
	return nil
}

func TestTheAutomatonTurnsLinesAwayUntilItIsFull(t *testing.T) {
	q, err := compile(`^[A-Z][AB]*A[AB]{14}\d$`, true)
	testtree.Must(t, err)
	const match = "ZABBBBBBBBBBBBBB1"
	for _, line := range []string{"", "lower", " " + match, match + " "} {
		if q.automaton.admits([]byte(line)) {
			t.Errorf("%q was admitted", line)
		}
	}
	for i := range 4 * maxStates {
		line := "Z" + strings.NewReplacer("0", "A", "1", "B").Replace(fmt.Sprintf("%015b", i)) + "1"
		if !q.matches([]byte(line)) || len(q.automaton.states) > maxStates {
			t.Fatalf("%q was lost, or %d states are too many", line, len(q.automaton.states))
		}
	}
}

func TestShortcutsLoseNoMatch(t *testing.T) {
	pieces := []string{"a", "b", "ab", "B", "é", "É", "|", "|", "(a|bé)", "(?i:a)", "(?-i:b)", "[ab]", "[^a]", "*", "?", "+", "{2}", ".", "^", "$", "(?m:$)", `\b`, `\B`, `\s`, `\w`, `[^\s\S]`}
	rapid.Check(t, func(t *rapid.T) {
		expr := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "expr"), "")
		text := rapid.StringOfN(rapid.SampledFrom([]rune("aabbABéÉ \r\n\n")), 100, 1500, -1).Draw(t, "text")
		if err := disagreement(expr, text); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzShortcuts(f *testing.F) {
	f.Add(`(?i)fo+|ba[rz]\b`, "FOO\nbaz\r\nbazz")
	f.Fuzz(func(t *testing.T, expr, text string) {
		if err := disagreement(expr, text); err != nil && !strings.ContainsAny(text, "ſ\u212a") {
			t.Fatal(err)
		}
	})
}
