package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/export"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
)

// A keeper joins the memory's file to a session.
type keeper struct {
	host *feature.Host
	file File
}

// Feature puts what is remembered in the prompt. In the user's own session it
// also takes requests to remember and forget, and adds /memory and /remember.
func Feature(h *feature.Host) (feature.Feature, error) {
	k := keeper{host: h, file: File(filepath.Join(h.Env().StateDir().Memory(), "MEMORY.md"))}
	f := feature.Feature{Prompt: k.prompt}
	if h.Parent != nil {
		return f, nil
	}
	if h.Attended() {
		f.BeforeTurn = k.takeRequest
	}
	f.Commands = feature.Commands(
		feature.Command{Name: "memory", Summary: "Show what is remembered between sessions", Run: k.show},
		feature.Command{Name: "remember", Usage: "FACT", Summary: "Save a fact, word for word, for later sessions", Run: k.remember},
	)
	f.Close = k.rememberSession
	return f, nil
}

func (k keeper) settings() config.PersistentMemory {
	return k.host.Env().Config.Settings.Agent.PersistentMemory
}

func (k keeper) prompt(_ *feature.Env, facts *systemprompt.Facts) {
	if !k.settings().Enabled {
		return
	}
	lines, more, err := k.file.Read()
	if err != nil {
		k.host.WarnOnce("The memory is left out of the prompt: " + err.Error())
	} else if more {
		k.host.WarnOnce(fmt.Sprintf("Only the first %d lines of %s fit in the prompt.", len(lines), k.file))
	}
	if text := strings.TrimSpace(strings.Join(lines, "\n")); text != "" {
		facts.Memory = prompts.Text("memory", text)
	}
}

func (k keeper) show(context.Context, string) error {
	if !k.settings().Enabled {
		return k.host.Say("Memory is off; agent.persistent_memory.enabled turns it on.")
	}
	lines, _, err := k.file.Read()
	if err != nil {
		return err
	}
	remembered := cmp.Or(strings.Join(lines, "\n"), "Nothing is remembered.")
	return k.host.Say("%s\n\nSay \"remember that …\" or \"forget …\", or edit %s", remembered, k.file)
}

// remember needs no model, and no confirmation, since the words are the user's own.
func (k keeper) remember(_ context.Context, text string) error {
	switch {
	case text == "":
		return errors.New("usage: /remember FACT")
	case !k.settings().Enabled:
		return errors.New("memory is off; agent.persistent_memory.enabled turns it on")
	}
	fact, err := oneFact(text, k.host.Env().Mask)
	if err != nil {
		return err
	}
	lines, _, err := k.file.Read()
	if line := "- " + fact; err == nil && !slices.Contains(lines, line) {
		err = k.file.apply(change{Add: []string{line}})
	}
	if err != nil {
		return err
	}
	return k.host.Say("Remembered: %s", fact)
}

func (k keeper) editor() Editor {
	h := k.host
	return Editor{
		File:       k.file,
		Keys:       h.Env().Mask,
		Model:      h.Env().Model,
		Record:     h.Log.Append,
		Ask:        h.AskOne,
		LastAnswer: func() string { return export.LastAnswer(h.Log.Since(0)) },
	}
}

// takeRequest keeps a request to remember or forget out of the conversation.
func (k keeper) takeRequest(ctx context.Context, opening []event.Record) []event.Record {
	if len(opening) != 1 || !k.settings().Enabled || !k.host.Affords() {
		return opening
	}
	if message, ok := opening[0].(event.UserMessage); ok && k.editor().Take(ctx, message) {
		return nil
	}
	return opening
}

// rememberSession saves a summary of a session that has got further, if the
// settings ask for one. The model is shown no tool output.
func (k keeper) rememberSession() error {
	h := k.host
	if !k.settings().Enabled || !k.settings().AutoWrite || !h.Affords() || export.LastAnswer(h.Log.Since(h.Opened)) == "" {
		return nil
	}
	return k.editor().Summarize(context.WithoutCancel(h.Context()), h.ID, export.Dialogue(h.Log.Since(0), MaxRecalled))
}
