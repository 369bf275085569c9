// Package sessions keeps the sessions of a workspace: it opens, lists, forks and
// deletes them, prunes what they leave, and is /new, /resume and /fork.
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
	command := func(name, usage, summary string, run func(*feature.Host, string) error) feature.Command {
		return feature.Command{
			Name: name, Usage: usage, Summary: summary, WaitsForIdle: feature.Always,
			Run: func(_ context.Context, argument string) error { return run(h, argument) },
		}
	}
	return feature.Feature{
		Commands: feature.Commands(
			command("new", "", "Save this session and start another", startAnother),
			command("resume", "[ID]", "Save this session and carry on an earlier one", resume),
			command("fork", "", "Save this session and carry on in a copy", fork),
		),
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
	archive := ArchiveOf(&h.Env().Setup)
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
