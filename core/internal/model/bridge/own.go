package bridge

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
)

// Own is a call to one of the program's own tools.
type Own struct {
	// Call has the program's ID for it.
	Call    event.Call
	Effect  event.Effect
	Changes []event.FileChange
}

// Command returns a call that runs a command, spelt as vtcode's own would be so
// that hooks and later models can read it. dir is empty if it was not reported.
func Command(id, command, dir string) Own {
	args, _ := json.Marshal(map[string]string{"cmd": command, "workdir": dir}) // strings always encode
	dialect := shell.Bash
	if runtime.GOOS == "windows" { // where both programs use it, even beside Git Bash
		dialect = shell.PowerShell
	}
	analysis := dialect.Analyze(command, dir)
	return Own{
		Call:   event.Call{ID: id, Name: "exec_command", Args: string(args)},
		Effect: event.Effect{Class: analysis.Class, Title: Title("Run", command), Command: command, Dir: dir, Search: analysis.Search},
	}
}

// Title describes a call in one short line.
func Title(verb, object string) string {
	return strings.TrimSpace(fmt.Sprintf("%s %.200s", verb, strings.Join(strings.Fields(object), " ")))
}
