package compaction

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/tool"
)

// envelope folds the facts that outlast a compaction without passing through a
// model, so that no summary can get them wrong.
type envelope struct {
	agreed
	marks event.Marks[agreed]

	// A rewind of the conversation leaves the files as they are.
	workspace     tool.Workspace
	changed, read recent
	receipt       string
	spools        map[string]string // by call ID, the file with the whole output
	// unread are the notices since the last reply.
	unread []string
}

// agreed is the part of the envelope that a rewind takes back.
type agreed struct {
	said               []event.UserMessage
	proposed, approved event.PlanProposed
	tracker            event.TrackerUpdated
}

func (e *envelope) Observe(r event.Record) {
	e.marks.Observe(r, &e.agreed)
	switch r := r.(type) {
	case event.SessionStarted:
		e.workspace, e.spools = tool.Workspace(r.Workspace), map[string]string{}
	case event.Rewound:
		e.said, e.unread = slices.Clip(e.said), nil // other marks share the array
	case event.ContextReset:
		e.said, e.unread = nil, nil
	case event.UserMessage:
		e.said = append(e.said, r)
	case event.Notice:
		if strings.TrimSpace(r.Text) != "" {
			e.unread = append(e.unread, r.Text)
		}
	case event.Reply:
		e.unread = nil
	case event.PlanProposed:
		e.proposed = r
	case event.PlanResolved:
		if r.Decision.Approves() {
			e.approved = e.proposed
		}
	case event.TrackerUpdated:
		e.tracker = r
	case event.Receipt:
		if r.Verification != event.NotNeeded {
			e.receipt = r.String()
		}
	case event.FilesChanged:
		e.note(r.Changes)
	case event.CallFinished:
		e.note(r.Result.Changes)
		for _, file := range r.Result.Seen {
			e.read.touch(e.workspace.Show(file.Path))
		}
		if p := r.Result.Process; p != nil && p.SpoolPath != "" && e.spools != nil {
			e.spools[r.CallID] = p.SpoolPath
		}
	}
}

// keepSpools forgets the files of all results but those in messages. After a
// rewind, masking saves such a result again, with the path that it names.
func (e *envelope) keepSpools(messages []*llm.Message) {
	kept := map[string]string{}
	for _, m := range messages {
		for _, r := range m.Results {
			if path := e.spools[r.Call.ID]; path != "" {
				kept[r.Call.ID] = path
			}
		}
	}
	e.spools = kept
}

func (e *envelope) note(changes []event.FileChange) {
	for _, change := range changes {
		e.changed.touch(change.Path)
	}
}

// render returns the envelope with about limit bytes of facts at most.
func (e *envelope) render(limit int) string {
	var sections []string
	if e.approved.Text != "" {
		sections = append(sections, prompts.Text("envelope_plan", e.approved.Path, e.approved.Text))
	}
	if len(e.tracker.Steps) > 0 {
		list := []string{e.tracker.Title}
		for depth, step := range e.tracker.All() {
			list = append(list, fmt.Sprintf("%s- [%s] %s", strings.Repeat("  ", depth), step.Status, step.Text))
		}
		sections = append(sections, prompts.Text("envelope_tracker", strings.Join(list, "\n")))
	}
	for _, fact := range [][2]string{{"envelope_receipt", e.receipt}, {"envelope_changed", e.changed.list()}, {"envelope_read", e.read.list()}} {
		if fact[1] != "" {
			sections = append(sections, prompts.Text(fact[0], fact[1]))
		}
	}
	each := fairShare(limit, sections, func(s string) int { return len(s) })
	for i, section := range sections {
		sections[i] = "\n" + clip(section, each) + "\n"
	}
	return prompts.Text("envelope", strings.Join(sections, ""))
}

// isEnvelope reports whether a part is what render returned.
func isEnvelope(p event.Part) bool {
	start, _, _ := strings.Cut(prompts.Text("envelope", "\x00"), "\x00")
	return strings.HasPrefix(p.Text, start)
}

// maxRecent is how many paths of each kind the envelope names.
const maxRecent = 100

// recent is the paths that were touched last, the newest first.
type recent struct {
	paths []string
	more  bool
}

func (r *recent) touch(path string) {
	if i := slices.Index(r.paths, path); i >= 0 {
		r.paths = slices.Delete(r.paths, i, i+1)
	} else if len(r.paths) == maxRecent {
		r.paths, r.more = r.paths[:maxRecent-1], true
	}
	r.paths = slices.Insert(r.paths, 0, path)
}

func (r *recent) list() string {
	if r.more {
		return strings.Join(r.paths, ", ") + ", and more"
	}
	return strings.Join(r.paths, ", ")
}
