//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A pageCommand is a line that a page of the manual tells its reader to type.
type pageCommand struct {
	line      string
	inSession bool // it is typed into vtcode, not into a shell
}

// commandsOn returns a page's commands in order: each line of its sh and text
// blocks, and each code span that starts with "vtcode " or a slash.
func commandsOn(page string) (commands []pageCommand) {
	code := regexp.MustCompile("(?s)```(sh|text)\n(.*?)\n```|`([^`]+)`")
	comment := regexp.MustCompile(` +#.*`)
	for _, match := range code.FindAllStringSubmatch(page, -1) {
		language, block, span := match[1], match[2], match[3]
		switch {
		case block != "":
			for line := range strings.SplitSeq(comment.ReplaceAllString(block, ""), "\n") {
				commands = append(commands, pageCommand{line: line, inSession: language == "text"})
			}
		case strings.HasPrefix(span, "vtcode "):
			commands = append(commands, pageCommand{line: span})
		case strings.HasPrefix(span, "/"):
			commands = append(commands, pageCommand{line: span, inSession: true})
		}
	}
	return commands
}

// An expectation says what must come of one of a page's commands.
type expectation struct {
	replies [][]string // from the model, in the words of agenttest.Parse
	then    func()     // answers the dialogs that the command opens
	screen  []string   // what the screen shows in the end, as for [pane.sees]
}

// succeeded is what the shell prints after a command that exits 0.
const succeeded = "[exit 0]"

// follow types every command of a page, and fails unless the page and the
// expectations have the same commands.
func (p *pane) follow(page string, expectations map[string]expectation) {
	text, err := os.ReadFile(filepath.Join("..", "docs", page))
	p.check(err)
	for _, command := range commandsOn(string(text)) {
		want, found := expectations[command.line]
		if !found {
			p.Fatalf("%s has the command %q: add what it should do to this test", page, command.line)
		}
		delete(expectations, command.line)
		p.Log(command.line)
		for _, reply := range want.replies {
			p.model(reply...)
		}
		if command.inSession {
			p.enter(command.line)
		} else {
			p.enter("clear")
			p.sees("![exit ")
			p.enter(command.line + `; echo "[exit $?]"`)
		}
		if want.then != nil {
			want.then()
		}
		p.sees(want.screen...)
	}
	for line := range expectations {
		p.Errorf("%s no longer has the command %q", page, line)
	}
	p.check(p.server.Err())
	if left := p.server.Remaining(); left > 0 {
		p.Errorf("%d replies were never asked for", left)
	}
}

// newReader returns the shell of a user with no vtcode settings, in a repository
// with a failing test and these files. Anthropic's address leads to the scripted model.
func newReader(t *testing.T, files map[string]string) *pane {
	if !enforced() && os.Getenv("VTCODE_TEST_STRICT") != "1" {
		t.Skip("this test needs the sandbox")
	}
	p := newPane(t)
	p.check(os.Remove(filepath.Join(p.dir, userFile)))
	files["Makefile"] = "test:\n\tsh test.sh\n"
	files["test.sh"] = ". ./stats.sh\ntest \"$(median 1 2 3)\" = 2\n"
	files["stats.sh"] = "median() { echo $1; }\n"
	for name, text := range files {
		path := filepath.Join(p.dir, name)
		p.check(os.MkdirAll(filepath.Dir(path), 0o700))
		p.check(os.WriteFile(path, []byte(text), 0o600))
	}
	p.enter(`export ANTHROPIC_BASE_URL=$URL; git init -q && git add . && git commit -qm start; echo "[exit $?]"`)
	p.sees(succeeded)
	return p
}

var fixTheMedian = [][]string{{"edit", "stats.sh", "$1", "$2"}, {"say", "Fixed."}}

func TestManualFirstTenMinutes(t *testing.T) {
	const plan = `<proposed_plan>\n# Mean\n## Summary\nAdd the mean.\n## Implementation Steps\n` +
		`1. Write the function -> files: [mean.sh] -> verify: [make test]\n` +
		`## Test Cases and Validation\nThe suite.\n## Assumptions and Defaults\nWhole numbers.\n</proposed_plan>`
	p := newReader(t, map[string]string{})
	p.server.Key = "paste-your-key"
	holds := func(file, text string) {
		if got := p.read(file); !strings.Contains(got, text) {
			p.Fatalf("%s has %q, want %q in it", file, got, text)
		}
	}
	p.follow("first-ten-minutes.md", map[string]expectation{
		"export ANTHROPIC_API_KEY=paste-your-key": {screen: []string{succeeded}},
		"vtcode doctor": {screen: []string{"pass  key", "pass  sandbox", succeeded}},
		"vtcode": {
			then:   func() { p.choose("Do you trust this folder?", "Enter") },
			screen: []string{idle},
		},
		"fix the failing test": {
			replies: fixTheMedian,
			screen:  []string{"✓ Changed stats.sh · make test passed (Makefile)"},
		},
		"/verify make test": {screen: []string{"make test passed (/verify)"}},
		"/diff": {
			then: func() {
				p.sees("uncommitted", "echo $2")
				p.press("Escape")
			},
			screen: []string{"!uncommitted", idle},
		},
		"/undo": {then: func() {
			p.choose("Go back to before turn 1?", "Enter")
			p.sees("Rewound to here", "─\n› fix the failing test\n─")
			holds("stats.sh", "$1")
			p.press("C-u")
		}},
		"/redo": {then: func() {
			p.choose("Go back to before the last rewind?", "Enter")
			p.sees("The conversation is back to before the last rewind")
			holds("stats.sh", "$2")
		}},
		"/plan add a function for the mean": {
			replies: [][]string{
				{"say", plan},
				{"write", "mean.sh", `mean() { echo $((($1 + $2) / 2)); }\n`},
				{"call", "task_tracker", `{"action": "update", "index": 1, "status": "completed"}`},
				{"say", "Added."},
			},
			then:   func() { p.choose("Implement this plan?", "Enter") },
			screen: []string{"Added.", "✓ Changed mean.sh"},
		},
		"/exit":         {screen: []string{succeeded}},
		"git add --all": {screen: []string{succeeded}},
		`git commit -m "Fix the median and add the mean"`: {screen: []string{"2 files changed", succeeded}},
		`vtcode exec "document the new function"`: {
			replies: [][]string{{"edit", "mean.sh", "mean()", `# The mean of two numbers.\nmean()`}, {"say", "Documented."}},
			screen:  []string{"Changed mean.sh · make test passed", succeeded},
		},
		"vtcode continue": {screen: []string{"Documented.", idle}},
		"/help":           {screen: []string{"/diff"}},
	})
}

func TestManualSwitching(t *testing.T) {
	const settings = `{"permissions": {"allow": ["Bash(make test:*)"], "deny": ["Bash(git push:*)"]}}`
	p := newReader(t, map[string]string{"CLAUDE.md": "Use tabs.\n", ".claude/settings.json": settings})
	p.enter("export ANTHROPIC_API_KEY=" + testKey)
	p.follow("switching.md", map[string]expectation{
		"vtcode doctor": {screen: []string{"CLAUDE.md", "deny exec_command(git push *)", succeeded}},
		"vtcode": {
			then: func() {
				p.choose("Do you trust this folder?", "Enter")
				p.choose("Apply these settings from Claude Code and Codex?", "Down", "Enter")
			},
			screen: []string{idle},
		},
		"/status": {screen: []string{"allow exec_command(make test *)", "CLAUDE.md"}},
		"/context": {
			then: func() {
				p.sees("tokens (", "Free")
				p.press("Escape")
			},
			screen: []string{"!Free", idle},
		},
		"/compact":                           {screen: []string{"Not compacted: there is nothing old enough"}},
		"/mcp":                               {screen: []string{"no MCP servers"}},
		"/permissions":                       {screen: []string{"tools-policy"}},
		"/clear":                             {screen: []string{"!tools-policy", idle}},
		"/exit":                              {screen: []string{succeeded}},
		`vtcode exec "fix the failing test"`: {replies: fixTheMedian, screen: []string{"make test passed", succeeded}},
		`vtcode -p "what is a median?"`: {
			replies: [][]string{{"say", "The middle value."}},
			screen:  []string{"The middle value.", succeeded},
		},
		"vtcode --continue": {screen: []string{"Fixed.", idle}},
		"/permissions withdraw settings": {
			then: func() {
				p.sees("Withdrawn", "settings  none approved")
				p.press("C-d")
			},
			screen: []string{succeeded},
		},
		"vtcode config set compat.enabled false": {screen: []string{succeeded}},
	})
}
