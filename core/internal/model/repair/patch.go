package repair

import (
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// typedPatch returns the patch of a shell call that does nothing but run
// apply_patch, perhaps after a cd. Models trained with such a program do that.
func typedPatch(args map[string]json.RawMessage) (patch string, ok bool) {
	command := args["cmd"]
	if command == nil {
		command = args["command"]
	}
	var script, workdir string
	var words []string
	_ = json.Unmarshal(args["workdir"], &workdir) // each of these may be absent, or of the other type
	_ = json.Unmarshal(command, &script)
	_ = json.Unmarshal(command, &words)
	switch {
	case len(words) == 2 && words[0] == patchTool:
		return inFolder(workdir, words[1]), true
	case len(words) == 3 && (words[1] == "-c" || words[1] == "-lc"):
		script = words[2]
	}
	if !strings.Contains(script, patchTool) {
		return "", false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) != 1 {
		return "", false
	}
	statement, folder := file.Stmts[0], ""
	if both, ok := statement.Cmd.(*syntax.BinaryCmd); ok && both.Op == syntax.AndStmt {
		cd := literalWords(both.X)
		if len(cd) != 2 || cd[0] != "cd" || strings.HasPrefix(cd[1], "~") {
			return "", false
		}
		statement, folder = both.Y, cd[1]
	}
	patch, ok = patchOf(statement, script)
	return inFolder(workdir, inFolder(folder, patch)), ok
}

// patchOf returns the argument or the here-document of a run of apply_patch.
func patchOf(statement *syntax.Stmt, script string) (string, bool) {
	words, redirects := literalWords(statement), statement.Redirs
	switch {
	case len(words) == 0 || words[0] != patchTool:
		return "", false
	case len(words) == 2 && len(redirects) == 0:
		return words[1], true
	case len(words) == 1 && len(redirects) == 1 && redirects[0].Hdoc != nil:
		// The text is taken as typed, since a patch never means a $ to be expanded.
		const end = "*** End Patch"
		document := script[redirects[0].Hdoc.Pos().Offset():]
		last := strings.LastIndex(document, end)
		return document[:max(last, 0)] + end, last >= 0
	}
	return "", false
}

// literalWords returns the words of a simple command, or nil if any would be expanded.
func literalWords(statement *syntax.Stmt) []string {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	words, err := expand.Fields(&expand.Config{NoUnset: true}, call.Args...)
	if err != nil {
		return nil
	}
	return words
}

// inFolder puts a folder before each relative path of a patch.
func inFolder(folder, patch string) string {
	var moved strings.Builder
	for line := range strings.Lines(patch) {
		header, name, ok := strings.Cut(line, ": ")
		if ok && strings.HasPrefix(header, "*** ") && cmp.Or(folder, ".") != "." && !filepath.IsAbs(name) {
			line = header + ": " + path.Join(folder, name)
		}
		moved.WriteString(line)
	}
	return moved.String()
}
