package instructions

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

// places makes a tree in which home is the home folder and home/repo the workspace.
func places(t testing.TB, tree testtree.Tree) Places {
	tree["home/repo/.git/HEAD"] = "ref"
	home := tree.Make(t).Abs("home")
	dirs, err := config.FindDirs(func(name string) string { return map[string]string{"HOME": home, "USERPROFILE": home}[name] })
	testtree.Must(t, err)
	return Places{
		Workspace: tool.Workspace(filepath.Join(home, "repo")), Dirs: dirs, Compat: true,
		Hidden: func(path string) bool { return filepath.Base(path) == ".env" },
	}
}

// firstWords joins the first word of each file.
func firstWords(files []File) string {
	var words []string
	for _, f := range files {
		words = append(words, strings.Fields(f.Text)[0])
	}
	return strings.Join(words, " ")
}

func check(t *testing.T, files []File, want string, warnings []string, named ...string) {
	t.Helper()
	if got := firstWords(files); got != want || len(warnings) != len(named) {
		t.Fatalf("got %q, want %q; warnings: %q", got, want, warnings)
	}
	for i, part := range named {
		if !strings.Contains(warnings[i], part) {
			t.Errorf("%q lacks %q", warnings[i], part)
		}
	}
}

func TestEveryKindOfFileIsFoundWidestFirst(t *testing.T) {
	p := places(t, testtree.Tree{
		"CLAUDE.md":                          "strangers",
		"home/.codex/AGENTS.md":              "codex",
		"home/.claude/CLAUDE.md":             "claude @~/notes.txt",
		"home/notes.txt":                     "notes",
		"home/.claude/rules/a.md":            "own-rule",
		"home/.config/vtcode/AGENTS.md":      "vtcode",
		"home/CLAUDE.md":                     "above",
		"home/repo/agents.md":                "agents",
		"home/repo/CLAUDE.md":                "<!-- @nothing.md -->\nroot @agents.md @types/node",
		"home/repo/.claude/CLAUDE.md":        "dot",
		"home/repo/.claude/rules/deep/b.MD":  "---\ndescription: x\n---\nrule",
		"home/repo/.claude/rules/deep/again": "-> ..",
		"home/repo/CLAUDE.local.md":          "local",
	})
	set := Find(p)
	check(t, set.Standing, "codex claude notes own-rule vtcode above agents root dot rule local", set.Warnings, "outside your home folder")

	p.Compat = false
	set = Find(p)
	check(t, set.Standing, "vtcode agents", set.Warnings)
}

func TestARulesKeysThatHaveNoEffectAreNamed(t *testing.T) {
	p := places(t, testtree.Tree{
		"home/repo/.claude/rules/a.md":     "---\nglobs: src/**\nowner: me\n---\na",
		"home/repo/.claude/rules/b.md":     "---\npaths: src/**\nowner: me\n---\nb",
		"home/repo/app/.claude/rules/c.md": "---\nstatus: draft\n---\nc",
	})
	set := Find(p)
	check(t, set.Standing, "a", set.Unused, "does not use globs, owner")
	files, warnings := set.For(p.Workspace.Abs("app/x"))
	check(t, files, "c", warnings, "does not use status")
}

func TestACopyCountsOnceAndAnOverrideWins(t *testing.T) {
	p := places(t, testtree.Tree{
		"home/repo/AGENTS.md": "replaced", "home/repo/AGENTS.override.md": "same\r\n", "home/repo/CLAUDE.md": "\ufeffsame",
		"home/repo/CLAUDE.local.md": "excluded",
	})
	p.Exclude = []string{"**/*.local.md"}
	set := Find(p)
	check(t, set.Standing, "same", set.Warnings)
}

func TestARepositoryImportsOnlyItsOwnFiles(t *testing.T) {
	set := Find(places(t, testtree.Tree{
		"home/private.md":           "private",
		"home/repo/.env":            "secret",
		"home/repo/link.md":         "-> ../private.md",
		"home/repo/.claude/rules":   "-> ../..",
		"home/repo/CLAUDE.md":       "root @~/private.md @../private.md @link.md @.env @.git/HEAD @gone.md @docs/a.md",
		"home/repo/docs/a.md":       "a @../README",
		"home/repo/README":          "readme",
		"home/repo/CLAUDE.local.md": "-> ../private.md",
	}))
	check(t, set.Standing, "root a readme", set.Warnings,
		"~/private.md", "../private.md", "link.md", ".env", ".git/HEAD", "gone.md", ".claude/rules", "CLAUDE.local.md")
}

func TestImportsThatLoopOrGrowTooLargeAreNamed(t *testing.T) {
	tree := testtree.Tree{
		"home/repo/CLAUDE.md": "root @loop.md @0.md @huge.md @x.md @y.md @z.md",
		"home/repo/loop.md":   "loop @CLAUDE.md",
		"home/repo/huge.md":   strings.Repeat("h", maxFile+1),
	}
	for i := range maxHops + 1 {
		tree[fmt.Sprintf("home/repo/%d.md", i)] = fmt.Sprintf("%d @%d.md", i, i+1)
	}
	for _, name := range []string{"x", "y", "z"} {
		tree["home/repo/"+name+".md"] = name + strings.Repeat(" .", 100<<10)
	}
	set := Find(places(t, tree))
	check(t, set.Standing, "root loop 0 1 2 3 x y", set.Warnings, "makes a loop", "over 4 imports away", "over 256 KiB", "over 512 KiB in all")
}

func TestAPathBringsItsFoldersFilesAndTheRulesThatCoverIt(t *testing.T) {
	p := places(t, testtree.Tree{
		"home/repo/.gitignore":               "node_modules/\n",
		"home/repo/AGENTS.md":                "root",
		"home/repo/.claude/rules/ts.md":      "---\npaths: web/**/*.{ts,tsx}\n---\nts @../../style.md",
		"home/repo/.claude/rules/sql.md":     "---\npaths:\n  - \"*.sql\"\n---\nsql @../../style.md",
		"home/repo/style.md":                 "style",
		"home/repo/web/AGENTS.md":            "web @../AGENTS.md",
		"home/repo/web/ui/CLAUDE.md":         "ui",
		"home/repo/web/.claude/rules/css.md": "---\npaths: [ui/*.css]\n---\ncss",
		"home/repo/node_modules/p/CLAUDE.md": "theirs",
	})
	set := Find(p)
	check(t, set.Standing, "root", set.Warnings)
	for path, want := range map[string]string{
		"main.go": "", "web": "web", "web/ui/new.tsx": "ts style web ui", "web/ui/a.css": "web css ui", "db/1.sql": "sql style", "../x.sql": "",
	} {
		files, warnings := set.For(p.Workspace.Resolve(path))
		check(t, files, want, warnings)
	}
	files, warnings := set.For(p.Workspace.Resolve("node_modules/p/index.js"))
	check(t, files, "", warnings, "ignored by Git")
}

func BenchmarkFindWithNonePresent(b *testing.B) {
	p := places(b, testtree.Tree{"home/repo/main.go": ""})
	for b.Loop() {
		Find(p)
	}
}
