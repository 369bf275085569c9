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
		var patterns []fspath.Pattern
		for _, glob := range rapid.SliceOfN(parts, 1, 4).Draw(t, "globs") {
			start := rapid.SampledFrom([]string{"**/", "**/**/", "*/**/", ""}).Draw(t, "start")
			patterns = append(patterns, fspath.Pattern{Base: base, Glob: start + strings.Join(glob, "/")})
		}
		searches := newSearches(patterns)
		for _, path := range rapid.SliceOfN(names, 1, 5).Draw(t, "paths") {
			if err := os.MkdirAll(filepath.Join(base, filepath.Join(path...)), 0o700); err != nil {
				t.Fatal(err)
			}
			var want []string
			for _, p := range patterns {
				want = append(want, p.Search()...)
			}
			found := runAll(searches)
			if !slices.Equal(sortedSet(found), sortedSet(want)) {
				t.Fatalf("found %q, want %q", found, want)
			}
			for _, path := range found {
				if !slices.ContainsFunc(patterns, func(p fspath.Pattern) bool { return p.Covers(path) }) {
					t.Fatalf("%s is found but not covered", path)
				}
			}
		}
	})
}

func runAll(searches []*search) (found []string) {
	for _, s := range searches {
		found = append(found, s.run()...)
	}
	return found
}

func sortedSet(paths []string) []string { return slices.Compact(slices.Sorted(slices.Values(paths))) }

func TestAKeptFolderIsListedAgainWhenOnlyItsTimeWasPutBack(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.host("mkdir -p app/keys")
	searches := newSearches([]fspath.Pattern{{Base: s.Workspace, Glob: "**/*.pem"}})
	awaitStamp(t, s.Workspace+"/app/keys")
	if found := runAll(searches); len(found) > 0 {
		t.Fatalf("found %q", found)
	}
	s.host("touch -r app/keys ../time; touch app/keys/new.pem; touch -r ../time app/keys")
	awaitStamp(t, s.Workspace+"/app/keys")
	if found := runAll(searches); !slices.Equal(found, []string{s.Workspace + "/app/keys/new.pem"}) {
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
