//go:build unix

package changes

import (
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
)

// described runs a command, and returns the diffs that were logged for it.
func (f *fixture) described(script string) map[string]string {
	f.command(script)
	logged, _ := store.Last[event.FilesChanged](f.Tracker.Log)
	diffs := map[string]string{}
	for _, c := range logged.Changes {
		diffs[c.Path] = c.Diff
	}
	return diffs
}

func TestWhatACommandChangesIsLoggedWithItsDiff(t *testing.T) {
	eachWay(t, "echo one >a; echo old >gone; echo secret >hidden", func(f *fixture) {
		diffs := f.described("echo two >a; rm gone; echo " + testKey + " >new; echo other >hidden")
		f.expect(diffs["a"], "@@ -1 +1 @@\n-one\n+two\n")
		f.expect(diffs["gone"], "@@ -1 +0,0 @@\n-old\n")
		f.expect(diffs["new"], "@@ -0,0 +1 @@\n+[redacted key]\n")
		f.expect(diffs["hidden"], "")
		f.expect(f.described("echo three >a")["a"], "@@ -1 +1 @@\n-two\n+three\n")
	})
}

func TestLoggedDiffsAreBounded(t *testing.T) {
	f := newFixture(t, "")
	diffs := f.described("seq 50000 >a; seq 50000 >b")
	if size := len(diffs["a"]) + len(diffs["b"]); size > maxDescription+100 || !strings.HasSuffix(diffs["b"], "in /diff\n") {
		t.Errorf("%d bytes were logged", size)
	}
	f.Unattended = true
	f.expect(f.described("echo x >c")["c"], "")
}

func TestABinaryFileOnEitherSideHasNoDiff(t *testing.T) {
	f := newFixture(t, `printf 'a\0b\n' >was; echo text >becomes`)
	diffs := f.described(`echo text >was; printf 'a\0b\n' >becomes`)
	if len(diffs) != 2 || diffs["was"]+diffs["becomes"] != "" {
		t.Errorf("the diffs are %q", diffs)
	}
}
