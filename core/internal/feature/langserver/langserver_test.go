package langserver_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/langserver"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

func call(tool string, args map[string]string) agenttest.Reply {
	encoded, _ := json.Marshal(args)
	return agenttest.Call(tool, string(encoded))
}

func edit(path, old, replacement string) agenttest.Reply {
	return call("edit_file", map[string]string{"path": path, "old_string": old, "new_string": replacement})
}

// run has a model make calls in a workspace, and returns their results and the warnings about servers.
func run(t *testing.T, files testtree.Tree, settings string, calls ...agenttest.Reply) (results, warnings []string) {
	t.Helper()
	home := testtree.Tree{".config/vtcode/vtcode.toml": settings}.Make(t)
	s, err := core.Open(t.Context(), core.Options{
		Workspace: string(files.Make(t)), Model: agenttest.NewModel(append(calls, agenttest.Say("Done."))...),
		Overrides: []string{"agent.harness.verification.enabled=false"},
		Env:       []string{"HOME=" + string(home), "PATH=" + os.Getenv("PATH"), "VTCODE_TRUST_WORKSPACE=full-auto"},
	})
	testtree.Must(t, err)
	_, err = s.Run(t.Context(), core.Prompt{Text: "go"})
	testtree.Must(t, err)
	_, err = s.Close()
	testtree.Must(t, err)
	for e := range s.Events(t.Context(), 0) {
		switch r := e.Record.(type) {
		case event.CallFinished:
			results = append(results, r.Result.Text())
		case event.Note:
			if strings.Contains(r.Text, "language server") {
				warnings = append(warnings, r.Text)
			}
		}
	}
	return results, warnings
}

func TestRealServersReportOnlyNewErrorsAndFindSymbols(t *testing.T) {
	langserver.SetWaits(t, 2*time.Minute, 2*time.Minute)
	for program, files := range map[string]testtree.Tree{
		"gopls": {
			"go.mod": "module m\n\ngo 1.22\n",
			"a.go":   "package m\nfunc One() int { return 1 }\nvar _ = stale\n",
			"b.go":   "package m\nvar two = One() + stale\n// One is not used here.\n",
		},
		"pyright-langserver": {
			"a.py": "# a\ndef One(): return 1\nprint(stale)\n",
			"b.py": "import a\ntwo = a.One() + stale\n# One is not used here.\n",
		},
		"typescript-language-server": {
			"tsconfig.json": `{"compilerOptions": {"lib": ["es5"], "types": []}}`,
			"a.ts":          "// a\nexport function One() { return 1 }\nexport const x = stale\n",
			"b.ts":          "import * as a from './a'\nexport const two = a.One() + stale\n// One is not used here.\n",
		},
	} {
		t.Run(program, func(t *testing.T) {
			testenv.StrictProgram(t, program)
			var a, b string
			for name := range files {
				if extension, ok := strings.CutPrefix(name, "a."); ok {
					a, b = name, "b."+extension
				}
			}
			results, warnings := run(t, files, "",
				edit(a, "return 1", "return 2"),
				call("code_search", map[string]string{"query": "One", "find": "references"}),
				call("code_search", map[string]string{"query": "One", "path": b, "find": "definition"}),
				edit(a, "One()", "Uno()"),
				edit(a, "Uno()", "One()"))
			all := strings.Join(results, "\n")
			if warnings != nil || strings.Count(all, "New errors") != 1 || strings.Contains(results[3], "stale") || !strings.Contains(results[3], b+":2: ") {
				t.Errorf("the results are\n%s\nand the warnings %q", all, warnings)
			}
			if !strings.HasPrefix(results[1], "2 matching lines in 2 files\n") || !strings.HasPrefix(results[2], "1 matching line in 1 file\n"+a+":2:") {
				t.Errorf("the searches gave\n%s\n%s", results[1], results[2])
			}
		})
	}
}

func TestAServerThatHangsCrashesOrFloodsCostsOneWarning(t *testing.T) {
	for script, want := range map[string]string{
		"exec sleep 600": "did not answer",
		"exit 1":         "exited",
		"echo nonsense; printf '\\r\\r'; cat >/dev/null":                               "broke the protocol",
		`printf 'Content-Length: 4000000000\r\n\r\n"'; exec tr '\0' x 3<&0 </dev/zero`: "sent too much",
	} {
		timeout := 2 * time.Minute
		if want == "did not answer" {
			timeout = 100 * time.Millisecond
		}
		langserver.SetWaits(t, 2*time.Minute, timeout)
		settings := fmt.Sprintf("[[language_servers.servers]]\ncommand = ['sh', '-c', %q]\nextensions = ['x']\n", script)
		results, warnings := run(t, testtree.Tree{"a.x": "1\n"}, settings, edit("a.x", "1", "2"), edit("a.x", "2", "3"),
			call("code_search", map[string]string{"query": "3", "find": "definition"}))
		if len(warnings) != 1 || !strings.Contains(warnings[0], want) || results[1] != "Updated a.x (+1 -1)" || !strings.Contains(results[2], "a.x:1:3") {
			t.Errorf("%s: the results are %q, and the warnings %q", script, results, warnings)
		}
	}
}

func TestLateErrorsJoinALaterResult(t *testing.T) {
	testenv.StrictProgram(t, "pyright-langserver")
	langserver.SetWaits(t, 0, 2*time.Minute)
	// A search waits its turn behind the edit, so the server has finished by its end.
	results, _ := run(t, testtree.Tree{"a.py": "x = 1\n"}, "", edit("a.py", "1", "absent"),
		call("code_search", map[string]string{"query": "x", "find": "definition"}))
	if strings.Contains(results[0], "absent") || !strings.Contains(results[1], `a.py:1: "absent" is not defined`) {
		t.Errorf("the results are %q", results)
	}
}
