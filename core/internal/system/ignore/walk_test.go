package ignore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

// walked returns the files below root, apart from ignore files.
func walked(t *testing.T, w tool.Workspace, root string) (names []string) {
	var mu sync.Mutex
	_, err := Walk(t.Context(), w, w.Abs(root), func(path string, entry fs.DirEntry) bool {
		mu.Lock()
		defer mu.Unlock()
		if !entry.IsDir() && !strings.HasSuffix(path, "ignore") {
			names = append(names, w.Show(path))
		}
		return true
	})
	testtree.Must(t, err)
	slices.Sort(names)
	return names
}

func TestIgnoreFilesApplyWhereTheyShould(t *testing.T) {
	for name, c := range map[string]struct {
		tree                  testtree.Tree
		workspace, root, want string
	}{
		"without Git": {tree: testtree.Tree{".gitignore": "a", "d/.ignore": "b", "a": "", "b": "", "d/a": "", "d/b": "", "d/c": ""}, want: "b d/c"},
		"deeper wins": {tree: testtree.Tree{".gitignore": "*.x", "d/.gitignore": "!a.x", "a.x": "", "d/a.x": "", "e/a.x": ""}, want: "d/a.x"},
		"ours wins":   {tree: testtree.Tree{".ignore": "!a", "d/.gitignore": "*", "d/a": "", "d/b": ""}, want: "d/a"},
		"BOM, CRLF":   {tree: testtree.Tree{".gitignore": "\ufeffa\r\nb\r\n", "a": "", "b": "", "c": ""}, want: "c"},
		"links":       {tree: testtree.Tree{"d/a": "", "d/up": "-> .."}, want: "d/a d/up"},
		"up to the repository": {
			tree:      testtree.Tree{".gitignore": "c", "r/.git/HEAD": "", "r/.git/info/exclude": "a", "r/.gitignore": "/w/b", "r/w/a": "", "r/w/b": "", "r/w/c": ""},
			workspace: "r/w", want: "c",
		},
		"up to the workspace": {tree: testtree.Tree{".gitignore": "b", "w/.gitignore": "a", "w/d/a": "", "w/d/b": ""}, workspace: "w", root: "d", want: "d/b"},
		"asked for by name":   {tree: testtree.Tree{".gitignore": "*", "d/e/a": ""}, root: "d/e", want: "d/e/a"},
		"nested repository":   {tree: testtree.Tree{".gitignore": "a", ".ignore": "b", "r/.git/HEAD": "", "r/a": "", "r/b": ""}, want: "r/a"},
		"linked worktree": {
			tree:      testtree.Tree{"m/info/exclude": "a", "m/worktrees/w/commondir": "../..\n", "w/.git": "gitdir: ../m/worktrees/w\n", "w/a": "", "w/b": ""},
			workspace: "w", want: "b",
		},
	} {
		w := tool.Workspace(c.tree.Make(t).Abs(c.workspace))
		if got := strings.Join(walked(t, w, c.root), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPatternsMeanWhatTheyDoToGit(t *testing.T) {
	git := testenv.Program(t, "git")
	tree := testtree.Tree{}
	for _, dir := range []string{"", "a/", "a/b/", "a/a/b/", "x/b/c/"} {
		for _, name := range []string{"f.go", "f.txt", "keep", "c1", "#n", "!n", "s ", "{p,q}", "p", "[x]"} {
			tree[dir+name] = ""
		}
	}
	w := tree.Make(t)
	run := func(args ...string) string {
		cmd := exec.Command(git, args...)
		cmd.Dir, cmd.Env = string(w), []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		testtree.Must(t, err)
		return string(out)
	}
	run("init", "-q")
	for _, patterns := range []string{
		"*.go", "/f.go", "b/", "keep/", "a/b", "/a/*.txt", "**/b", "**/a/b/f.go", "a/**/f.go", "a/**\n!a/keep", "a/**/", "a/*\n!a/b",
		"*\n!*/\n!*.go", "a\n!a/keep", "#n", `\#n`, `\!n`, `s\ `, "p  ", "{p,q}", `\[x\]`, "[!f]*", "c[0-9]", "c[[:digit:]]",
		"f.???", "f**", "**.go", "**", "/**/keep", "*/f.go", "[", "/", "!",
	} {
		testtree.Tree{".gitignore": patterns + "\n"}.Write(t, w)
		want := slices.DeleteFunc(strings.Split(run("ls-files", "-z", "--others", "--exclude-standard"), "\x00"),
			func(name string) bool { return name == "" || name == ".gitignore" })
		if got := walked(t, w, ""); !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", patterns, got, want)
		}
	}
}

func TestCancellingStopsTheWalk(t *testing.T) {
	tree := testtree.Tree{}
	for i := range 200 {
		tree[fmt.Sprint(i)] = ""
	}
	w := tree.Make(t)
	ctx, cancel := context.WithCancel(t.Context())
	var visits atomic.Int64
	_, err := Walk(ctx, w, string(w), func(string, fs.DirEntry) bool {
		cancel()
		return visits.Add(1) > 0
	})
	if !errors.Is(err, context.Canceled) || visits.Load() > maxWorkers {
		t.Errorf("%v after %d visits", err, visits.Load())
	}
}

func FuzzRules(f *testing.F) {
	f.Add("!/a/**/[b-c]*.{x}\\ \n#\n", "a/b")
	f.Fuzz(func(t *testing.T, text, name string) {
		s := scope{git: parse(nil, text, "/r")}
		path := join("/r", name)
		if s.ignores(path, filepath.Base(path), false) && !strings.Contains(text, "!") && !s.ignores(path, filepath.Base(path), true) {
			t.Errorf("%q ignores the file %q but not such a folder", text, name)
		}
	})
}
