package hooks

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/text/claude"
)

// compactSource is how Claude Code says that a session starts again after a compaction.
const compactSource = "compact"

// claudeFields gives, for each of Claude Code's tools, the arguments that it has
// under another name than vtcode's.
var claudeFields = map[string]map[string]string{
	"Grep":  {"pattern": "query"},
	"Glob":  {"pattern": "glob"},
	"Agent": {"prompt": "message", "subagent_type": "agent_type"},
	"Task":  {"prompt": "message", "subagent_type": "agent_type"},
}

// claudeNames returns what Claude Code would match instead of vtcode's value.
func (in input) claudeNames() []string {
	if in.Reason != "" {
		return []string{"other", "prompt_input_exit"}
	}
	return claude.Names(in.ToolName)
}

// forClaude returns the input with Claude Code's name and fields, for which a
// hook would otherwise look in vain. A call on several files gives one for each.
func (in input) forClaude(name string) (inputs []input) {
	if in.Reason != "" {
		in.Reason = name
		return []input{in}
	}
	in.ToolName = name
	args := map[string]json.RawMessage{}
	if json.Unmarshal(in.ToolInput, &args) != nil || args == nil {
		args = map[string]json.RawMessage{"input": encode(in.call.Call.Args)} // a patch may come as bare text
	}
	for theirs, ours := range claudeFields[name] {
		if value, ok := args[ours]; ok {
			args[theirs] = value
		}
	}
	var patch string
	if json.Unmarshal(args["input"], &patch) == nil && len(in.call.Effect.Writes) > 0 {
		args["new_string"], args["old_string"] = encode(linesMarked(patch, "+")), encode(linesMarked(patch, "-"))
		args["content"] = args["new_string"]
	}

	effect := in.call.Effect
	files := effect.Writes
	switch name {
	case "Bash":
		args["command"], files = encode(cmp.Or(effect.Input, effect.Command)), nil
	case "Read":
		files = effect.Reads
	}
	if len(files) == 0 {
		return []input{in.withArguments(args, "")}
	}
	for _, file := range files {
		args["file_path"] = encode(file)
		one := in.withArguments(args, file)
		if len(effect.Writes) > 0 {
			one.call.Effect.Writes = []string{file}
		}
		inputs = append(inputs, one)
	}
	return inputs
}

func (in input) withArguments(args map[string]json.RawMessage, file string) input {
	in.ToolInput = encode(args)
	if in.ToolResponse != nil {
		told := *in.ToolResponse
		told.FilePath = file
		if in.ToolName == "Bash" {
			told.Stdout = &told.Output
		}
		in.ToolResponse = &told
	}
	return in
}

// linesMarked returns the lines of a patch that start with mark, without it.
func linesMarked(patch, mark string) string {
	var text strings.Builder
	for line := range strings.Lines(patch) {
		if rest, ok := strings.CutPrefix(line, mark); ok {
			text.WriteString(rest)
		}
	}
	return text.String()
}
