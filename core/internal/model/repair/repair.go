// Package repair mends tool calls whose meaning is plain but whose spelling is
// off: another agent's name for a tool, arguments that are nearly JSON, and a
// patch typed into the shell.
//
// A call is mended before it is recorded, so permissions and hooks judge the
// tool that will run, and the history shows the model the right spelling.
package repair

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

type model struct{ llm.Model }

// Wrap returns a model whose replies are those of m with their calls mended.
func Wrap(m llm.Model) llm.Model { return model{m} }

func (m model) Stream(ctx context.Context, req llm.Request, emit func(event.Delta)) (event.Reply, error) {
	reply, err := m.Model.Stream(ctx, req, emit)
	reply.Parts = slices.Clone(reply.Parts)
	for i, p := range reply.Parts {
		if p.Kind != event.PartCall {
			continue
		}
		mended := &reply.Parts[i]
		mended.Call = mend(p.Call, req.Tools)
		// Gemini signs a call as it stands.
		if mended.Call != p.Call && m.Info().Format == event.FormatGemini {
			mended.Wire = nil
		}
	}
	return reply, err
}

func mend(call event.Call, offered []event.ToolSpec) event.Call {
	call.Args = arguments(call.Args)
	meant, ok := find(call.Name, offered)
	if !ok {
		return call
	}
	call.Name = meant.tool
	var args map[string]json.RawMessage
	if meant.adapt == nil && call.Name != shellTool || json.Unmarshal([]byte(call.Args), &args) != nil || args == nil {
		return call
	}
	if meant.adapt != nil {
		meant.adapt(args)
		call.Args = Encode(args)
	}
	if call.Name != shellTool {
		return call
	}
	if patch, ok := typedPatch(args); ok {
		call.Name, call.Args = patchTool, Encode(map[string]json.RawMessage{"input": json.RawMessage(Encode(patch))})
	}
	return call
}
