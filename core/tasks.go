package core

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/handoff"
	"github.com/vtcode-go/vtcode/core/internal/feature/todo"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

// taskFiles keeps the task list's file and the handoffs in step with the log.
type taskFiles struct {
	*Session
	tool     *todo.Tool
	handoffs handoff.Files
}

// addTracker adds the task list, the continuing that it drives, and handoffs.
func (s *Session) addTracker(parts *runloop.Config) {
	c := s.rig.current()
	t := &todo.Tool{
		Workspace: tool.Workspace(c.Sources.Workspace), File: filepath.Join(cmp.Or(s.dir, s.spoolDir), "current_task.md"),
		Record: func(r event.Record) { _ = s.log.Append(r) }, // recording the call's result meets the same error
	}
	files := taskFiles{s, t, handoff.Files{Dir: c.StateDir(), Session: s.id}}
	s.rig.toolbox.add(always, t)
	parts.Policies = append(parts.Policies, todo.Continuation(&s.rig.settings.Agent.Harness.Continuation))
	parts.Effects = append(parts.Effects, files)
	s.cleanups = append(s.cleanups, t.Close)
}

func (s *Session) showTasks(string) error { return s.say("%s", s.overview().tasks.Markdown()) }

func (f taskFiles) Observe(r event.Record) {
	switch r := r.(type) {
	case event.TrackerUpdated, event.Rewound:
		if err := f.tool.Save(); err != nil {
			f.warnOnce("Cannot save the task list: " + err.Error())
		}
	case event.TurnEnded:
		if err := f.handOff(r); err != nil {
			f.warnOnce("Cannot update the handoff: " + err.Error())
		}
	}
}

func (f taskFiles) handOff(end event.TurnEnded) error {
	if end.Outcome == event.Completed {
		return f.handoffs.Resolve()
	}
	if end.Outcome != event.Blocked || end.Continues {
		return nil
	}
	unsaved := f.log.Checkpoint()
	if f.dir == "" {
		unsaved = errors.New("history.persistence is none")
	}
	if err := f.handoffs.Write(end.Reason, f.tool.Open(), unsaved); err != nil {
		return err
	}
	return f.log.Append(event.HandoffWritten{Path: f.handoffs.Copy()})
}
