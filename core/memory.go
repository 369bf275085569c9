package core

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/memory"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/recap"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// addMemory adds the facts that outlive a session.
func (s *Session) addMemory(parts *runloop.Config) error {
	s.rig.sections = append(s.rig.sections, s.memorySection)
	if !parts.Unattended {
		s.intakes = append(s.intakes, s.takeMemoryRequest)
	}
	s.cleanups = append(s.cleanups, s.rememberSession)
	return nil
}

func memoryCommands() []Command {
	return []Command{{"memory", "", "Show what is remembered between sessions", (*Session).showMemory}}
}

func (s *Setup) memoryDir() string { return filepath.Join(s.StateDir(), "memory") }

func (s *Setup) memory() memory.File { return memory.File(filepath.Join(s.memoryDir(), "MEMORY.md")) }

func (s *Setup) remembers() bool { return s.Config.Settings.Agent.PersistentMemory.Enabled }

func (s *Session) memorySection(c choices, facts *systemprompt.Facts) {
	if !c.remembers() {
		return
	}
	lines, more, err := c.memory().Read()
	if err != nil {
		s.warnOnce("The memory is left out of the prompt: " + err.Error())
	} else if more {
		s.warnOnce(fmt.Sprintf("Only the first %d lines of %s fit in the prompt.", len(lines), c.memory()))
	}
	if text := strings.TrimSpace(strings.Join(lines, "\n")); text != "" {
		facts.Memory = prompts.Text("memory", text)
	}
}

func (s *Session) showMemory(string) error {
	c := s.rig.current()
	if !c.remembers() {
		return s.say("Memory is off; agent.persistent_memory.enabled turns it on.")
	}
	lines, _, err := c.memory().Read()
	if err != nil {
		return err
	}
	return s.say("%s\n\nSay \"remember that …\" or \"forget …\", or edit %s", cmp.Or(strings.Join(lines, "\n"), "Nothing is remembered."), c.memory())
}

func (s *Session) memoryEditor(c choices) memory.Editor {
	return memory.Editor{
		File: c.memory(), Keys: secret.NewMask(c.knownKeys()...), Model: c.model, Record: s.log.Append, Ask: s.ask,
		LastAnswer: func() string { return recap.LastAnswer(s.log.Since(0)) },
	}
}

// takeMemoryRequest is the intake that keeps a request to remember or forget
// out of the conversation.
func (s *Session) takeMemoryRequest(ctx context.Context, opening []event.Record) []event.Record {
	c := s.rig.current()
	if message, ok := opening[0].(event.UserMessage); ok && len(opening) == 1 && c.remembers() && s.affords(c) && s.memoryEditor(c).Take(ctx, message) {
		return nil
	}
	return opening
}

// rememberSession saves a summary of a session that has got further, if the
// settings ask for one. The model is shown no tool output.
func (s *Session) rememberSession() error {
	c := s.rig.current()
	if !c.remembers() || !c.Config.Settings.Agent.PersistentMemory.AutoWrite || !s.affords(c) || recap.LastAnswer(s.log.Since(s.opened)) == "" {
		return nil
	}
	return s.memoryEditor(c).Summarize(context.WithoutCancel(s.ctx), s.id, recap.Dialogue(s.log.Since(0), memory.MaxRecalled))
}
