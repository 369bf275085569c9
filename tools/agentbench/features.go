package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A feature is a part of vtcode whose cost depends on the size of its input.
type feature struct {
	name string
	// usual is a size that people bring, in units of unit.
	usual int
	unit  string
	build func(size int) exercise
}

func (f feature) String() string { return f.name }

// An exercise is a repository and a task that use a feature.
type exercise struct {
	// files are committed, and home's lie in the home folder.
	files, home map[string]string
	// once is a shell line for after the commit, and before is one for before each run.
	once, before string
	turns        []turn
	// thought is streamed ahead of the answer.
	thought []string
}

func features() []feature {
	return []feature{
		{"tracked", 2000, "files", trackedFiles}, {"untracked", 2000, "files", untrackedFiles}, {"ignored", 20_000, "files", ignoredFiles},
		{"history", 500, "tags", looseHistory}, {"rewrite", 500, "files", rewrittenFiles}, {"remove", 500, "files", removedFiles},
		{"patch", 90, "files", widePatch}, {"write", 10_000, "lines", largeWrite}, {"edit", 50_000, "lines", largeEdit},
		{"notebook", 200, "cells", largeNotebook}, {"folder", 2000, "files", largeFolder}, {"batch", 20, "calls", largeBatch},
		{"script", 200, "lines", longScript}, {"suite", 2000, "failures", failingSuite}, {"secrets", 20, "files", manySecrets},
		{"instructions", 50, "files", nestedInstructions}, {"skills", 50, "of each kind", manySkills}, {"rules", 200, "rules", manyRules},
		{"hooks", 2, "hooks", manyHooks}, {"subagents", 3, "subagents", manySubagents}, {"thought", 5000, "deltas", longThought},
	}
}

func run(line, want string) turn { return turn{{line: line, accepts: holding(want)}} }

// calling is a call of one of vtcode's tools, which are all on offer.
func calling(name, want string, arguments map[string]any) turn {
	return turn{{line: name, accepts: holding(want), own: ownTool{[]string{name}, arguments}}}
}

func reading(path, want string) turn { return calling("read_file", want, map[string]any{"path": path}) }

func editing(path, from, to string) turn {
	return calling("edit_file", "Updated", map[string]any{"path": path, "old_string": from, "new_string": to})
}

// times returns what item gives for each number below n.
func times[T any](n int, item func(i int) T) (items []T) {
	for i := range n {
		items = append(items, item(i))
	}
	return items
}

// repeated fills in each number below n for %[1]d.
func repeated(n int, format string) string {
	return strings.Join(times(n, func(i int) string { return fmt.Sprintf(format, i) }), "")
}

// numbered returns n files. In a name or a text, %[1]d is the file's number and %[2]d that of its hundred.
func numbered(n int, name, text string) map[string]string {
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf(name, i, i/100)] = fmt.Sprintf(text, i, i/100)
	}
	return files
}

func sources(n int) map[string]string {
	return numbered(n, "src/part%[2]d/file%[1]d.txt", "value %[1]d\n"+strings.Repeat("a line that stays as it is\n", 40))
}

// filling is a shell line that makes n small files below a folder.
func filling(folder string, n int) string {
	return fmt.Sprintf("for i in $(seq %d); do mkdir -p %s/$i; seq ${i}000 ${i}099 | split -l 1 - %[2]s/$i/; done", n/100, folder)
}

func fiveWrites() []turn {
	return times(5, func(i int) turn { return run(fmt.Sprintf("echo step %d | tee NOTES.md", i), "step") })
}

func trackedFiles(n int) exercise { return exercise{files: sources(n), turns: fiveWrites()} }

func untrackedFiles(n int) exercise { return exercise{once: filling("data", n), turns: fiveWrites()} }

func ignoredFiles(n int) exercise {
	return exercise{files: map[string]string{".gitignore": "node_modules\n"}, once: filling("node_modules", n), turns: fiveWrites()}
}

func looseHistory(n int) exercise {
	tags := fmt.Sprintf("seq %d | sed 's,.*,create refs/tags/v& HEAD,' | git update-ref --stdin", n)
	commit := run("git -c user.name=a -c user.email=a@localhost commit -am notes", "1 file changed")
	return exercise{files: sources(n), once: tags, before: "date +%N >NOTES.md", turns: append([]turn{commit}, fiveWrites()...)}
}

func rewrittenFiles(n int) exercise {
	return exercise{files: sources(n), turns: []turn{run("find src -type f | xargs sed -i s/value/worth/ && echo rewritten", "rewritten")}}
}

func removedFiles(n int) exercise {
	return exercise{files: sources(n), turns: []turn{run("find src -type f -delete && echo removed", "removed")}}
}

func widePatch(n int) exercise {
	patch := repeated(n, "*** Update File: f%[1]d.txt\n@@\n-value %[1]d\n+worth %[1]d\n")
	line := "apply_patch <<'EOF'\n*** Begin Patch\n" + patch + "*** End Patch\nEOF"
	return exercise{files: numbered(n, "f%[1]d.txt", "value %[1]d\n"), turns: []turn{run(line, "f0.txt")}}
}

func goSource(lines int) string {
	return "package large\n" + repeated(lines, "func f%[1]d() int { return %[1]d }\n")
}

func largeWrite(n int) exercise {
	write := calling("write_file", "large.go", map[string]any{"path": "large.go", "content": goSource(n)})
	return exercise{before: "rm -f large.go", turns: []turn{write}}
}

func largeEdit(n int) exercise {
	edits := times(5, func(i int) turn {
		return editing("large.go", fmt.Sprintf("f%d() int", i*n/5), fmt.Sprintf("g%d() int", i))
	})
	return exercise{files: map[string]string{"large.go": goSource(n)}, turns: append([]turn{reading("large.go", "func f1()")}, edits...)}
}

func largeNotebook(n int) exercise {
	output := `{"output_type":"display_data","metadata":{},"data":{"image/png":"` + strings.Repeat("QUJD", 2000) + `"}}`
	cells := repeated(n, `{"cell_type":"code","metadata":{},"execution_count":1,"source":["x%[1]d = 1\n","plot()"],"outputs":[`+output+"]},\n")
	notebook := `{"nbformat":4,"nbformat_minor":4,"metadata":{},"cells":[` + strings.TrimSuffix(cells, ",\n") + "]}\n"
	return exercise{files: map[string]string{"a.ipynb": notebook}, turns: []turn{reading("a.ipynb", "x1 = 1"), editing("a.ipynb", "x7 = 1\nplot()", "x7 = 2")}}
}

func largeFolder(n int) exercise {
	return exercise{files: numbered(n, "all/it’s %[1]d.txt", "before\nvalue %[1]d\nafter\n"), turns: []turn{
		reading("all", "1.txt"), reading("all/it's 7.txt", "value 7"),
		calling("code_search", ".txt", map[string]any{"glob": "**/*7.txt"}),
		calling("code_search", "before", map[string]any{"query": "value", "context": 1}),
	}}
}

func largeBatch(n int) exercise {
	reads := times(n, func(i int) turn { return reading(fmt.Sprintf("src/part%d/file%d.txt", i/100, i), "value") })
	return exercise{files: sources(n), turns: []turn{slices.Concat(reads...)}}
}

func longScript(n int) exercise {
	return exercise{turns: []turn{run(repeated(n, "[ -e a/file%[1]d ] && cd a || echo %[1]d >>NOTES.md\n")+"echo ran", "ran")}}
}

// failingSuite is run by the model while it fails, and by vtcode once it passes.
func failingSuite(n int) exercise {
	suite := fmt.Sprintf("grep -q mended NOTES.md && exit\nseq %d | sed 's/.*/--- FAIL: TestCase& (0.00s)/'\nexit 1\n", n)
	return exercise{
		files: map[string]string{"Makefile": "test:\n\tsh suite.sh\n", "suite.sh": suite, "code.c": "int a;\n"},
		turns: []turn{run("make test", "FAIL"), run("echo 'int b;' >code.c; echo mended | tee NOTES.md", "mended")},
	}
}

func manySecrets(n int) exercise {
	files := numbered(n, "service%[1]d/.env", strings.ReplaceAll(repeated(5, "KEY%[1]d_SECRET=Zq8vN3xT%[1]d-#-kW5pR7dL\n"), "#", "%[1]d"))
	turns := append(fiveWrites(), run("seq 2000000", "2000000"), run("cat service1/.env", "KEY1_SECRET=[redacted key]"))
	files[".gitignore"] = ".env\n" // what Git tracks is no secret
	return exercise{files: files, turns: turns}
}

func nestedInstructions(n int) exercise {
	files := numbered(n, "part%[1]d/AGENTS.md", "Keep part %[1]d simple.\n")
	maps.Copy(files, numbered(n, ".claude/rules/rule%[1]d.md", "---\npaths: [\"part%[1]d/**\"]\n---\nTest part %[1]d.\n"))
	return exercise{files: files, turns: times(20, func(i int) turn { return reading(fmt.Sprintf("part%d/AGENTS.md", i), "simple") })}
}

func manySkills(n int) exercise {
	files := map[string]string{}
	const rest = "%[1]d\ndescription: For task %[1]d\n---\n"
	for kind, file := range map[string]string{"skill": "/SKILL.md", "agent": ".md", "command": ".md"} {
		maps.Copy(files, numbered(n, ".claude/"+kind+"s/"+kind+"%[1]d"+file, "---\nname: "+kind+rest+strings.Repeat("Do it well.\n", 200)))
	}
	return exercise{files: files, turns: fiveWrites()}
}

func manyRules(n int) exercise {
	rules := repeated(n/2, `"Read(./private%[1]d/**)","Bash(tool%[1]d reset:*)",`)
	files := sources(2000)
	files[".claude/settings.json"] = `{"permissions":{"deny":[` + strings.TrimSuffix(rules, ",") + "]}}"
	return exercise{files: files, turns: append(fiveWrites(), calling("code_search", "file7.txt", map[string]any{"query": "value 7\\b", "regex": true}))}
}

func manyHooks(n int) exercise {
	hooks := repeated(n, "[[hooks.lifecycle.post_tool_use]]\nhooks = [{command = \"true %[1]d\"}]\n")
	return exercise{files: sources(2000), home: map[string]string{vtcodeSettings: setting("vtcode.toml") + hooks}, turns: fiveWrites()}
}

func manySubagents(n int) exercise {
	return exercise{files: sources(2000), turns: times(n, func(i int) turn {
		return calling("agent", "Benchmark", map[string]any{"action": "spawn", "message": fmt.Sprint("Look at part ", i)})
	})}
}

func longThought(n int) exercise {
	deltas := times(n, func(i int) string { return fmt.Sprintf("Step %d < the next.\n", i) })
	return exercise{thought: slices.Concat([]string{"<think>"}, deltas, []string{"</think>"})}
}
