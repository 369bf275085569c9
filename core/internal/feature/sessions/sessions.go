// Package sessions keeps the sessions of a workspace: it opens, lists, forks and
// deletes them, prunes what they leave, and is /new, /resume, /fork, /rename and /export.
package sessions

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
)

// maxOffered is how many sessions /resume offers. The question joins the log.
const maxOffered = 200

// Feature adds the commands, and prunes as a saved session closes.
func Feature(h *feature.Host) (feature.Feature, error) {
	with := func(run func(*feature.Host, string) error) func(context.Context, string) error {
		return func(_ context.Context, argument string) error { return run(h, argument) }
	}
	return feature.Feature{
		Commands: feature.Commands([]feature.Command{
			{Name: "new", Aliases: []string{"clear"}, Summary: "Save this session and start another", Run: with(startAnother), WaitsForIdle: feature.Always},
			{Name: "resume", Usage: "[ID|NAME]", Summary: "Save this session and carry on an earlier one", Run: with(resume), WaitsForIdle: feature.Always},
			{Name: "fork", Summary: "Save this session and carry on in a copy", Run: with(fork), WaitsForIdle: feature.Always},
			{Name: "rename", Aliases: []string{"name"}, Usage: "NAME", Summary: "Name this session, to resume it by", Run: with(rename)},
			{Name: "export", Usage: "[FILE]", Summary: "Save the conversation as Markdown", Run: with(exportTo)},
		}...),
		Close: func() error {
			if h.Dir != "" {
				prune(context.WithoutCancel(h.Context()), &h.Env().Setup)
			}
			return nil
		},
	}, nil
}

func startAnother(h *feature.Host, _ string) error {
	h.HandOver("")
	return nil
}

func fork(h *feature.Host, _ string) error {
	if !h.Log.Saved() {
		return errors.New("this session has nothing saved to fork")
	}
	id, err := ArchiveOf(&h.Env().Setup).Fork(h.ID)
	if err == nil {
		h.HandOver(id)
	}
	return err
}

func resume(h *feature.Host, name string) error {
	if name != "" {
		return leaveFor(h, name)
	}
	options, ids, err := ArchiveOf(&h.Env().Setup).Choices(maxOffered, h.ID)
	if errors.Is(err, errNoSessions) {
		return errors.New("this workspace has no other saved session")
	} else if err != nil {
		return err
	}
	return h.Enqueue(func(ctx context.Context) []event.Record {
		choice := h.AskOne(ctx, event.Question{ID: "resume", Header: "Resume", Text: "Choose a session, or type its ID.", Options: options})
		if name := cmp.Or(ids[choice.Selected], strings.TrimSpace(choice.Other)); name != "" {
			if err := leaveFor(h, name); err != nil {
				h.Warn(err.Error())
			}
		}
		return nil
	})
}

// leaveFor hands over to a saved session only if that can be opened.
func leaveFor(h *feature.Host, name string) error {
	archive := ArchiveOf(&h.Env().Setup).Holding(name)
	id, err := archive.Find(name)
	if err != nil {
		return err
	}
	if id == h.ID {
		return errors.New("that session is this one")
	}
	if err := cmp.Or(archive.folder.Check(id), archive.folder.Free(id)); err != nil {
		return err
	}
	h.HandOver(id)
	return nil
}
