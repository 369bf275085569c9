package memory

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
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
// also takes requests to remember and forget, and adds /memory.
func Feature(h *feature.Host) (feature.Feature, error) {
	k := keeper{host: h, file: File(filepath.Join(h.Env().StateDir().Memory(), "MEMORY.md"))}
	f := feature.Feature{Prompt: k.prompt}
	if h.Parent != nil {
		return f, nil
	}
	if h.Attended() {
		f.BeforeTurn = k.takeRequest
	}
	f.Commands = feature.Commands(feature.Command{Name: "memory", Summary: "Show what is remembered between sessions", Run: k.show})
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
