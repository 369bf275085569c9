package toolchain

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

type files map[string]string

// project holds the files, with every program installed but the absent ones.
func project(content files, absent ...string) Project {
	tree := fstest.MapFS{}
	for name, text := range content {
		tree[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		if strings.HasPrefix(text, "#!") {
			tree[name].Mode = 0o755
		}
	}
	return Project{Files: tree, Workspace: ".", Installed: func(program string) bool { return !slices.Contains(absent, program) }}
}

// picks describes the first candidate of each check that can start.
func picks(checks []Check) string {
	var lines []string
	for _, check := range checks {
		line := "(none can start)"
		if i := slices.IndexFunc(check.Candidates, func(s Suite) bool { return s.Missing == "" }); i >= 0 {
			s := check.Candidates[i]
			line = s.Command
			if s.Dir != "." {
				line = s.Dir + ": " + line
			}
			if s.StandIn {
				line += " (stand-in)"
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " + ")
}

func TestFirstPicks(t *testing.T) {
	for want, content := range map[string]files{
		"go test ./...": {"go.mod": "", "a/a_test.go": ""},
		"make test":     {"go.mod": "", "a/a_test.go": "", "Makefile": "test:\n\tgo test -tags unit ./...\n"},
		"pytest -q":     {"pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['.']", "tests/test_a.py": ""},
		"npm test":      {"package.json": `{"scripts": {"test": "node --test"}}`},
		"cargo test":    {"Cargo.toml": "", "src/lib.rs": "#[test]"},
		"./test.sh":     {"test.sh": "#!/bin/sh\n[ \"$(./two.sh)\" = 2 ]\n"},
		"make check":    {"Makefile": "check:\n\techo >> log; grep -q int a.c\n"},
		"":              {"hello.py": ""},
	} {
		p := project(content)
		if got := picks(p.Main()); got != want {
			t.Errorf("Main picks %q, want %q", got, want)
		}
		if got := picks(p.For([]string{"a/data.csv"})); got != want {
			t.Errorf("For picks %q, want %q", got, want)
		}
	}
}
