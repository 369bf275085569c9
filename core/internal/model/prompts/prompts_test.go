package prompts

import (
	"io/fs"
	"strings"
	"testing"
)

func TestNoSectionHidesAnotherAndEverySchemaIsJSON(t *testing.T) {
	names, _ := fs.Glob(files, "*")
	headings := 0
	for _, name := range names {
		data, _ := files.ReadFile(name)
		headings += strings.Count("\n"+string(data), "\n-- ")
	}
	if headings != len(sections()) {
		t.Errorf("%d headings name %d sections", headings, len(sections()))
	}
	for name := range sections() {
		if tool, ok := strings.CutSuffix(name, ".schema"); ok && Tool(tool).Description == "" {
			t.Errorf("%s has no description", tool)
		}
	}
}
