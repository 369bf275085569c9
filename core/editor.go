package core

import (
	"encoding/json"
	"fmt"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

// editorVariable names the file in which an editor says what the user is looking at.
const editorVariable = "VT_IDE_CONTEXT_FILE"

// maxSelection is how many characters of a selection a message carries.
const maxSelection = 20_000

// EditorFile returns the file that is active in the user's editor, or "".
func (s *Session) EditorFile() string { return s.editorContext().Path }

// editorContext returns the editor's state as an attachment, which is zero if
// there is none or it cannot be read.
func (s *Session) editorContext() event.Attachment {
	c := s.rig.current()
	path := c.Options.Getenv(editorVariable)
	if path == "" || !c.Options.Interactive || !c.Config.Settings.IDEContext.Enabled {
		return event.Attachment{}
	}
	var state struct {
		Version int
		Active  struct {
			Path      string
			Selection struct{ Text string }
		} `json:"active_file"`
	}
	data, _ := smallfile.Read(path) // nothing is not JSON either
	if json.Unmarshal(smallfile.Text(data), &state) != nil || state.Version != 1 || state.Active.Path == "" {
		return event.Attachment{}
	}
	ws := tool.Workspace(c.Sources.Workspace)
	a := event.Attachment{Path: ws.Show(ws.Abs(state.Active.Path)), Text: prompts.Text("editor_file"), Editor: true}
	hidden := s.rig.permit != nil && s.rig.permit.Hides(ws.Resolve(state.Active.Path))
	if text := state.Active.Selection.Text; text != "" && !hidden {
		a.Text += " " + prompts.Text("editor_selection", fmt.Sprintf("%.*s", maxSelection, text))
	}
	return a
}

func (s *Session) watchEditor(o Options) {
	if path := o.Getenv(editorVariable); path != "" {
		// Unwatched, the file is still read with each message.
		_ = smallfile.Watch(s.ctx, []string{path}, func() { s.log.Publish(event.EditorChanged{}) })
	}
}
