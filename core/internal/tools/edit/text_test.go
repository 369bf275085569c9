package edit

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

// edited returns the bytes of a file after op, or "error: " and the error.
func edited(data string, op Op) string {
	f := &file{after: state{data: data}}
	if err := (&Plan{mask: secret.NewMask("sk-0123456789")}).change(f, op); err != nil {
		return "error: " + err.Error()
	}
	return f.after.data
}

// expect compares a file's bytes exactly, and an error by a part of it.
func expect(t *testing.T, name, got, want string) {
	t.Helper()
	part, isError := strings.CutPrefix(want, "error: ")
	expected := got == want || isError && strings.HasPrefix(got, "error: ") && strings.Contains(got, part)
	if !expected {
		t.Errorf("%s:\n got %q\nwant %q", name, got, want)
	}
}

func TestReplacing(t *testing.T) {
	for name, c := range map[string]struct{ file, old, new, want string }{
		"part of a line":        {"x := 1 // one\n", "1", "2", "x := 2 // one\n"},
		"CRLF":                  {"a\r\nb\r\nc\r\n", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\nc\r\n"},
		"CRLF, from a newline":  {"a\r\nb\r\n", "\nb", "", "a\r\n"},
		"CRLF, last line":       {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"CRLF sent, LF file":    {"a\nb\n", "a\r\nb", "a\r\nc", "a\nc\n"},
		"mixed endings":         {"a\nb\r\nc\nd\r\n", "a\nb\nc\n", "a\nb\nx\nc\n", "a\nb\r\nx\r\nc\nd\r\n"},
		"endings on purpose":    {"a\r\nb\n", "a\r\n", "a\n", "a\nb\n"},
		"newline on purpose":    {"a", "a", "a\n", "a\n"},
		"BOM":                   {"\ufeffa\n", "a", "b", "\ufeffb\n"},
		"UTF-16":                {"\xff\xfea\x00\r\x00\n\x00", "a", "é\nb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x00"},
		"broken UTF-16":         {"\xfe\xff\x00a\xd8\x00", "a", "b", "error: not valid UTF-16"},
		"binary":                {"a\x00", "a", "b", "error: binary"},
		"cp1252 elsewhere":      {"caf\xe9\na\n", "a\n", "b\n", "caf\xe9\nb\n"},
		"cp1252 in context":     {"caf\xe9\nx\n", "caf\ufffd\nx", "caf\ufffd\ny", "caf\xe9\ny\n"},
		"cp1252, lines go":      {"caf\xe9\nx\n", "caf\ufffd\nx", "caf\ufffd", "caf\xe9\n"},
		"cp1252 overwritten":    {"caf\xe9 x\n", "caf\ufffd x", "caf\ufffd y", "error: would destroy"},
		"straight for curly":    {"“a”\nsay “b” now\n", "\"a\"\nsay \"b\"", "\"a\"\nshout", "“a”\nshout now\n"},
		"straight to curly":     {"it's\n", "it's", "it’s", "it’s\n"},
		"exact comes first":     {"“a”\n\"a\"\n", `"a"`, "b", "“a”\nb\n"},
		"trailing space":        {"a  \nb\n", "a\nb\n", "a\nc\n", "a  \nc\n"},
		"trailing space, parts": {"x a \t\r\nb c\r\n", "a\nb", "a\nd", "x a \t\r\nd c\r\n"},
		"spaces for tabs": {
			"\tif a {\n\t\tb()\n\t}\n", "    if a {\n        b()", "    if a {\n        for {\n            b()\n        }",
			"\tif a {\n\t\tfor {\n\t\t\tb()\n\t\t}\n\t}\n",
		},
		"one sample of tabs":    {"\t\ta\n", "    a", "    a\n      b\n  c", "\t\ta\n\t\t\tb\n\tc\n"},
		"tabs for spaces":       {"  a\n    b\n", "\ta\n\t\tb\n", "\ta\n\t\tb\n\t\t\tc\n", "  a\n    b\n      c\n"},
		"indentation left off":  {"    if a:\n        b\n", "if a:\n    b", "if a:\n    if c:\n        b", "    if a:\n        if c:\n            b\n"},
		"first line unindented": {"\ta {\n\t\tb\n\t}\n", "a {\n        b\n    }", "a {\n        b\n    }\n    c", "\ta {\n\t\tb\n\t}\n\tc\n"},
		"indented too far":      {"a\nb\n", "  a\n  b", "  a\n    c\n  b", "a\n  c\nb\n"},
		"twice":                 {"a\nb\na\n", "a", "c", "error: 2 places (lines 1, 3)"},
		"twice, overlapping":    {"}\n}\n}\n", "}\n}", "}", "error: 2 places (lines 1, 2)"},
		"twice, loosely":        {"\ta\n\t\ta\n", "  a", "  b", "error: 2 places (lines 1, 2)"},
		"nearest lines":         {"zero\nfirst\nsecond\n", "first\nsecund", "", "error: nearest text is:\n2\tfirst\n3\tsecond"},
		"nearest part":          {"zero\nx := compute(a, b)\n", "compute(a, c)", "", "error: \n2\tx := compute(a, b)"},
		"nearest is masked":     {"token = sk-0123456789\n", "token = old", "", "error: token = " + secret.Marker},
		"marker quoted":         {"token = sk-0123456789\n", "token = " + secret.Marker, "", "error: stands for a key"},
		"nothing like it":       {"a\n", "something", "", "error: read the file again"},
		"the same":              {"a\n", "a", "a", "error: are the same"},
		"empty old":             {"a\n", "", "b", "error: old_string is empty"},
		"blank old":             {"a\n\n", "  ", "b", "error: only white space"},
	} {
		expect(t, name, edited(c.file, Replace("", c.old, c.new, false)), c.want)
	}
}

func TestReplacingAll(t *testing.T) {
	expect(t, "exact", edited("aaaaa\r\naa\n", Replace("", "aa", "b\n", true)), "b\r\nb\r\na\r\nb\n\n")
	expect(t, "loose", edited("\ta\nx\n\t\ta\n", Replace("", "  a", "  b", true)), "\tb\nx\n\t\tb\n")
}

func TestRewritingKeepsTheFilesConventions(t *testing.T) {
	for name, c := range map[string]struct{ file, content, want string }{
		"CRLF and BOM":      {"\ufeffa\r\n", "b\nc\n", "\ufeffb\r\nc\r\n"},
		"BOM sent too":      {"\ufeffa\n", "\ufeffb\n", "\ufeffb\n"},
		"mixed":             {"a\r\nb\nc\r\n", "a\nb\nc\nd\n", "a\r\nb\nc\r\nd\r\n"},
		"final newline":     {"a\n", "b", "b\n"},
		"no final newline":  {"a\nb", "a\nc\n", "a\nc"},
		"empty before":      {"", "a\r\n", "a\r\n"},
		"empty after":       {"a\n", "", ""},
		"cp1252 as it read": {"\xe9\na\n", "\ufffd\nb\n", "error: would destroy"},
	} {
		expect(t, name, edited(c.file, Write("", c.content)), c.want)
	}
}

func TestPatching(t *testing.T) {
	const twins = "class A:\n  def f():\n    x\n  def g():\n    x\nclass B:\n  def f():\n    x\n"
	at := func(line int) string {
		lines := strings.SplitAfter(twins, "\n")
		lines[line-1] = "    y\n"
		return strings.Join(lines, "")
	}
	const change = "-    x\n+    y\n"
	for name, c := range map[string]struct{ file, hunks, want string }{
		"no first @@":           {"a\nb\n", " a\n-b\n+c\n", "a\nc\n"},
		"CRLF, no last newline": {"a\r\nb", "@@\n b\n+c\n", "a\r\nb\r\nc"},
		"last line goes":        {"a\nb", "@@\n a\n-b\n", "a"},
		"bare blank context":    {"a\n\nb\n", "@@\n a\n\n-b\n+c\n\n", "a\n\nc\n"},
		"blank past the end":    {"a\n", "@@\n-a\n+b\n \n", "b\n"},
		"context with no space": {"f {\n    a\n}\n", "@@\nf {\n    a\n+    b\n}\n", "f {\n    a\n    b\n}\n"},
		"context keeps bytes":   {"\t“\xe9” \n\ta\n", "@@\n     \"\ufffd\"\n-    a\n+    b\n", "\t“\xe9” \n\tb\n"},
		"ambiguous":             {twins, "@@\n" + change, "error: hunk 1 matches 3 places (lines 3, 5, 8)"},
		"anchor":                {twins, "@@ def g():\n" + change, at(5)},
		"part of an anchor":     {twins, "@@ def g @@\n" + change, at(5)},
		"ambiguous anchor":      {twins, "@@ def f():\n" + change, "error: 2 places (lines 3, 8)"},
		"twice below an anchor": {twins, "@@ class A:\n" + change, "error: 2 places (lines 3, 5)"},
		"stacked anchors":       {twins, "@@ class B\n@@   def f():\n" + change, at(8)},
		"anchor is context":     {twins, "@@ def g():\n   def g():\n" + change, at(5)},
		"unknown anchor":        {"a\n", "@@ nowhere\n-a\n+b\n", "b\n"},
		"only above the anchor": {"a\nb\n", "@@ b\n-a\n+c\n", "error: not below its @@ line"},
		"line numbers":          {twins, "--- a/f\n+++ b/f\n@@ -5,1 +5,1 @@\n" + change, at(5)},
		"wrong line numbers":    {twins, "@@ -1 +1 @@ def g():\n" + change, at(5)},
		"no guess by number":    {twins, "@@ -4 +4 @@\n" + change, "error: 3 places"},
		"end of file":           {twins, "@@\n" + change + "*** End of File\n", at(8)},
		"order decides":         {"x\nx\n", "@@\n-x\n+a\n@@\n-x\n+b\n", "a\nb\n"},
		"order does not":        {"x\nx\nx\n", "@@\n-x\n+a\n@@\n-x\n+b\n", "error: hunk 1 matches 2 places"},
		"context-only hunk":     {twins, "@@\n class B:\n@@\n" + change, at(8)},
		"out of order":          {"a\nb\n", "@@\n-b\n+d\n@@\n-a\n+c\n", "c\nd\n"},
		"shared context":        {"a\nb\nc\n", "@@\n-a\n+x\n b\n@@\n b\n-c\n+y\n", "x\nb\ny\n"},
		"overlapping":           {"a\nb\n", "@@\n-a\n-b\n@@\n-b\n+c\n", "error: the same lines"},
		"append":                {"a\n", "@@\n+b\n", "a\nb\n"},
		"into an empty file":    {"", "@@\n+a\n", "a\n"},
		"insert below anchor":   {"a\nb\n", "@@ a\n+x\n", "a\nx\nb\n"},
		"insert by number":      {"a\nb\n", "@@ -0,0 +1 @@\n+x\n", "x\na\nb\n"},
		"insert below nothing":  {"a\n", "@@ z\n+x\n", "error: the @@ line of hunk 1"},
		"unmatched":             {"first\nb\n", "@@\n first\n-c\n", "error: hunk 1 are not in the file; the nearest text is:\n1\tfirst\n2\tb"},
	} {
		ops, err := ParsePatch("*** Begin Patch\n*** Update File: f\n" + c.hunks + "*** End Patch")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		expect(t, name, edited(c.file, ops[0]), c.want)
	}
}

func TestAnEditTouchesOnlyItsSpan(t *testing.T) {
	text := rapid.SampledFrom([]string{"", "x", "\tx  ", "  “x”", "caf\xe9", "\ufffd", "}", "a\rb"})
	line := rapid.Custom(func(t *rapid.T) string {
		return text.Draw(t, "text") + rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
	})
	rapid.Check(t, func(t *rapid.T) {
		head := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark") + strings.Join(rapid.SliceOf(line).Draw(t, "above"), "")
		tail := strings.Join(rapid.SliceOf(line).Draw(t, "below"), "") + text.Draw(t, "last")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "local ending")
		indent := rapid.SampledFrom([]string{"\t", "    "}).Draw(t, "indent sent")
		words := rapid.SliceOfN(rapid.StringMatching(`[k-p]{1,3}`), 0, 4).Draw(t, "new")
		old := slices.Repeat([]string{"old"}, rapid.IntRange(1, 3).Draw(t, "old lines"))
		block := func(before string, words []string, after string) (text string) {
			for _, word := range words {
				text += before + word + after
			}
			return text
		}
		ops, err := ParsePatch(fmt.Sprintf("%s f\n%s%s%s", updateFile, block("-"+indent, old, "\n"), block("+"+indent, words, "\n"), endPatch))
		if err != nil {
			t.Fatal(err)
		}
		for _, op := range append(ops, Replace("f", block(indent, old, "\n"), block(indent, words, "\n"), false)) {
			if got, want := edited(head+block("\t", old, ending)+tail, op), head+block("\t", words, ending)+tail; got != want {
				t.Fatalf("%+v:\n got %q\nwant %q", op, got, want)
			}
		}
	})
}

func FuzzReplace(f *testing.F) {
	f.Add("\ta “b”\r\n\t\tc\n", "  a \"b\"\n    c", "d\n e", false)
	f.Fuzz(func(t *testing.T, text, old, repl string, all bool) {
		old, repl = strings.ToValidUTF8(old, ""), strings.ToValidUTF8(repl, "") // as they come from JSON
		_ = edited(text, Replace("", old, repl, all))
		if old == "" || old == repl || strings.Contains(text+old+repl, "\r") || !strings.Contains(text, old) {
			return
		}
		if got, err := replace(text, old, repl, true); err != nil || got.text != strings.ReplaceAll(text, old, repl) {
			t.Errorf("got %q, %v", got.text, err)
		}
	})
}
