package changes

import (
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/text/diff"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// The limits on the diffs in one record.
const (
	maxDescribed     = 200 // files; past that, none has a diff
	maxDescribedFile = 1 << 20
	maxDescription   = 64 << 10
)

// describe adds diffs to changes that the user would otherwise not see: those that
// no edit tool of the session itself has reported.
func (t *Tracker) describe(by cause, changes []event.FileChange, steps []step) {
	if t.Unattended || by.direct && !event.Delegated(by.callID) || len(changes) > maxDescribed {
		return
	}
	byName := map[string]step{}
	for _, s := range steps {
		byName[t.Workspace.Show(string(s.Path))] = s
	}
	room := maxDescription
	for i := range changes {
		c := &changes[i]
		before, after, ok := t.sides(byName[c.Path])
		if !ok || textfile.Binary(before) || textfile.Binary(after) {
			continue
		}
		c.Diff, c.Added, c.Removed = diff.Unified(string(before), string(after))
		c.Diff = shorten(t.Mask.Hide(c.Diff), room)
		room = max(room-len(c.Diff), 0)
	}
}

// sides returns what a file held before and after a step, if both may be shown.
func (t *Tracker) sides(s step) (before, after []byte, ok bool) {
	path := string(s.Path)
	if now, _ := lstat(path); s.Ignored || s.Repository || !t.Copies(path) || max(s.Size, now.size) > maxDescribedFile {
		return nil, nil, false
	}
	var err error
	if s.Before.hasContent() {
		before, err = t.folder.content.get(s.Before.Sum)
	}
	now, after := look(path)
	return before, after, err == nil && now.sum == s.After.Sum
}

// shorten cuts hunks to whole lines that fit in room, and says so.
func shorten(hunks string, room int) string {
	if len(hunks) <= room {
		return hunks
	}
	return hunks[:strings.LastIndexByte(hunks[:room], '\n')+1] + "\\ The rest is in /diff\n"
}
