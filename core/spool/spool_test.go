package spool

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
)

const key = "sk-test-0123456789abcdefghijklmnopqrs"

var build = Shape{Limit: 8192}

func newFolder(t testing.TB) Folder {
	return Folder{Path: filepath.Join(t.TempDir(), "spools"), Keys: []string{key}}
}

// spooled passes output through a spool in writes of the given size.
func spooled(f Folder, output string, size int, shape Shape) Preview {
	s := f.New()
	for piece := range slices.Chunk([]byte(output), size) {
		_, _ = s.Write(piece)
	}
	return s.Finish(shape)
}

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i+1)
	}
	return b.String()
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSmallOutputIsCleanedAndLeavesNoFile(t *testing.T) {
	for name, tt := range map[string]struct{ raw, want string }{
		"empty":         {"", ""},
		"plain":         {"a\tb\n\nc", "a\tb\n\nc"},
		"colour":        {"\x1b[1;31mred\x1b[0m é\n", "red é\n"},
		"CRLF":          {"a\r\nb\r\r\n", "a\nb\n"},
		"progress":      {"1%\r50%\r\x1b[K100%\ndone\n", "100%\ndone\n"},
		"spinner":       {"|\x1b[1G\x1b[0K/\x1b[1G\x1b[0Kok\n", "ok\n"},
		"overstrike":    {"N\bNA\bA\a\n", "NA\n"},
		"unclosed code": {"a\x1b]0;title\nb\n", "a\nb\n"},
		"legacy text":   {"caf\xe9 au lait\n", "caf\uFFFD au lait\n"},
		"NUL separated": {"a.go\x00b.go\x00", "a.go␀b.go␀"},
		"coloured key":  {"\x1b[31m" + key[:5] + "\x1b[m" + key[5:] + "\n", secret.Marker + "\n"},
		"long progress": {strings.Repeat("working\r", 20_000) + "done\n", "done\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			if got := spooled(f, tt.raw, 3, build); got != (Preview{Text: tt.want, Complete: true}) || got.Header() != "" {
				t.Errorf("got %+v, want the text %q alone", got, tt.want)
			}
			if files, _ := os.ReadDir(f.Path); len(files) > 0 {
				t.Errorf("left %v", files)
			}
		})
	}
}

func TestCutPreviewAccountsForEveryByte(t *testing.T) {
	notice := regexp.MustCompile(`(?s)^(.*)\[(\d+) bytes omitted, in lines (\d+)-(\d+)\]\n(.*)$`)
	for name, output := range map[string]string{
		"just over":     numbered("line %d", 1000),
		"many lines":    numbered("line %d é", 200_000),
		"one huge line": strings.Repeat("世界", 500_000),
	} {
		t.Run(name, func(t *testing.T) {
			p := spooled(newFolder(t), output, 70_001, build)
			parts := notice.FindStringSubmatch(p.Text)
			if parts == nil || len(p.Text) > build.Limit || len(p.Text) < build.Limit*9/10 || !utf8.ValidString(p.Text) {
				t.Fatalf("bad preview of %d bytes:\n%s", len(p.Text), p.Text)
			}
			head, tail := parts[1], parts[5]
			if !strings.HasPrefix(output, head) {
				head = strings.TrimSuffix(head, "\n")
			}
			if !strings.HasPrefix(output, head) || !strings.HasSuffix(output, tail) || head == "" || len(tail) < 3*len(head) {
				t.Errorf("want a head and a longer tail, got:\n%s", p.Text)
			}
			end := len(output) - len(tail)
			want := []int{end - len(head), strings.Count(head, "\n") + 1, strings.Count(output[:end-1], "\n") + 1}
			for i, n := range want {
				if parts[2+i] != strconv.Itoa(n) {
					t.Errorf("the notice has %v, want %v", parts[2:5], want)
				}
			}
			if read(t, p.Path) != output || p.Size != int64(len(output)) {
				t.Errorf("the file of %d bytes is not the output", p.Size)
			}
		})
	}
}

func TestAListingKeepsAsMuchOfItsStartAsOfItsEnd(t *testing.T) {
	p := spooled(newFolder(t), numbered("line %d", 5000), 70_001, Shape{Limit: 8192, Listing: true})
	if head, _, _ := strings.Cut(p.Text, "["); len(head) < len(p.Text)*2/5 {
		t.Errorf("the start has %d bytes of %d", len(head), len(p.Text))
	}
}

func TestFailureLinesAreKeptFromTheMiddle(t *testing.T) {
	// The lines that must be shown start with a star, which is not part of them.
	for name, failure := range map[string]string{
		"go test":    "*--- FAIL: TestSum (0.00s)\n*    sum_test.go:9: got 1, want 2",
		"go test -v": "=== RUN   TestSum\n*    sum_test.go:9: got 1, want 2\n*--- FAIL: TestSum (0.00s)",
		"go build":   "# example.com/x\n*./x.go:4:2: declared and not used: n",
		"go panic":   "*panic: runtime error: index out of range\n\ngoroutine 1 [running]:\n*main.main()\n*\t/x/main.go:8 +0x1d",
		"cargo test": "*test sum::adds ... FAILED",
		"rust panic": "*thread 'sum::adds' panicked at src/lib.rs:9:5:\n*assertion `left == right` failed\n*  left: 1",
		"rustc":      "*error[E0308]: mismatched types\n* --> src/main.rs:2:18",
		"pytest":     "*>       assert add(1) == 2\n*E       assert 1 == 2\n*FAILED test_sum.py::test_add - assert 1 == 2",
		"pytest -v":  "*test_sum.py::test_add FAILED   [ 50%]",
		"traceback":  "*Traceback (most recent call last):\n*  File \"x.py\", line 1, in <module>\n    f()\n*KeyError: 'k'",
		"jest":       "*  ● sum › adds\n\n*    expect(received).toBe(expected)",
		"jest list":  "*    ✕ adds (3 ms)",
		"node TAP":   "*not ok 2 - adds\n  ---\n  duration_ms: 1.2\n  type: 'test'\n  location: '/x/a.js:3:1'\n  failureType: 'testCodeFailure'\n*  error: '1 == 2'",
		"gcc":        "*x.c:3:5: error: expected ';' before 'return'",
		"tsc":        "*src/a.ts(1,7): error TS2322: Type 'string' is not assignable",
		"java":       "*Exception in thread \"main\" java.lang.NullPointerException\n*\tat A.main(A.java:3)",
		"make":       "*make: *** [Makefile:2: all] Error 1",
	} {
		t.Run(name, func(t *testing.T) {
			const n = 4000
			noise := numbered("ok   case%d handles error: FAILED ValueError: panic: x\nlog: ERROR 7 retrying, error: busy", n/2)
			output := noise + strings.ReplaceAll("\n"+failure, "\n*", "\n")[1:] + "\n" + noise
			p := spooled(newFolder(t), output, 4099, build)
			for i, line := range strings.Split(failure, "\n") {
				if text, ok := strings.CutPrefix(line, "*"); ok && !strings.Contains(p.Text, fmt.Sprintf("\n%d: %s\n", n+1+i, text)) {
					t.Fatalf("line %d, %q, is missing from:\n%s", n+1+i, text, p.Text)
				}
			}
		})
	}
}

func TestFailureIsFoundAtEveryBoundary(t *testing.T) {
	f, filler := newFolder(t), strings.Repeat("passed\n", maxWindow/6)
	for _, boundary := range []int{block - reach, block, maxWindow - reach, maxWindow} {
		for at := boundary - 12; at < boundary+2; at++ {
			before := filler[:at] + "\n"
			p := spooled(f, before+"--- FAIL: TestEdge\n"+filler[:edge], len(filler), build)
			if want := fmt.Sprintf("\n%d: --- FAIL: TestEdge\n", strings.Count(before, "\n")+1); !strings.Contains(p.Text, want) {
				t.Fatalf("at byte %d, %q is missing", at, want)
			}
		}
	}
}

func TestFailureSurvivesItsSurroundings(t *testing.T) {
	lines, long := numbered("line %d", 5000), strings.Repeat("é ", 100_000)
	for name, tt := range map[string]struct{ output, want string }{
		"colour":        {lines + "\x1b[31m\x1b[1mFAIL\x1b[0m a.test.js\r\n" + lines, "\n5001: FAIL a.test.js\n"},
		"one huge line": {long + "x.c: error: it broke " + long, "x.c: error: it broke"},
		"other faults":  {numbered("x.c:1: error: bad %x", 5000) + "--- FAIL: TestLate\n" + lines, "\n5001: --- FAIL: TestLate\n"},
		"repeats":       {numbered("error: retry %d", 5000) + "error: gave up\n" + lines, "\n5001: error: gave up\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if p := spooled(newFolder(t), tt.output, 1<<16, build); !strings.Contains(p.Text, tt.want) {
				t.Errorf("%q is missing from:\n%s", tt.want, p.Text)
			}
		})
	}
}

func TestBinaryOutputIsSavedButNotShown(t *testing.T) {
	for _, size := range []int{300, 1 << 20} {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		p := spooled(newFolder(t), string(data), 1<<16, build)
		if want := fmt.Sprintf("[%d bytes omitted, as they hold binary data]\n", size); p.Text != want || read(t, p.Path) != string(data) {
			t.Errorf("got %q, want %q and the data in the file", p.Text, want)
		}
	}
}

func TestKeysAreHiddenHoweverWritesDivideThem(t *testing.T) {
	f := newFolder(t)
	f.Keys = append(f.Keys, key+"-and-more", "short123")
	mask := secret.NewMask(f.Keys...)
	output := numbered("%d "+strings.Repeat("s", 999)+key+key+" "+key+"-and-more short123 sk-tes", 60)
	output += strings.Repeat("x", 3*sampleFrom) + key + strings.Repeat("x", 3*sampleFrom)
	for _, size := range []int{1, 2, 7, len(key), 1001, sampleFrom, sampleFrom + 1, sampleFrom + 17, len(output)} {
		p := spooled(f, output, size, build)
		if read(t, p.Path) != mask.Hide(output) || strings.Contains(p.Text, key[8:14]) {
			t.Errorf("writes of %d bytes leak a key or change other text", size)
		}
	}
}

func TestWritesThatEndLikeAKeyAreNotCopied(t *testing.T) {
	m, piece := masker{mask: secret.NewMask(key)}, []byte(strings.Repeat("x", 1<<20)+key[:5])
	copied := 0
	for range 3 {
		m.pass(piece, func(p []byte) {
			if len(p) > 0 && &p[len(p)-1] != &piece[len(piece)-6] {
				copied += len(p)
			}
		})
	}
	if copied > 4*len(key) {
		t.Errorf("%d bytes were copied", copied)
	}
}

func TestUnfinishedKeyIsNotShown(t *testing.T) {
	s := newFolder(t).New()
	_, _ = s.Write([]byte("key=" + key[:20]))
	if tail, running, end := s.Tail(10), s.Take(build).Text, s.Finish(build).Text; tail != "key=" || running != "key=" || end != secret.Marker {
		t.Errorf("got %q, %q and %q", tail, running, end)
	}
}

func TestEachPreviewHasOnlyNewOutput(t *testing.T) {
	s := newFolder(t).New()
	_, _ = s.Write([]byte("one\ntwo\ncaf\xc3"))
	if got := s.Take(build); got != (Preview{Text: "one\ntwo\ncaf"}) {
		t.Errorf("got %+v", got)
	}
	lines := numbered("line %d", 3000)
	_, _ = s.Write([]byte("\xa9\n" + lines + "panic: oh\n" + lines))
	if got := s.Tail(2); got != "line 2999\nline 3000" {
		t.Errorf("the tail is %q", got)
	}
	p := s.Take(build)
	if !strings.HasPrefix(p.Text, "é\n") || !strings.Contains(p.Text, "\n3004: panic: oh\n") || !strings.HasSuffix(p.Header(), "spool_complete: false") {
		t.Errorf("got %s\n%s", p.Header(), p.Text)
	}
	if got := s.Finish(build); got.Text != "" || !strings.HasPrefix(read(t, p.Path), "one\ntwo\ncafé\n") {
		t.Errorf("got %+v, or a file without the start", got)
	}
}

func TestOversizedFileKeepsHeadAndTail(t *testing.T) {
	const limit = 1 << 17
	s := newFolder(t).New()
	s.file.limit = limit
	output := numbered("line %d", 50_000) + "panic: lost\n" + numbered("line %d", 50_000)
	for piece := range slices.Chunk([]byte(output), 30_000) {
		if _, _ = s.Write(piece); s.file.size > limit {
			t.Fatalf("the file grew to %d bytes", s.file.size)
		}
	}
	p := s.Finish(build)
	saved := read(t, p.Path)
	notice, tail, _ := strings.Cut(saved[limit/2+1:], "\n")
	want := fmt.Sprintf("[%d bytes omitted]", len(output)-limit/2-len(tail))
	if saved[:limit/2] != output[:limit/2] || notice != want || len(tail) < limit/16 || !strings.HasSuffix(output, tail) {
		t.Errorf("got %q and a tail of %d bytes, want %q", notice, len(tail), want)
	}
	if !strings.Contains(p.Text, "50001: panic: lost") {
		t.Error("the failure went with the middle of the file")
	}
}

func TestMemoryDoesNotGrowWithOutput(t *testing.T) {
	s := newFolder(t).New()
	s.file.limit = 1 << 20
	defer s.Discard()
	piece := []byte(numbered("x.c:1: error: bad %x --- FAIL", 10_000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 200 {
		_, _ = s.Write(piece)
	}
	runtime.ReadMemStats(&after)
	if grown := after.TotalAlloc - before.TotalAlloc; grown > 10<<20 {
		t.Errorf("%d bytes of output allocated %d", 200*len(piece), grown)
	}
}

func TestUnwritableFolderCostsOnlyTheFile(t *testing.T) {
	p := spooled(Folder{Path: filepath.Join(os.DevNull, "x")}, numbered("line %d", 50_000), 4096, build)
	if p.Path != "" || !strings.HasPrefix(p.Header(), "spool_error: ") || !strings.HasSuffix(p.Text, "line 50000\n") {
		t.Errorf("got %q and %d bytes", p.Header(), len(p.Text))
	}
}

func TestBoundSavesOnlyOversizedText(t *testing.T) {
	f := newFolder(t)
	if p := f.Bound("a\r\n"+key, 1000); p.Text != "a\r\n"+secret.Marker || p.Path != "" {
		t.Errorf("got %+v", p)
	}
	text := numbered("line %d", 1000)
	p := f.Bound(text, 1000)
	if len(p.Text) > 1000 || read(t, p.Path) != text {
		t.Errorf("got %+v", p)
	}
	for _, path := range []string{f.Path, p.Path} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s is open to others (%v)", path, err)
		}
	}
}

func FuzzPreviewIsSafeAndBounded(f *testing.F) {
	f.Add("--- FAIL: x\r\n\x1b[31m✖ é\xff\x00", uint16(900), uint16(7), uint16(500))
	f.Add(key+" error: x", uint16(3000), uint16(4000), uint16(0))
	folder := Folder{Path: filepath.Join(os.DevNull, "x"), Keys: []string{key}}
	f.Fuzz(func(t *testing.T, text string, times, size, limit uint16) {
		output := strings.Repeat(text, min(int(times), 2*maxWindow/(len(text)+1)))
		shape := Shape{Limit: int(limit), Listing: limit%2 == 0}
		got := spooled(folder, output, int(size)+1, shape).Text
		if !utf8.ValidString(got) || len(got) > max(shape.Limit, MinLimit) || strings.ContainsAny(got, "\x1b\r\x00") || strings.Contains(got, key) {
			t.Errorf("bad preview of %d bytes: %q", len(got), got)
		}
	})
}

func BenchmarkScan(b *testing.B) {
	for name, line := range map[string]string{
		"prose":  "ok   suite/case%05d the parser reads each token from a buffer and returns an index when its input",
		"log":    "2026-01-02T10:11:12Z INFO server.Handle: GET '/items/%d' status=200 Elapsed=3ms From=10.0.0.1:80",
		"errors": "ok   suite/case%05d the parser returns error: when its input ends before that block is closed",
	} {
		b.Run(name, func(b *testing.B) {
			piece, d, m := []byte(numbered(line, 5000)), digest{}, masker{mask: secret.NewMask(key)}
			b.SetBytes(int64(len(piece)))
			for b.Loop() {
				m.pass(piece, d.write)
			}
		})
	}
}
