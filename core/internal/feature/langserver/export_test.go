package langserver

import (
	"slices"
	"testing"
	"time"
)

// SetWaits changes, for one test, how long an edit waits and how long a server may take.
func SetWaits(t *testing.T, edit, work time.Duration) {
	oldEdit, oldWork, oldNavigate := editWait, workTimeout, navigateTimeout
	t.Cleanup(func() { editWait, workTimeout, navigateTimeout = oldEdit, oldWork, oldNavigate })
	editWait, workTimeout, navigateTimeout = edit, work, 2*time.Minute
}

func TestAnErrorThatOnlyMovedIsNotNew(t *testing.T) {
	old := problems{"a": {{"a", 3, "moved"}, {"a", 9, "twice"}}}
	now := problems{"a": {{"a", 2, "twice"}, {"a", 5, "moved"}, {"a", 9, "twice"}}, "b": {{"b", 1, "moved"}}}
	if got, want := now.without(old).list(), []problem{{"a", 2, "twice"}, {"b", 1, "moved"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
