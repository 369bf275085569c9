package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/coder/acp-go-sdk"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/export"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A call is a tool call on its way to a result.
type call struct {
	args      string
	announced bool
}

func (v *view) showCall(record event.Record) {
	switch r := record.(type) {
	case event.ApprovalRequested:
		v.announce(r.CallID, r.Tool, r.Effect, acp.ToolCallStatusPending)
	case event.ApprovalResolved:
		// The rest of a subagent's call is in its own log, so the answer ends it here.
		if strings.HasPrefix(r.CallID, event.SubagentPrefix) && v.calls[r.CallID] != nil {
			status := acp.ToolCallStatusFailed
			delete(v.calls, r.CallID)
			if r.Decision.Allows() {
				status = acp.ToolCallStatusCompleted
			}
			v.send(acp.UpdateToolCall(acp.ToolCallId(r.CallID), acp.WithUpdateStatus(status)))
		}
	case event.CallAdmitted:
		if !v.announce(r.CallID, r.Tool, r.Effect, acp.ToolCallStatusInProgress) {
			v.send(acp.UpdateToolCall(acp.ToolCallId(r.CallID), acp.WithUpdateStatus(acp.ToolCallStatusInProgress)))
		}
	case event.CallProgress:
		if v.calls[r.CallID] != nil {
			v.send(acp.UpdateToolCall(acp.ToolCallId(r.CallID), acp.WithUpdateContent(verbatim(r.Tail))))
		}
	case event.CallFinished:
		v.announce(r.CallID, r.Tool, event.Effect{Title: r.Title}, acp.ToolCallStatusPending)
		delete(v.calls, r.CallID)
		v.finish(acp.ToolCallId(r.CallID), r.Result)
	}
}

// announce tells the editor of a call, and reports whether that was news.
func (v *view) announce(id, name string, e event.Effect, status acp.ToolCallStatus) bool {
	c := cmp.Or(v.calls[id], &call{}) // one that vtcode made is in no reply
	if c.announced {
		return false
	}
	v.calls[id], c.announced, v.afterText = c, true, false
	update := acp.SessionUpdateToolCall{ToolCallId: acp.ToolCallId(id), Title: title(name, e), Kind: kind(e), Status: status}
	if json.Valid([]byte(c.args)) {
		update.RawInput = json.RawMessage(c.args)
	}
	paths := e.Writes
	if len(paths) == 0 {
		paths = e.Reads
	}
	for _, path := range paths {
		update.Locations = append(update.Locations, acp.ToolCallLocation{Path: path})
	}
	v.send(acp.SessionUpdate{ToolCall: &update})
	return true
}

// title gives a command whole, since it is what the user approves.
func title(name string, e event.Effect) string {
	if e.Session == "" && e.Command != "" {
		return e.Command
	}
	return cmp.Or(e.Title, name)
}

func kind(e event.Effect) acp.ToolKind {
	switch {
	case e.Server != "":
		return acp.ToolKindOther
	case e.Command != "":
		return acp.ToolKindExecute
	case len(e.Writes) > 0:
		return acp.ToolKindEdit
	case e.Host != "":
		return acp.ToolKindFetch
	case e.Search:
		return acp.ToolKindSearch
	case len(e.Reads) > 0:
		return acp.ToolKindRead
	}
	return acp.ToolKindOther
}

func (v *view) finish(id acp.ToolCallId, result event.Result) {
	update := acp.SessionToolCallUpdate{ToolCallId: id, Status: acp.PatchSet(acp.ToolCallStatusCompleted)}
	if result.Failed() {
		update.Status = acp.PatchSet(acp.ToolCallStatusFailed)
	}
	content, locations := diffs(v.workspace, result.Changes)
	if len(content) == 0 || result.Failed() || result.Process != nil {
		content = append(content, verbatim(result.Text())...)
	}
	for _, image := range result.Images {
		if !image.IsPDF() {
			content = append(content, acp.ToolContent(imageBlock(image)))
		}
	}
	update.Content = acp.PatchSet(content)
	if len(locations) > 0 {
		update.Locations = acp.PatchSet(locations)
	}
	v.send(acp.SessionUpdate{ToolCallUpdate: &update})
}

// verbatim keeps an editor from reading text as Markdown.
func verbatim(text string) []acp.ToolCallContent {
	return []acp.ToolCallContent{acp.ToolContent(acp.TextBlock(export.Fenced("", text)))}
}

// diffs returns a diff and a location for each hunk. The log holds no whole files.
func diffs(workspace string, changes []event.FileChange) (content []acp.ToolCallContent, locations []acp.ToolCallLocation) {
	for _, change := range changes {
		path := tool.Workspace(workspace).Abs(change.Path)
		for _, h := range hunks(change.Diff) {
			diff := acp.ToolCallContentDiff{Path: path, OldText: new(string(h.before)), NewText: string(h.after)}
			if change.Kind == event.FileAdded {
				diff.OldText = nil
			}
			content = append(content, acp.ToolCallContent{Diff: &diff})
			locations = append(locations, acp.ToolCallLocation{Path: path, Line: &h.line})
		}
	}
	return content, locations
}

// A hunk is a stretch of a file, which after the change starts at line.
type hunk struct {
	before, after []byte
	line          int64
}

func hunks(unified string) (all []hunk) {
	// The mark of a missing newline cancels the one that ends the line before it.
	for rest := unified; rest != ""; {
		line, after, _ := strings.Cut(rest, "\n")
		rest = after
		if !strings.HasPrefix(rest, `\`) {
			line += "\n"
		}
		switch {
		case strings.HasPrefix(line, "@@"):
			var h hunk
			_, start, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(start, "%d", &h.line) // otherwise the top of the file
			h.line = max(h.line, 1)
			all = append(all, h)
		case len(all) > 0 && line != "":
			h := &all[len(all)-1]
			if line[0] == ' ' || line[0] == '-' {
				h.before = append(h.before, line[1:]...)
			}
			if line[0] == ' ' || line[0] == '+' {
				h.after = append(h.after, line[1:]...)
			}
		}
	}
	return all
}
