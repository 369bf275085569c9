package repair

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

const (
	shellTool = "exec_command"
	patchTool = "apply_patch"
)

// An alias gives the names that other agents have for one of our tools.
type alias struct {
	tool string
	// names are in lower case, with no separators.
	names []string
	// adapt, if set, rewrites arguments that mean something else in our tool.
	adapt func(args map[string]json.RawMessage)
	// edits marks a tool that can be called although another editor is offered.
	edits bool
}

var aliases = []alias{
	{tool: shellTool, names: []string{
		"bash", "shell", "sh", "exec", "terminal", "shellcommand", "localshell", "runcommand", "runshellcommand",
		"runterminalcmd", "executecommand", "executebash",
	}},
	{tool: "read_file", names: []string{"read", "view", "viewfile", "openfile", "viewimage", "ls", "listdir", "listdirectory", "listfiles"}},
	{tool: "code_search", names: []string{"grep", "rg", "grepsearch", "grepfiles", "searchfilecontent"}, adapt: readAsRegex},
	{tool: "code_search", names: []string{"glob", "findfiles"}, adapt: readAsGlob},
	{tool: "code_search", names: []string{"search", "codebasesearch"}},
	{tool: "web_fetch", names: []string{"fetch", "fetchurl"}},
	{tool: "write_file", names: []string{"writefile", "write", "createfile", "writetofile"}, edits: true},
	{tool: "edit_file", names: []string{"editfile", "edit", "replace", "strreplace", "searchreplace"}, edits: true},
	{tool: patchTool, names: []string{"applypatch", "patch"}, edits: true},
}

func readAsRegex(args map[string]json.RawMessage) {
	if args["regex"] == nil {
		args["regex"] = json.RawMessage("true")
	}
}

func readAsGlob(args map[string]json.RawMessage) {
	if pattern := args["pattern"]; pattern != nil {
		args["glob"] = pattern
		delete(args, "pattern")
	}
}

// Name returns the tool that a model means by name, if there is one.
func Name(name string, offered []event.ToolSpec) (string, bool) {
	meant, ok := find(name, offered)
	return meant.tool, ok
}

func find(name string, offered []event.ToolSpec) (alias, bool) {
	has := func(name string) bool {
		return slices.ContainsFunc(offered, func(t event.ToolSpec) bool { return t.Name == name })
	}
	if has(name) {
		return alias{tool: name}, true
	}
	bare := fold(withoutTemplate(name))
	if i := slices.IndexFunc(offered, func(t event.ToolSpec) bool { return fold(t.Name) == bare }); i >= 0 {
		return alias{tool: offered[i].Name}, true
	}
	canEdit := slices.ContainsFunc(aliases, func(a alias) bool { return a.edits && has(a.tool) })
	for _, a := range aliases {
		if slices.Contains(a.names, bare) && (has(a.tool) || a.edits && canEdit) {
			return a, true
		}
	}
	return alias{}, false
}

// withoutTemplate strips what chat templates put around a name, as in
// "functions.read_file:0" and "read_file<|channel|>commentary".
func withoutTemplate(name string) string {
	name = strings.TrimSpace(name)
	if end := strings.IndexAny(name, "<[({\"' \t\r\n"); end >= 0 {
		name = name[:end]
	}
	for _, namespace := range []string{"functions", "function", "tools", "default_api", "container"} {
		if rest, ok := strings.CutPrefix(name, namespace); ok && strings.IndexAny(rest, ".:/") == 0 {
			name = rest[1:]
		}
	}
	name, _, _ = strings.Cut(name, ":")
	return name
}

func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}
