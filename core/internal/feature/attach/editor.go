package attach

import (
	"encoding/json"
	"fmt"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// editorVariable names the file in which an editor says what the user is looking at.
const editorVariable = "VT_IDE_CONTEXT_FILE"

// maxSelection is how many characters of a selection a message carries.
const maxSelection = 20_000

// EditorFile returns the file that is active in the user's editor, or "".
func EditorFile(h *feature.Host) string { return editorContext(h).Path }

// editorContext returns the editor's state as an attachment, which is zero if
// there is none or it cannot be read.
func editorContext(h *feature.Host) event.Attachment {
	env := h.Env()
	path := env.Options.Getenv(editorVariable)
	if path == "" || !env.Options.Interactive || !env.Config.Settings.IDEContext.Enabled {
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
	ws := env.Workspace()
	a := event.Attachment{Path: ws.Show(ws.Abs(state.Active.Path)), Text: prompts.Text("editor_file"), Editor: true}
	hidden := h.Hides(ws.Resolve(state.Active.Path))
	if text := state.Active.Selection.Text; text != "" && !hidden {
		a.Text += " " + prompts.Text("editor_selection", fmt.Sprintf("%.*s", maxSelection, text))
	}
	return a
}

// Feature tells the front end when the user's editor shows something else, and the
// user when a mention has attached nothing.
func Feature(h *feature.Host) (feature.Feature, error) {
	if path := h.Env().Options.Getenv(editorVariable); path != "" && h.Attended() {
		// Unwatched, the file is still read with each message.
		_ = smallfile.Watch(h.Context(), []string{path}, func() { h.Log.Publish(event.EditorChanged{}) })
	}
	return feature.Feature{OnRecord: func(r event.Record) {
		if message, ok := r.(event.UserMessage); ok && message.Origin == "" && h.Attended() {
			reportUnattached(h, message)
		}
	}}, nil
}
