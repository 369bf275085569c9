package todo

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Feature adds the task list, and keeps the model working while it has open steps.
func Feature(h *feature.Host) (feature.Feature, error) {
	t := &Tool{
		Workspace: h.Env().Workspace(),
		File:      filepath.Join(cmp.Or(h.Dir, h.SpoolDir), "current_task.md"),
		Record:    func(r event.Record) { h.Record(r) },
		State:     h.State,
	}
	save := func(r event.Record) {
		switch r.(type) {
		case event.TrackerUpdated, event.Rewound:
			if err := t.Save(); err != nil {
				h.WarnOnce("Cannot save the task list: " + err.Error())
			}
		}
	}
	return feature.Feature{
		Tools:    func(*feature.Env) []feature.Tool { return feature.Offer(t) },
		Policies: []policy.Policy{Continuation(&h.Settings().Agent.Harness.Continuation, h.State)},
		OnRecord: save,
		Commands: feature.Commands(feature.Command{
			Name: "tasks", Summary: "Show the task list",
			Run: func(context.Context, string) error { return h.Say("%s", List{h.State().Todo}.Markdown()) },
		}),
		Close: t.Close,
	}, nil
}
