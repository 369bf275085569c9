package subagents

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// activityLines is how many of a running subagent's calls are shown.
const activityLines = 10

// createLog starts a member's log with what it inherits. The caller holds t.mu,
// as for the next two.
func (t *Team) createLog(m *member, inherited []event.Record) (err error) {
	m.log = store.Memory()
	if t.Folder != "" {
		if m.log, err = t.Folder.Create(m.job.ID); err != nil {
			return err
		}
	}
	m.log.Hide(t.Keys())
	// The ID is also the key of the provider's cache. The first turn meets any error.
	start := event.SessionStarted{Format: event.FormatVersion, ID: store.NewID(), Workspace: t.Workspace}
	_ = m.log.Append(slices.Insert(inherited, 0, event.Record(start))...)
	return nil
}

// openLog takes up a member's log, and ends what a killed process left open in it.
func (t *Team) openLog(m *member) (err error) {
	if m.log == nil {
		if m.log, _, err = t.Folder.Open(m.job.ID); err != nil {
			return fmt.Errorf("the log of %s cannot be opened, so spawn another: %w", m.job.ID, err)
		}
	}
	m.log.Hide(t.Keys())
	_ = m.log.Append(runloop.Unfinished(m.log.Unended(), context.Canceled)...) // the turn meets the same error
	return nil
}

// closeLog ends a run as a process would, which takes its commands with it.
func (t *Team) closeLog(m *member) {
	// An error here has already failed the turn, or costs only a later resume.
	_ = m.log.Append(runloop.Conclude(m.log.Unended(), false))
	if t.Folder != "" {
		_ = m.log.Close()
		m.log = nil
	}
}

// conversation returns a log's records up to the reply that is being carried
// out, as a session that has ended. The mode and the queue stay with the log's owner.
func conversation(log *store.Log) (records []event.Record) {
	end := 0
	for e := range log.Since(0) {
		switch e.Record.(type) {
		case event.SessionStarted, event.AgentChanged, event.MessageQueued:
			continue
		case event.Reply:
			end = len(records)
		}
		records = append(records, e.Record)
	}
	return append(records[:end], event.TurnEnded{Outcome: event.Completed}, event.SessionEnded{Subtype: event.SubtypeSuccess})
}

// Activity returns the titles of a running subagent's latest calls, one a line.
func (t *Team) Activity(id string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	m := t.members[id]
	if m == nil || m.log == nil {
		return ""
	}
	m.log.CatchUp(&m.seen, func(r event.Record) {
		switch r := r.(type) {
		case event.SessionEnded:
			m.calls = nil
		case event.CallAdmitted:
			m.calls = append(m.calls[max(len(m.calls)+1-activityLines, 0):], r.Effect.Title)
		}
	})
	return strings.Join(m.calls, "\n")
}
