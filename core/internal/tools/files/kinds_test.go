package files

import (
	"os"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

func TestAFolderIsListedWithoutWhatIsIgnoredOrHidden(t *testing.T) {
	s := start(t, tree{"d/b": "", "d/a/x": "", "d/.gitignore": "out\n", "d/out": "", "d/private": ""})
	s.cfg.Hidden = func(path string) bool { return strings.HasSuffix(path, "private") }
	s.expect(s.Read, args{"path": "d"}, "d: a folder of 3, not counting what is ignored\n.gitignore\na/\nb\n")
	s.expect(s.Read, args{"path": "d/", "offset": 2, "limit": 1}, "\na/\n[1 more not shown; continue with offset 3]")
}

func TestANameThatOnlyLooksTheSameIsFound(t *testing.T) {
	s := start(t, tree{"Ann’s/9.15\u202fAM.txt": "one\n", "re\u0301sume\u0301": "two\n", "a\u00a0b": "", "a\u202fb": ""})
	s.expect(s.Read, args{"path": "Ann's/9.15 AM.txt"}, "Ann’s/9.15\u202fAM.txt: lines 1-1 of 1\n1\tone")
	s.expect(s.Edit, args{"path": "résumé", "old_string": "two", "new_string": "2"}, "Updated")
	s.expect(s.Read, args{"path": "re\u0301sume\u0301"}, "1\t2")
	s.expect(s.Read, args{"path": "a b"}, "there is no such file")
}

const sampleNotebook = `{
 "cells": [
  {
   "cell_type": "code",
   "outputs": [{"data": {"image/png": "QUJD", "text/plain": ["<Figure>"]}}, {"ename": "KeyError", "evalue": "'x'"}],
   "source": [
    "name = \"caf\u00e9\"\n",
    "plot(1)"
   ]
  },
  {"cell_type": "markdown", "source": "See plot(2)"}
 ],
 "nbformat": 4
}
`

func TestANotebookReadsAsCells(t *testing.T) {
	s := start(t, tree{"n.ipynb": "\ufeff" + sampleNotebook, "broken.ipynb": "{\n"})
	s.expect(s.Read, args{"path": "n.ipynb"}, "1\t--- cell 1, code ---\n2\tname = \"café\"\n3\tplot(1)\n"+
		"4\t--- output: image/png, text/plain ---\n5\t<Figure>\n6\t--- output ---\n7\tKeyError: 'x'\n8\t--- cell 2, markdown ---\n9\tSee plot(2)\n")
	s.expect(s.Write, args{"path": "n.ipynb", "content": "{}"}, "you have not read all of it")
	s.expect(s.Read, args{"path": "broken.ipynb"}, "1\t{")
}

func TestAnEditToANotebookChangesOnlyTheCell(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n"} {
		saved := func(text string) string { return strings.ReplaceAll(text, "\n", ending) }
		s := start(t, tree{"n.ipynb": saved(sampleNotebook)})
		s.expect(s.Edit, args{"path": "n.ipynb", "old_string": "plot(", "new_string": "draw("}, "in 2 cells")
		s.expect(s.Edit, args{"path": "n.ipynb", "old_string": "absent", "new_string": "x"}, "no cell holds")
		s.expect(s.Edit, args{"path": "n.ipynb", "old_string": `"nbformat": 4`, "new_string": "x"}, "would break the notebook")
		s.expect(s.Edit, args{"path": "n.ipynb", "old_string": "\"café\"\nplot(1)", "new_string": "\"café\"\nif a < 1:\n\tplot(\"b\")"}, "Updated")
		s.expect(s.Patch, args{"input": "*** Begin Patch\n*** Update File: n.ipynb\n@@\n-See plot(2)\n+Done\n*** End Patch"}, "Updated")
		want := strings.NewReplacer(`"plot(1)"`, `"if a < 1:\n",`+"\n    "+`"\tplot(\"b\")"`, "See plot(2)", "Done").Replace(sampleNotebook)
		if got, _ := os.ReadFile(s.w.Abs("n.ipynb")); string(got) != saved(want) {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAPDFGoesOnlyToAModelThatTakesIt(t *testing.T) {
	s := start(t, tree{"a.pdf": "%PDF-1.4\n<</Type/Page>>", "long.pdf": "%PDF-1.4\n" + strings.Repeat("<</Type /Page>>", 101)})
	s.expect(s.Read, args{"path": "a.pdf"}, "pdftotext")
	s.cfg.PDFs = true
	if result := s.call(s.Read, args{"path": "a.pdf"}); len(result.Images) != 1 || !result.Images[0].IsPDF() {
		t.Errorf("got %+v", result)
	}
	s.expect(s.Read, args{"path": "long.pdf"}, "101 pages")
}

func TestRereadingAFileThatIsInContextCostsALine(t *testing.T) {
	text := strings.Repeat("some line\n", 50)
	s := start(t, tree{"f": text})
	read := func(callID string, a args, wantText bool) {
		t.Helper()
		s.Observe(event.Reply{Parts: []event.Part{{Kind: event.PartCall, Call: event.Call{ID: "own"}}}})
		result := s.call(s.Read, a)
		s.Observe(event.CallFinished{CallID: callID, Tool: readName, Result: result})
		if strings.Contains(result.Text(), "some line") != wantText || result.Failed() {
			t.Errorf("got %.80q", result.Text())
		}
	}
	whole := args{"path": "f"}
	read("a subagent's", whole, true)
	read("own", whole, true)
	read("own", whole, false)
	read("own", args{"path": "f", "offset": 1}, true)
	for _, r := range []event.Record{event.Compacted{}, event.Rewound{}, event.ContextReset{}} {
		s.Observe(r)
		read("own", whole, true)
		read("own", whole, false)
	}
	testtree.Must(t, os.WriteFile(s.w.Abs("f"), []byte(text+"more\n"), 0o600))
	read("own", whole, true)
}
