package verify

import (
	"io/fs"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

func TestOnlyDocumentationIsNotCode(t *testing.T) {
	root := testtree.Tree{}.Make(t)
	files := classifier{workspace: root, root: root}
	for file, want := range map[string]bool{
		"NOTES.md": false, "docs/guide/a.RST": false, "pkg/README.md": false, "README": false, "docs/notes.txt": false, "../outside.c": false,
		"doc/a.md": false, "README.txt": false, "readme.py": true,
		"prompts/greet.md": true, "data.txt": true, "docs/requirements.txt": true, "docs/conf.py": true, "testdata/README.md": true,
	} {
		if got := files.isCode(file); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}

func TestStartingFilesShowTheOriginals(t *testing.T) {
	root := testtree.Tree{"kept": "kept", "edited": "new", "added": "added"}.Make(t)
	was := func(name string, kind event.ChangeKind) changes.Original {
		return changes.Original{Path: root.Abs(name), Kind: kind, Mode: 0o644, Read: func() ([]byte, error) { return []byte("old " + name), nil }}
	}
	start := newStartingFiles(classifier{workspace: root, root: root}, []changes.Original{
		was("edited", event.FileUpdated), was("added", event.FileAdded), was("gone/file", event.FileDeleted),
	})
	seen := ""
	testtree.Must(t, fs.WalkDir(start, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = fs.ReadFile(start, name)
			seen += string(content) + ";"
		}
		return err
	}))
	if _, err := fs.Stat(start, "added"); err == nil || seen != "old edited;old gone/file;kept;" {
		t.Errorf("saw %q, and the added file: %v", seen, err)
	}
}

func TestASlowSuiteIsRememberedUntilItFinishesQuickly(t *testing.T) {
	v := &Verifier{Config: Config{StateDir: t.TempDir()}}
	for _, step := range []struct {
		took           time.Duration
		finished, slow bool
	}{{time.Minute, true, false}, {3 * time.Minute, false, true}, {time.Second, false, true}, {time.Second, true, false}} {
		if v.noteDuration("make test", step.took, step.finished); v.isSlow("make test") != step.slow {
			t.Errorf("after %+v", step)
		}
	}
}

func TestTheSuiteLineIsReadAsModelsWriteIt(t *testing.T) {
	for reply, want := range map[string]string{
		"Done.\nSUITE: make all": "make all", "**Suite:** `rspec spec/*`\r\n": "rspec spec/*", "`SUITE: ./t`": "./t", "SUITE: none": "", "The suite: fine": "",
	} {
		if got, _ := cutSuiteLine(reply); got != want {
			t.Errorf("%q: got %q", reply, got)
		}
	}
}
