//go:build unix

package changes

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

func TestEveryWriteIsSyncedWithinTheDelay(t *testing.T) {
	root := testtree.Tree{"a": ""}.Make(t)
	synctest.Test(t, func(t *testing.T) {
		var s syncer
		for _, name := range []string{"a", "removed", "."} {
			s.wrote(root.Abs(name))
			time.Sleep(syncDelay)
			synctest.Wait()
			if left := s.take(); len(left) > 0 {
				t.Errorf("not synced: %v", left)
			}
		}
	})
}

func TestAFailedSyncIsTriedAgain(t *testing.T) {
	path := testtree.Tree{"loop": "-> loop"}.Make(t).Abs("loop")
	var s syncer
	s.wrote(path)
	if err := s.sync(); err == nil || fmt.Sprint(s.take()) != "["+path+"]" {
		t.Errorf("it is no longer pending, after %v", err)
	}
}

func TestPresentReadsOnlyFilesAndLinks(t *testing.T) {
	f := newFixture(t, "mkdir d; printf text >a; ln -s a link; dd if=/dev/zero of=big bs=1 count=1 seek=70000000 2>/dev/null")
	for name, want := range map[string]string{"a": "text true <nil>", "link": "a true <nil>", "none": " false <nil>", "d": "d is a folder", "big": "big is " + tooLarge.missing()} {
		content, err := Present(f.Workspace.Abs(name))
		if got := fmt.Sprintf("%s %t %v", content.Data, content.Exists(), err); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
