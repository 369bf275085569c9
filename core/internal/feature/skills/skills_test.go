package skills

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

// tree writes files, and returns the places of the workspace repo/app and the
// home folder home among them.
func tree(t testing.TB, files testtree.Tree) Places {
	t.Helper()
	root := files.Make(t)
	return Places{
		Workspace: tool.Workspace(root.Abs("repo/app")), Compat: true,
		Dirs: config.Dirs{Home: root.Abs("home"), Claude: root.Abs("home/.claude"), Codex: root.Abs("home/.codex")},
	}
}

func texts(prompts []Prompt) map[string]string {
	found := map[string]string{}
	for _, p := range prompts {
		found[p.Name] = p.Text
	}
	return found
}

func TestFrontMatterIsReadAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]Prompt{
		"\ufeff---\r\nname: a\r\ndescription: >\r\n  two\r\n  lines\r\nother: [1]\r\n---\r\nBody\r\n": {Name: "a", Description: "two lines", Text: "Body"},
		"\n--- \ndescription: Use when: asked\nargument-hint: [a] [b]\n---\nBody\n---\nMore":          {Description: "Use when: asked", Hint: "[a] [b]", Text: "Body\n---\nMore"},
		"---\ndisable-model-invocation: yes\n---\n# Title\nBody":                                      {Description: "Title", UserOnly: true, Text: "# Title\nBody"},
		"---\nuser-invocable: \"false\"\nwhen_to_use: Often.\n---\nBody":                              {Description: "Body Often.", ModelOnly: true, Text: "Body"},
		"---\rname: a\r---\rBody": {Name: "a", Description: "Body", Text: "Body"},
		"\xff\xfeH\x00i\x00":      {Description: "Hi", Text: "Hi"},
	} {
		doc, err := parse("a.md", []byte(text))
		if got := promptsOf([]file{{document: doc}})[0]; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestTheNearestSkillOfANameWins(t *testing.T) {
	skills, report := FindSkills(tree(t, map[string]string{
		"repo/.git/HEAD":                          "",
		"repo/app/.agents/skills/a/SKILL.md":      "near",
		"repo/app/.agents/skills/a/x/SKILL.md":    "an example",
		"repo/app/.claude/skills/a":               "-> ../../.agents/skills/a",
		"repo/.agents/skills/d/SKILL.md":          "shared",
		"repo/.claude/skills/d/SKILL.md":          "one program's",
		"home/.agents/skills/d/SKILL.md":          "the user's",
		"repo/.claude/skills/a/SKILL.md":          "far",
		"repo/.claude/skills/team/b/SKILL.md":     "---\nname: Release Notes\n---\nroot",
		"home/.codex/skills/c":                    "-> ../../../dotfiles/c",
		"home/.codex/skills/.system/own/SKILL.md": "another program's",
		"dotfiles/c/SKILL.md":                     "linked",
	}))
	if want := map[string]string{"a": "near", "release-notes": "root", "c": "linked", "d": "shared"}; !reflect.DeepEqual(texts(skills), want) || report.Warnings != nil {
		t.Errorf("got %v and %q", texts(skills), report)
	}
}

func TestBadFilesAndLinksOutOfTheRepositoryAreSkippedByName(t *testing.T) {
	bad := map[string]string{
		"yaml.md": "---\nname: [\n---\nx", "open.md": "---\nname: a\n", "empty.md": "", "binary.md": "a\x00", "huge.md": strings.Repeat("x", 1<<20+1),
		"out.md": "-> ../../../../private/notes.md", "env.md": "-> ../../.env", "dangling.md": "-> nowhere.md", "folder": "-> ../../../../private",
	}
	files := map[string]string{"repo/.git/HEAD": "", "private/notes.md": "secret", "repo/app/.env": "secret", "repo/app/.vtcode/commands/git/Sync.md": "good"}
	for name, content := range bad {
		files["repo/app/.claude/commands/"+name] = content
	}
	commands, report := FindCommands(tree(t, files))
	warnings := report.Warnings
	if !reflect.DeepEqual(texts(commands), map[string]string{"git:sync": "good"}) || len(warnings) != len(bad) {
		t.Errorf("got %v and %q", texts(commands), warnings)
	}
	for name := range bad {
		if !strings.Contains(strings.Join(warnings, "\n"), "Skipped .claude/commands/"+name+": ") {
			t.Errorf("no warning names %s", name)
		}
	}
}

func TestFilesThatGiveNoSkillAreNamed(t *testing.T) {
	skills, report := FindSkills(tree(t, testtree.Tree{
		"repo/app/.agents/skills/a/SKILL.md": "first",
		"repo/app/.claude/skills/a/SKILL.md": "first",
		"repo/app/.codex/skills/a/SKILL.md":  "second",
		"repo/app/.claude/skills/loose.md":   "loose",
		"repo/app/.claude/skills/README.md":  "for people",
		"repo/app/.claude/skills/gone":       "-> ../../nowhere",
	}))
	want := []string{
		"A skill must be a folder with a SKILL.md, so vtcode does not use .claude/skills/loose.md",
		"Other skills have the same names, so vtcode does not use .codex/skills/a/SKILL.md",
	}
	if len(skills) != 1 || !slices.Equal(report.Unused, want) || len(report.Warnings) != 1 || !strings.HasPrefix(report.Warnings[0], "Skipped .claude/skills/gone: ") {
		t.Errorf("got %v and %q", texts(skills), report)
	}
}

func TestAgentsKeepTheirLimits(t *testing.T) {
	all := []string{"read_file", "code_search", "exec_command", "edit_file", "write_file", "apply_patch", "mcp__db__query"}
	for front, want := range map[string]string{
		"Tools: Read, Grep, Glob":                  "read_file code_search",
		`tools: ["Read", "Bash(*)"]`:               "read_file exec_command",
		"tools: Bash(git diff:*, git log) mcp__db": "exec_command mcp__db__query",
		"tools: read_file bash":                    "read_file exec_command",
		"tools: []":                                "",
		"disallowedTools: Write, Edit, mcp__*":     "read_file code_search exec_command",
		"tools: '*'\ndisallowed-tools: [Bash]":     "read_file code_search edit_file write_file apply_patch mcp__db__query",
	} {
		agents, _ := FindAgents(tree(t, testtree.Tree{"repo/app/.claude/agents/a.md": "---\n" + front + "\n---\np"}))
		has := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !agents[0].Has(name) })
		if got := strings.Join(has, " "); got != want {
			t.Errorf("%q gave %q", front, got)
		}
	}
}

func TestWhatAnAgentCannotHaveIsNamed(t *testing.T) {
	places := tree(t, testtree.Tree{
		"repo/app/.claude/agents/a.md": "---\ntools: Bash(ls:*), Skill\nmodel: Sonnet\nmaxTurns: 3\ncolor: red\n---\np",
		"home/.claude/agents/b.md":     "---\npermissionMode: plan\nmodel: gpt-5\ncolor: red\nhooks: {Stop: []}\n---\np",
		"home/.codex/agents/c.toml":    "description = 'd'\nsandbox_mode = 'read-only'\ndeveloper_instructions = 'p'",
	})
	agents, report := FindAgents(places)
	var got []string
	for _, a := range agents {
		got = append(got, fmt.Sprint(a.Name, ":", a.Prompt, ":", a.Model, ":", a.MaxTurns, a.ReadOnly))
	}
	if want := []string{"a:p::3 false", "b:p:gpt-5:0 true", "c:p::0 true"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if want := "color (a and 1 more), patterns after Bash (a), the tool Skill (a), hooks (b)"; !strings.HasSuffix(report.Unused[0], want) {
		t.Errorf("got %q", report)
	}
	places.Compat = false
	if agents, _ := FindAgents(places); agents != nil {
		t.Errorf("got %v", agents)
	}
}

func TestArgumentsFillTheirPlaces(t *testing.T) {
	for text, want := range map[string]string{
		"Move $1 into $2, not $4, for $0.50.": "Move my cart into bob's, not $4, for $0.50.",
		"$0 then $ARGUMENTS[1]":               "my cart then bob's",
		`$from, $KEY, \$1, $HOME`:             "my cart, a b, $1, $HOME",
		"All: $ARGUMENTS.":                    `All: "my cart" bob's KEY='a b'.`,
		"In ${CLAUDE_SESSION_ID}.":            "In s1.\n\n\"my cart\" bob's KEY='a b'",
	} {
		p := Prompt{Text: text, arguments: []string{"from"}}
		if got := p.Expand(Invocation{SessionID: "s1", Arguments: `"my cart" bob's KEY='a b'`}).Text; got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestAPromptNamesItsCommandsAndItsRepositorysFiles(t *testing.T) {
	places := tree(t, testtree.Tree{
		"repo/app/a.txt": "a", "repo/app/b.txt": "b", "repo/out.txt": "private",
		"repo/app/.claude/commands/c.md": "@a.txt @$1 @../out.txt @nobody\nState: !`cat $1` KEY=!`no`\n```!\none\ntwo\n```\n$ARGUMENTS",
	})
	commands, _ := FindCommands(places)
	x := commands[0].Expand(Invocation{Workspace: places.Workspace, Arguments: "b.txt !`typed`"})
	if got := fmt.Sprintf("%q %q %q", x.Files, x.Refused, x.Commands); got != `["a.txt" "b.txt"] ["../out.txt"] ["cat b.txt" "one\ntwo"]` {
		t.Error(got)
	}
	if !strings.Contains(x.Text, "State: (the output of `cat b.txt`") {
		t.Error(x.Text)
	}
}

func TestAListShortensDescriptionsBeforeItDropsAName(t *testing.T) {
	entries := slices.Repeat([]Entry{{"name", strings.Repeat("long ", 100)}}, 40)
	if list, left := List(entries, 4000, 300); len(left) != 0 || strings.Count(list, "name: long") != 40 || len(list) > 4200 {
		t.Errorf("left out %d from %q", len(left), list)
	}
	if list, left := List(entries, 90, 300); len(left) != 30 || list != strings.Repeat("\n- name", 10) {
		t.Errorf("left out %d from %q", len(left), list)
	}
}

func FuzzADocumentHasABodyAndOneLineOfDescription(f *testing.F) {
	f.Add([]byte("---\nname: &a x\ndescription: a: b\ntools: [*a]\n---\nBody"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if doc, err := parse("a.md", data); err == nil && (doc.body == "" || strings.Contains(doc.description, "\n")) {
			t.Errorf("read %+v", doc)
		}
		Prompt{Text: string(data)}.Expand(Invocation{Workspace: "/none", Arguments: string(data)})
	})
}

func BenchmarkSkillsWithNonePresent(b *testing.B) {
	places := tree(b, map[string]string{"repo/app/.git/HEAD": "", "home/.profile": ""})
	for b.Loop() {
		FindSkills(places)
	}
}

func BenchmarkSkills(b *testing.B) {
	const count = 1000
	files := map[string]string{}
	for i := range count {
		files["repo/app/.agents/skills/"+strconv.Itoa(i)+"/SKILL.md"] = "---\ndescription: Does one thing.\n---\n" + strings.Repeat("A line of text.\n", 250)
	}
	places := tree(b, files)
	for b.Loop() {
		if found, _ := FindSkills(places); len(found) != count {
			b.Fatalf("found %d", len(found))
		}
	}
}
