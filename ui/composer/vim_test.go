package composer

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const vimSample = "fix the cart.total(a, \"b c\") now\n  then test it\nand stop"

// vimCases are keys, with ⎋ for Esc, and what they make of vimSample from its start.
func vimCases() map[string]string {
	const first, second, third = "fix the cart.total(a, \"b c\") now", "\n  then test it", "\nand stop"
	line := func(text string) string { return text + second + third }
	return map[string]string{
		"dw": line(first[4:]), "2dw": line(first[8:]), "d3w": line(first[12:]), "dwu": vimSample, "dw.": line(first[8:]),
		"cwmend⎋":    line("mend" + first[3:]),
		"cwa⎋w.":     line("a a" + first[7:]),
		"2WdW":       line("fix the \"b c\") now"),
		"eax⎋":       line("fixx" + first[3:]),
		"$bD":        line(first[:29]),
		"$x":         line(first[:31]),
		"$dw":        line(first[:31]),
		"fad$":       line("fix the c"),
		"fa;dT.":     line("fix the cart.al(a, \"b c\") now"),
		"dt(":        line(first[18:]),
		"f,ci(x⎋":    line("fix the cart.total(x) now"),
		"f,ci(.x⎋G.": line("fix the cart.total(.x) now"),
		"f,dab":      line("fix the cart.total now"),
		"ci\"x⎋":     line("fix the cart.total(a, \"x\") now"),
		"wdaw":       line("fix" + first[7:]),
		"wyiwP":      line("fix thethe" + first[7:]),
		"xp":         line("ifx" + first[3:]),
		"3~rX":       line("FIXX" + first[4:]),
		"jdd":        first + third,
		"Gdd":        first + second,
		"Gdk":        first,
		"dG":         "",
		"ddp":        second[1:] + "\n" + first + third,
		"GyyggP":     third[1:] + "\n" + vimSample,
		"J":          first + " then test it" + third,
		"jI-⎋A!⎋":    first + "\n  -then test it!" + third,
		"onew⎋Oold⎋": line(first + "\nold\nnew"),
		"Sx⎋":        line("x"),
		"dz":         vimSample,
	}
}

func vimEdit(text, keys string) (*Editor, *Vim) {
	e, v := &Editor{width: 200}, &Vim{Normal: true}
	e.Set(text)
	e.cursor = 0
	for _, key := range keys {
		if key == '⎋' {
			v.Press(e, "Esc", "")
		} else {
			v.Press(e, string(key), string(key))
		}
	}
	return e, v
}

func TestVimCommands(t *testing.T) {
	for keys, want := range vimCases() {
		if e, _ := vimEdit(vimSample, keys); e.Text() != want {
			t.Errorf("%s gave %q, want %q", keys, e.Text(), want)
		}
	}
}

func TestVimItselfAgrees(t *testing.T) {
	if os.Getenv("VTCODE_TEST_STRICT") != "1" {
		t.Skip("this test uses vim, and runs with VTCODE_TEST_STRICT=1")
	}
	dir := t.TempDir()
	for keys, want := range vimCases() {
		file, script := filepath.Join(dir, "draft"), filepath.Join(dir, "keys")
		err := errors.Join(os.WriteFile(file, []byte(vimSample+"\n"), 0o600),
			os.WriteFile(script, []byte(strings.ReplaceAll(keys+"⎋:wq\r", "⎋", "\x1b")), 0o600))
		vim := exec.CommandContext(t.Context(), "vim", "-u", "NONE", "-i", "NONE", "-N", "-n", "--not-a-term", "-s", script, file)
		vim.Env = []string{"HOME=" + dir, "TERM=dumb"}
		err = errors.Join(err, vim.Run())
		if got, _ := os.ReadFile(file); err != nil || strings.TrimSuffix(string(got), "\n") != want {
			t.Errorf("%s gave %q, want %q: %v", keys, got, want, err)
		}
	}
}

func TestVimRedoesAndTakesEscWithAKeyAsTwoKeys(t *testing.T) {
	e, v := vimEdit("one two", "dwu")
	v.Press(e, "Ctrl+R", "")
	v.Press(e, "A", "A")
	v.Press(e, "Alt+X", "")
	if e.Text() != "tw" || !v.Normal {
		t.Errorf("got %q", e.Text())
	}
}

func FuzzVimKeepsTheCursorInTheDraft(f *testing.F) {
	for keys := range vimCases() {
		f.Add(vimSample, keys)
		f.Add("", keys)
	}
	f.Fuzz(func(t *testing.T, text, keys string) {
		// Counts multiply, so a few more keys could ask for gigabytes.
		if len(keys) > 12 || len(text) > 100 || strings.ContainsAny(keys, "456789") {
			t.Skip()
		}
		if e, _ := vimEdit(text, keys); e.cursor < 0 || e.cursor > len(e.atoms) {
			t.Errorf("the cursor is at %d of %d", e.cursor, len(e.atoms))
		}
	})
}
