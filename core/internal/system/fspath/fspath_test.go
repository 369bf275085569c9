//go:build unix

package fspath

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// newFolder makes a folder with files, and with links given as pairs of name and target.
func newFolder(t *testing.T, files []string, links ...string) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	for _, name := range files {
		must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	for link := range slices.Chunk(links, 2) {
		must(os.Symlink(link[1], filepath.Join(dir, link[0])))
	}
	return dir
}

func TestResolveGoesWhereTheSystemWould(t *testing.T) {
	dir := newFolder(t, []string{"a/b/file"}, "deep", "a/b", "dangling", "deep/../new", "top", "/", "loop", "loop")
	for path, want := range map[string]string{
		"deep/file":           "a/b/file",
		"deep/missing/file":   "a/b/missing/file",
		"deep/../other":       "a/other",
		"dangling":            "a/new",
		"top" + dir + "/deep": "a/b",
		"deep/../../loop":     "loop",
		"loop/file":           "loop/file",
	} {
		if got := Resolve(From(dir, path)); got != filepath.Join(dir, want) {
			t.Errorf("%s leads to %s, want %s", path, got, want)
		}
	}
	if _, links := (Resolver{}).Trace(dir + "/dangling"); !slices.Equal(links, []string{dir + "/dangling", dir + "/deep"}) {
		t.Errorf("the links are %q", links)
	}
}

func TestAChainOfLinksIsFollowedToItsEndOrCannotBeOpened(t *testing.T) {
	const length = maxLinks + 20
	links := []string{"link0", "new"}
	for i := 1; i < length; i++ {
		links = append(links, fmt.Sprint("link", i), fmt.Sprint("link", i-1))
	}
	dir := newFolder(t, nil, links...)
	for i := range length {
		if got := Resolve(fmt.Sprint(dir, "/link", i)); got != dir+"/new" && os.WriteFile(got, nil, 0o600) == nil {
			t.Fatalf("link%d resolves to %s, which leads on to another file", i, got)
		}
	}
}

func TestWithinGoesByWholeNames(t *testing.T) {
	for path, want := range map[string]bool{"/a/b": true, "/a/b/c": true, "/a/bc": false, "/a": false, "/a/B": ignoresCase} {
		if Within(path, "/a/b") != want || !Within(path, "/") {
			t.Errorf("%s: want %t", path, want)
		}
	}
}

func TestPatternMeansTheSameAfterBeingWrittenDown(t *testing.T) {
	files := []string{"w[1]/keys/a.pem", "w[1]/keys/a.txt", "w[1]/keys/old.pem/inner", "w[1]/b.pem", "w1/keys/c.pem"}
	dir := newFolder(t, files, "w[1]/link", "keys")
	rule := NewPattern(dir+"/w[1]", "link/*.pem")
	escaped, _ := ParseGlob(rule.String())
	unescaped, _ := ParseGlob(dir + "/w[1]/link/*.pem")
	for _, p := range []Pattern{rule, escaped, unescaped} {
		covered := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !p.Covers(filepath.Join(dir, name)) })
		if !slices.Equal(covered, []string{files[0], files[2]}) {
			t.Errorf("%#v covers %q", p, covered)
		}
		if found := p.Search(); !slices.Equal(found, []string{dir + "/w[1]/keys/a.pem", dir + "/w[1]/keys/old.pem"}) {
			t.Errorf("%#v finds %q", p, found)
		}
	}
}
