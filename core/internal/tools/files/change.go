package files

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/tools/edit"
	"github.com/vtcode-go/vtcode/core/tool"
)

type patchArgs struct {
	Input string `json:"input" required:"true" alias:"patch,patch_text,diff"`
}

func (t task) preparePatch(raw json.RawMessage) (tool.Action, error) {
	return tool.WithArgs(raw, patchArgs{}, func(args patchArgs) (tool.Action, error) {
		ops, err := edit.ParsePatch(args.Input)
		if err != nil {
			return tool.Action{}, err
		}
		return t.plan("Edit", ops...)
	})
}

type editArgs struct {
	Path string `json:"path" required:"true" alias:"file_path,file,filename,target_file"`
	Old  string `json:"old_string" required:"true" alias:"old_str,old_text"`
	New  string `json:"new_string" required:"true" alias:"new_str,new_text"`
	All  bool   `json:"replace_all"`
}

func (t task) prepareEdit(raw json.RawMessage) (tool.Action, error) {
	return tool.WithArgs(raw, editArgs{}, func(args editArgs) (tool.Action, error) {
		return t.plan("Edit", edit.Replace(args.Path, args.Old, args.New, args.All))
	})
}

type writeArgs struct {
	Path    string `json:"path" required:"true" alias:"file_path,file,filename,target_file"`
	Content string `json:"content" required:"true" alias:"contents,file_text,text"`
}

func (t task) prepareWrite(raw json.RawMessage) (tool.Action, error) {
	return tool.WithArgs(raw, writeArgs{}, func(args writeArgs) (tool.Action, error) {
		return t.plan("Write", edit.Write(args.Path, args.Content))
	})
}

// plan works out ops. Whatever it learns from the files reaches the model only
// through Run, once the policies have allowed them to be read. An edit that
// fails or changes nothing is thus an inspection, and needs no leave to write.
func (t task) plan(verb string, ops ...edit.Op) (tool.Action, error) {
	var names []string
	for _, op := range ops {
		for _, path := range op.Paths() {
			if err := checkPath(path); err != nil {
				return tool.Action{}, err
			}
			if name := t.cfg.Workspace.Show(t.cfg.Workspace.Abs(path)); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	plan := edit.NewPlan(t.cfg.Workspace, t.cfg.Mask, t.seen.knows)
	failure := plan.Add(ops...)
	action := tool.Action{Ordered: true, Effect: event.Effect{Class: event.Inspection, Title: title(verb, names), Reads: plan.Reads()}}
	if writes := plan.Writes(); failure == nil && len(writes) > 0 {
		action.Effect.Class, action.Effect.Writes, action.Changes = event.Mutation, writes, plan.Changes()
	}
	action.Run = func(ctx context.Context, _ func(string)) event.Result {
		if failure != nil {
			return tool.Failure(fmt.Errorf("no file was changed: %w", failure))
		}
		if t.cfg.Committing != nil && len(action.Effect.Writes) > 0 {
			t.cfg.Committing(plan.Contents())
		}
		if err := plan.Commit(ctx); err != nil {
			return failed(ctx, err)
		}
		return committed(plan, action.Changes)
	}
	return action, nil
}

func title(verb string, names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s %s and %d more", verb, strings.Join(names[:most], ", "), len(names)-most)
	}
	return verb + " " + strings.Join(names, ", ")
}

func committed(plan *edit.Plan, changes []event.FileChange) event.Result {
	result := tool.Success(strings.Join(plan.Summary(changes), "\n"))
	if len(changes) == 0 {
		result.Output = "Nothing changed: that text is already there. An edit keeps a file's indentation, line endings and final newline."
	}
	result.Changes = changes
	for path, data := range plan.Known() {
		result.Seen = append(result.Seen, event.FileVersion{Path: path, Digest: digestOf(data)})
	}
	return result
}

// failed returns the result of a call that err ended, perhaps because ctx did.
func failed(ctx context.Context, err error) event.Result {
	result := tool.Failure(err)
	if ctx.Err() != nil {
		result.Status = event.StatusCancelled
	}
	return result
}
