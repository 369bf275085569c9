package mdfile

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTextIsReadAsPeopleSaveIt(t *testing.T) {
	for data, wantGuess := range map[string]bool{
		"\ufeffcafé\r\n": false, "café\r": false, "caf\xe9\n": true, "\xff\xfec\x00a\x00f\x00\xe9\x00\n\x00": false,
	} {
		if text, guessed, err := Text([]byte(data)); text != "café\n" || guessed != wantGuess || err != nil {
			t.Errorf("%q gave %q, %v, %v", data, text, guessed, err)
		}
	}
}

func TestAListIsReadHoweverItIsWritten(t *testing.T) {
	for _, text := range []string{
		"paths: **/*.{a,b}, x/**",
		"Paths: \"**/*.{a,b}, x/**\"",
		"paths: [**/*.{a,b}, x/**]",
		"paths: ['**/*.{a,b}', \"x/**\"]",
		"paths:\n  - **/*.{a,b}\n  - \"x/**\"",
		"description: Use it: often.\n\n<example>\nuser: \"hi\" there\n</example>\nPATHS:\n- '**/*.{a,b}'\n- x/**",
	} {
		front, body, err := Split("\n--- \n" + text + "\n---\nBody\n---\n")
		if got := front.List("paths", ","); !slices.Equal(got, []string{"**/*.{a,b}", "x/**"}) || body != "Body\n---\n" || err != nil {
			t.Errorf("%q gave %q, %q, %v", text, got, body, err)
		}
	}
}

func TestKeysThatNobodyAskedForAreKnown(t *testing.T) {
	front, _, _ := Split("---\nmax_turns: 3\nuser-invocable: \"No\"\nhooks: {a: b}\ntools: {bash: true}\n---\n")
	if front.Line("maxTurns") != "3" || front.Flag("user-invocable", true) || len(front.List("tools", ",")) != 0 {
		t.Errorf("got %v", front)
	}
	if got := front.Unread(); !slices.Equal(got, []string{"hooks", "tools"}) {
		t.Errorf("got %q", got)
	}
}

func TestMentionsAreOutsideCode(t *testing.T) {
	text := "@a.md, **@b.md** (@c\\ d.md#top) me@mail.test `@no` ``x ` @no``\n````\n```\n@no\n````\n- @~/e.md.\n~~~sh\n@no"
	if got := Mentions(text); !slices.Equal(got, []string{"a.md", "b.md", "c d.md", "~/e.md"}) {
		t.Errorf("got %q", got)
	}
}

func TestCommentsAreDroppedOutsideCode(t *testing.T) {
	kept := "```\n<!-- code -->\n```\n<!-- open\nstill text\n"
	if got := WithoutComments("a\n<!-- one\ntwo -->\n<!-- x --> b\n" + kept); got != "a\nb\n"+kept {
		t.Errorf("got %q", got)
	}
}

func FuzzAnyFileIsReadOrRefused(f *testing.F) {
	f.Add([]byte("---\nname: &a x\ndescription: a: b\ntools: [*a]\n---\n@a `b` <!-- \xe9"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, _, _ := Text(data)
		front, body, _ := Split(text)
		front.List("tools", ", ")
		if !utf8.ValidString(text) || !strings.HasSuffix(text, body) || len(WithoutComments(body)) > len(body) || slices.Contains(Mentions(body), "") {
			t.Errorf("read %q as %q", text, body)
		}
	})
}
