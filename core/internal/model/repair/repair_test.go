package repair

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

var offered = []event.ToolSpec{{Name: "exec_command"}, {Name: "read_file"}, {Name: "code_search"}, {Name: "apply_patch"}, {Name: "view"}}

func TestANameIsReadAsTheToolThatIsMeant(t *testing.T) {
	for name, want := range map[string]string{
		"Bash": "exec_command", "container.exec": "exec_command", "functions.exec_command:0": "exec_command",
		"Read": "read_file", "readFile": "read_file", "read_file</arg_value>": "read_file", "default_api:read_file": "read_file",
		"read_file<|channel|>commentary": "read_file", "Write": "write_file", "edit_file": "edit_file",
		"view": "view", "WebFetch": "", "browser.search": "", "mcp__db__read": "", "": "",
	} {
		if got, _ := Name(name, offered); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
	if got, ok := Name("Write", offered[:3]); ok {
		t.Errorf("got %s where nothing can edit", got)
	}
}

func TestArgumentsAreMendedOnlyWhereTheirMeaningIsPlain(t *testing.T) {
	for _, test := range []struct{ name, args, want string }{
		{"read_file", `{"a": [1, 2,], "b": ",}",` + "\n}", `{"a": [1, 2], "b": ",}"` + "\n}"},
		{"read_file", `"{\"a\":1,}"`, `{"a":1}`},
		{"read_file", "{\"a\":\"x\ny\\\"\"}", `{"a":"x\u000ay\""}`},
		{"read_file", `{"a":"cut`, `{"a":"cut`},
		{"read_file", `{"a":1}{"a":2}`, `{"a":1}{"a":2}`},
		{"Grep", `{"pattern":"a<b"}`, `{"pattern":"a<b","regex":true}`},
		{"Grep", `null`, `null`},
		{"Glob", `{"pattern":"*.go"}`, `{"glob":"*.go"}`},
	} {
		if got := mend(event.Call{Name: test.name, Args: test.args}, offered).Args; got != test.want {
			t.Errorf("%s: got %s", test.args, got)
		}
	}
}

func TestAPatchTypedIntoTheShellIsAPatch(t *testing.T) {
	const patch = "*** Begin Patch\n*** Add File: a.sh\n+echo $HOME `x`: y\n*** End Patch"
	moved := strings.Replace(patch, "a.sh", "top/sub dir/a.sh", 1)
	for _, test := range []struct {
		args map[string]any
		want string
	}{
		{map[string]any{"cmd": "apply_patch <<'EOF'\n" + patch + "\nEOF\n"}, patch},
		{map[string]any{"cmd": "apply_patch <<EOF\n" + patch + "\nEOF"}, patch},
		{map[string]any{"cmd": "apply_patch '" + patch + "'"}, patch},
		{map[string]any{"command": []string{"apply_patch", patch}}, patch},
		{map[string]any{"command": []string{"bash", "-lc", "cd 'sub dir' && apply_patch <<'E'\n" + patch + "\nE"}, "workdir": "top"}, moved},
		{map[string]any{"cmd": "apply_patch <<'EOF'\n" + patch + "\nEOF\nmake"}, ""},
		{map[string]any{"cmd": "cd $X && apply_patch '" + patch + "'"}, ""},
		{map[string]any{"cmd": "cd $(pwd) && apply_patch '" + patch + "'"}, ""},
		{map[string]any{"cmd": "grep apply_patch"}, ""},
	} {
		args, _ := json.Marshal(test.args)
		got := mend(event.Call{Name: "shell", Args: string(args)}, offered)
		var mended struct{ Input string }
		if err := json.Unmarshal([]byte(got.Args), &mended); err != nil || mended.Input != test.want || (got.Name == patchTool) != (test.want != "") {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}

func FuzzMend(f *testing.F) {
	f.Add(`{"cmd":"cd a && apply_patch <<E\n*** End Patch\nE",}`)
	f.Add(`"{\"a\":[1,]}"`)
	f.Fuzz(func(t *testing.T, args string) {
		if got := mend(event.Call{Name: "Bash", Args: args}, offered).Args; got != args && !json.Valid([]byte(got)) {
			t.Errorf("got %q", got)
		}
	})
}
