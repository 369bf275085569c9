// Package files provides the tools that read and change files: read_file,
// apply_patch, edit_file and write_file.
package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Config is what the tools need to know about their session.
type Config struct {
	Workspace tool.Workspace
	// Images and PDFs say what the model takes besides text.
	Images, PDFs bool
	// Window is the model's context window in tokens, or 0 if it is unknown.
	Window int
	Mask   secret.Mask
	// Hidden, if set, reports the paths that a listing must not name.
	Hidden func(absPath string) bool
	// Committing, if set, is told what an edit is about to leave at each path.
	Committing func(contents map[string]string)
}

// Tools are the file tools of one session.
type Tools struct {
	Read, Patch, Edit, Write tool.Tool

	config func() Config
	seen   memory
	shown  inContext
}

// A task is one call of a tool, with the config that held when it was prepared.
type task struct {
	cfg   Config
	seen  memory
	shown *inContext
}

const readName = "read_file"

// New returns the file tools, which ask for their config at each call.
func New(config func() Config) *Tools {
	t := &Tools{config: config, seen: memory{}}
	t.Read = fileTool{t, readName, task.prepareRead}
	t.Patch = fileTool{t, "apply_patch", task.preparePatch}
	t.Edit = fileTool{t, "edit_file", task.prepareEdit}
	t.Write = fileTool{t, "write_file", task.prepareWrite}
	return t
}

// Observe learns from finished calls which files the model has read. It is
// called from the goroutine that prepares calls.
func (t *Tools) Observe(r event.Record) {
	t.shown.observe(r)
	if call, ok := r.(event.CallFinished); ok {
		for _, version := range call.Result.Seen {
			t.seen.learn(version)
		}
	}
}

type fileTool struct {
	tools   *Tools
	name    string
	prepare func(task, json.RawMessage) (tool.Action, error)
}

func (f fileTool) Spec() event.ToolSpec { return prompts.Tool(f.name) }

func (f fileTool) Prepare(args json.RawMessage) (tool.Action, error) {
	return f.prepare(task{f.tools.config(), f.tools.seen, &f.tools.shown}, args)
}

// checkPath refuses a path that cannot be what the model means.
func checkPath(path string) error {
	const maxLength = 4096
	switch {
	case strings.TrimSpace(path) == "":
		return errors.New("the path is empty; name a file")
	case len(path) > maxLength || strings.ContainsAny(path, "\x00\r\n"):
		return fmt.Errorf("the path %.80q is not a file's name; give the name alone", path)
	case strings.HasPrefix(path, "~/"):
		return fmt.Errorf("%s: ~ is not expanded; give the absolute path", path)
	}
	return nil
}
