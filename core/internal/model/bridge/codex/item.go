package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
	"github.com/vtcode-go/vtcode/core/internal/text/diff"
	"github.com/vtcode-go/vtcode/core/tool"
)

const commandExecution, fileChange = "commandExecution", "fileChange"

// callTypes are the types of item that are shown as calls.
var callTypes = []string{commandExecution, fileChange, "mcpToolCall", "collabAgentToolCall", "webSearch", "imageView"}

// An item is a message or a call within a turn.
type item struct {
	ID, Type, Status string
	Text             string
	Summary          []string

	Command, Cwd, ProcessID, AggregatedOutput string
	ExitCode                                  *int
	Changes                                   []change

	Server, Tool, Query, Path string
	Arguments                 json.RawMessage
	Result                    struct{ Content []struct{ Text string } }
	Error                     struct{ Message string }
}

type change struct {
	Path string
	// Diff has hunks for an update, and otherwise the file's content.
	Diff string
	Kind struct {
		Type     event.ChangeKind
		MovePath string `json:"move_path"`
	}
}

func (p *peer) readItem(data json.RawMessage, completed bool) (bridge.Event, error) {
	var it item
	err := json.Unmarshal(data, &it) // another type of item may give a field another shape
	isCall := slices.Contains(callTypes, it.Type)
	switch {
	case err != nil && (isCall || it.Type == "agentMessage"):
		return nil, p.Unreadable("an item", err)
	case it.Type == "agentMessage" && completed:
		return bridge.Said{Text: it.Text}, nil
	case it.Type == "reasoning" && completed:
		return bridge.Said{Reasoning: strings.Join(it.Summary, "\n\n")}, nil
	case !isCall:
		return nil, nil
	case completed:
		delete(p.items, it.ID)
		own := it.own(p.Workspace)
		return bridge.Finished{Own: own, Result: it.result(own)}, nil
	}
	p.items[it.ID] = it
	if it.Type == fileChange || it.Type == commandExecution && it.ProcessID == "" {
		return nil, nil // an approval request may follow
	}
	return bridge.Started{Own: it.own(p.Workspace)}, nil
}

func (it item) own(workspace string) bridge.Own {
	own := bridge.Own{Call: event.Call{ID: it.ID, Name: it.Type, Args: string(it.Arguments)}, Effect: event.Effect{Class: event.Inspection}}
	switch e := &own.Effect; it.Type {
	case commandExecution:
		return bridge.Command(it.ID, script(it.Command), it.Cwd)
	case fileChange:
		return it.patch(tool.Workspace(workspace))
	case "webSearch":
		e.Title = bridge.Title("Search the web for", it.Query)
	case "imageView":
		e.Title = bridge.Title("View", tool.Workspace(workspace).Show(it.Path))
	default:
		e.Class, e.Title, e.Server, e.Remote = event.Mutation, bridge.Title("Call", it.Server+" "+it.Tool), it.Server, it.Tool
	}
	return own
}

// script returns what a command line such as "/bin/bash -lc 'make test'" has the shell run.
func script(line string) string {
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil || len(words) == 3 {
			return line
		}
		fields, err := expand.Fields(&expand.Config{}, word) // a nil one is shared
		if err != nil || len(fields) != 1 {
			return line
		}
		words = append(words, fields[0])
	}
	if len(words) == 3 && slices.Contains([]string{"bash", "zsh", "sh"}, path.Base(words[0])) && (words[1] == "-lc" || words[1] == "-c") {
		return words[2]
	}
	return line
}

func (it item) patch(ws tool.Workspace) bridge.Own {
	own := bridge.Own{Effect: event.Effect{Class: event.Mutation}}
	var names, diffs []string
	add := func(path string, kind event.ChangeKind, hunks string) {
		shown := ws.Show(ws.Abs(path))
		own.Effect.Writes, names, diffs = append(own.Effect.Writes, ws.Resolve(path)), append(names, shown), append(diffs, shown, hunks)
		own.Changes = append(own.Changes, event.FileChange{
			Path: shown, Kind: kind, Diff: hunks, Added: strings.Count(hunks, "\n+"), Removed: strings.Count(hunks, "\n-"),
		})
	}
	for _, c := range it.Changes {
		switch kind := c.Kind.Type; {
		case kind == event.FileAdded:
			hunks, _, _ := diff.Unified("", c.Diff)
			add(c.Path, kind, hunks)
		case kind == event.FileDeleted:
			hunks, _, _ := diff.Unified(c.Diff, "")
			add(c.Path, kind, hunks)
		case c.Kind.MovePath != "":
			add(c.Path, event.FileDeleted, "")
			add(c.Kind.MovePath, event.FileAdded, c.Diff)
		default:
			add(c.Path, event.FileUpdated, c.Diff)
		}
	}
	args, _ := json.Marshal(map[string]string{"input": strings.Join(diffs, "\n")}) // strings always encode
	own.Call = event.Call{ID: it.ID, Name: "apply_patch", Args: string(args)}
	own.Effect.Title = bridge.Title("Edit", strings.Join(names, ", "))
	return own
}

func (it item) result(own bridge.Own) event.Result {
	r := event.Result{Status: event.StatusSuccess, Output: cmp.Or(it.AggregatedOutput, it.Error.Message), Changes: own.Changes}
	for _, content := range it.Result.Content {
		r.Output += content.Text
	}
	switch it.Status {
	case "failed", "interrupted":
		r.Status, r.Changes = event.StatusError, nil
	case "declined":
		r.Status, r.Changes = event.StatusRejected, nil
	}
	if it.ExitCode != nil {
		r.Header = fmt.Sprint("exit_code: ", *it.ExitCode)
		r.Process = &event.Process{Command: own.Effect.Command, ExitCode: it.ExitCode, NoMatch: own.Effect.Search && *it.ExitCode == 1 && r.Output == ""}
	}
	return r
}
