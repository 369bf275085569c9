package skills

import (
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

// tree writes files, where a content of "-> TARGET" is a link, and returns the
// workspace and home folders among them.
func tree(t testing.TB, files map[string]string) (workspace, home string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	for name, content := range files {
		path := filepath.Join(root, name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o700)
		}
		if target, link := strings.CutPrefix(content, "-> "); err == nil && link {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(root, "repo", "app"), filepath.Join(root, "home")
}

func texts(prompts []Prompt) map[string]string {
	found := map[string]string{}
	for _, p := range prompts {
		found[p.Name] = p.Text
	}
	return found
}

func TestFrontMatterIsReadAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]document{
		"\ufeff---\r\nname: a\r\ndescription: >\r\n  two\r\n  lines\r\nother: [1]\r\n---\r\nBody\r\n": {Name: "a", Description: "two lines", body: "Body"},
		"\n--- \ndescription: Use when: asked\nargument-hint: [a] [b]\n---\nBody\n---\nMore":          {Description: "Use when: asked", Hint: list{"[a] [b]"}, body: "Body\n---\nMore"},
		"---\ndisable-model-invocation: yes\ntools:\n  - Read\n---\n# Title\nBody":                    {Description: "Title", UserOnly: true, Tools: list{"Read"}, body: "# Title\nBody"},
		"---\ndisable-model-invocation: \"true\"\n---\nBody":                                          {Description: "Body", UserOnly: true, body: "Body"},
		"---\rname: a\r---\rBody": {Name: "a", Description: "Body", body: "Body"},
		"\xff\xfeH\x00i\x00":      {Description: "Hi", body: "Hi"},
	} {
		if got, err := parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestTheNearestSkillOfANameWins(t *testing.T) {
	skills, warnings := Skills(tree(t, map[string]string{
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
	if want := map[string]string{"a": "near", "release-notes": "root", "c": "linked", "d": "shared"}; !reflect.DeepEqual(texts(skills), want) || warnings != nil {
		t.Errorf("got %v and %q", texts(skills), warnings)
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
	commands, warnings := Commands(tree(t, files))
	if !reflect.DeepEqual(texts(commands), map[string]string{"git:sync": "good"}) || len(warnings) != len(bad) {
		t.Errorf("got %v and %q", texts(commands), warnings)
	}
	for name := range bad {
		if !strings.Contains(strings.Join(warnings, "\n"), "Skipped .claude/commands/"+name+": ") {
			t.Errorf("no warning names %s", name)
		}
	}
}

func TestAgentsOfClaudeCodeKeepTheirLimits(t *testing.T) {
	agents, _ := Agents(tree(t, map[string]string{
		"repo/app/.claude/agents/a.md": "---\ndescription: d\ntools: Read, Grep, Glob\nmodel: sonnet\n---\np",
		"home/.vtcode/agents/b.md":     "---\ntools: []\nmodel: gpt-5\n---\np",
		"home/.vtcode/agents/c.md":     "p",
	}))
	for i := range agents {
		agents[i].Path = filepath.Base(agents[i].Path)
	}
	want := []Agent{{"a", "d", "p", "", []string{"read_file", "code_search"}, "a.md"}, {"b", "p", "p", "gpt-5", []string{}, "b.md"}, {"c", "p", "p", "", nil, "c.md"}}
	if !reflect.DeepEqual(agents, want) {
		t.Errorf("got %#v", agents)
	}
}

func FuzzADocumentHasABodyAndOneLineOfDescription(f *testing.F) {
	f.Add([]byte("---\nname: &a x\ndescription: a: b\ntools: [*a]\n---\nBody"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if doc, err := parse(data); err == nil && (doc.body == "" || strings.Contains(doc.Description, "\n")) {
			t.Errorf("read %+v", doc)
		}
	})
}

func BenchmarkSkillsWithNonePresent(b *testing.B) {
	workspace, home := tree(b, map[string]string{"repo/app/.git/HEAD": "", "home/.profile": ""})
	for b.Loop() {
		Skills(workspace, home)
	}
}

func BenchmarkSkills(b *testing.B) {
	const count = 1000
	files := map[string]string{}
	for i := range count {
		files["repo/app/.agents/skills/"+strconv.Itoa(i)+"/SKILL.md"] = "---\ndescription: Does one thing.\n---\n" + strings.Repeat("A line of text.\n", 250)
	}
	workspace, _ := tree(b, files)
	for b.Loop() {
		if found, _ := Skills(workspace, ""); len(found) != count {
			b.Fatalf("found %d", len(found))
		}
	}
}
