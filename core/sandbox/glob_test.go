//go:build unix

package sandbox

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

func TestGlobsThatShareAWalkFindWhatEachWouldAlone(t *testing.T) {
	names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "a.pem", ".env"}), 1, 4)
	parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "*", "*.pem", ".env", "[ab]", "{a,b}", "{a/b,.env}"}), 1, 3)
	scratch := t.TempDir()
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		base, err := os.MkdirTemp(scratch, "")
		if err != nil {
			t.Fatal(err)
		}
		var g globs
		for _, glob := range rapid.SliceOfN(parts, 1, 4).Draw(t, "globs") {
			start := rapid.SampledFrom([]string{"**/", "**/**/", "*/**/", ""}).Draw(t, "start")
			g.patterns = append(g.patterns, fspath.Pattern{Base: base, Glob: start + strings.Join(glob, "/")})
		}
		for _, path := range rapid.SliceOfN(names, 1, 5).Draw(t, "paths") {
			if err := os.MkdirAll(filepath.Join(base, filepath.Join(path...)), 0o700); err != nil {
				t.Fatal(err)
			}
			var want []string
			for _, p := range g.patterns {
				want = append(want, p.Search()...)
			}
			found := g.walk()
			if !slices.Equal(sortedSet(found), sortedSet(want)) {
				t.Fatalf("found %q, want %q", found, want)
			}
			if i := slices.IndexFunc(found, func(path string) bool { return !g.cover(path) }); i >= 0 {
				t.Fatalf("%s is found but not covered", found[i])
			}
		}
	})
}

func sortedSet(paths []string) []string { return slices.Compact(slices.Sorted(slices.Values(paths))) }

func TestAKeptFolderIsListedAgainWhenOnlyItsTimeWasPutBack(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.host("mkdir -p app/keys")
	g := globs{patterns: []fspath.Pattern{{Base: s.Workspace, Glob: "**/*.pem"}}}
	awaitStamp(t, s.Workspace+"/app/keys")
	if found := g.walk(); len(found) > 0 {
		t.Fatalf("found %q", found)
	}
	s.host("touch -r app/keys ../time; touch app/keys/new.pem; touch -r ../time app/keys")
	awaitStamp(t, s.Workspace+"/app/keys")
	if found := g.walk(); !slices.Equal(found, []string{s.Workspace + "/app/keys/new.pem"}) {
		t.Errorf("found %q", found)
	}
}

func awaitStamp(t *testing.T, folder string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); stampOf(folder) == (stamp{}); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal(folder, "has no stamp")
		}
	}
}
