//go:build unix

package main

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestTerminalReviewRevertsAHunkAndSendsAComment(t *testing.T) {
	p := newPane(t)
	p.model("run", `seq 30 | sed 's/^2$/two/; s/^29$/many/' >list.md`)
	p.model("say", "Edited.")
	p.model("say", "Understood.")
	p.visit("seq 30 >list.md; git init -q; git add .; git commit -qm one; vtcode --sandbox off --full-auto", idle)
	p.enter("spell them")
	p.sees("Edited list.md (+2 -2)", "2 + two", "Edited.", idle)

	p.enter("/diff turn")
	p.sees("1 file (+2 -2)", "hunk 1/2")
	p.press("n", "r")
	p.sees("Revert hunk 2 of 2 in list.md?")
	p.press("y")
	p.sees("1 file (+1 -1)", "Reverted")
	if text := p.read("list.md"); !strings.HasPrefix(text, "1\ntwo\n") || !strings.HasSuffix(text, "28\n29\n30\n") {
		t.Errorf("the file holds %q", text)
	}

	p.press("g", "Down", "c")
	p.sees("Comment on list.md")
	p.enter("Use a capital")
	p.sees("s sends 1 comment")
	p.press("s")
	p.sees("Understood.", idle)
	told := string(p.server.Requests()[2].Body)
	if !strings.Contains(told, "+two\\nUse a capital") || !strings.Contains(told, "reverted some in: list.md") {
		t.Errorf("sent %s", told)
	}

	p.enter("/rewind undo")
	p.choose("Files only", "Enter")
	if p.sees("Restored list.md"); !strings.Contains(p.read("list.md"), "many") {
		t.Error("the hunk did not come back")
	}
}

func TestTerminalAttachesTheClipboardsImage(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("it would read the real clipboard")
	}
	p := newPane(t)
	var picture bytes.Buffer
	p.check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	p.check(os.WriteFile(filepath.Join(p.dir, "../xclip"), []byte("#!/bin/sh\ncat ../clipboard\n"), 0o700))
	p.visit(`DISPLAY=:none PATH="$PWD/..:$PATH" vtcode`, idle)
	p.press("C-v")
	p.sees("the clipboard holds no image")
	p.check(os.WriteFile(filepath.Join(p.dir, "../clipboard"), picture.Bytes(), 0o600))
	p.press("C-v")
	p.sees("› @/", ".png")
	p.exchange("what is it?", "Black.")
	p.sees("1 image")
}
