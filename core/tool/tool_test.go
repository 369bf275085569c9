package tool_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/tool"
)

type args struct {
	Path  string `json:"path" required:"true" alias:"file_path"`
	Limit int    `json:"limit"`
	All   bool   `json:"all"`
}

func TestDecodeAcceptsWhatIsPlain(t *testing.T) {
	for raw, want := range map[string]args{
		`{"path": "a"}`: {"a", 50, false},
		`{"file_path": "a", "limit": null, "x": 1}`:   {"a", 50, false},
		`{"path": 7, "limit": " 10 ", "all": "True"}`: {"7", 10, true},
		`{"path": "", "limit": 1e3}`:                  {"", 1000, false},
	} {
		got := args{Limit: 50}
		if err := tool.Decode([]byte(raw), &got); err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", raw, got, err, want)
		}
	}
}

func TestDecodeNamesTheBadField(t *testing.T) {
	for raw, want := range map[string]string{
		`[]`:                            "JSON object",
		`{"path": null}`:                `"path" is required`,
		`{"path": ["a"]}`:               `"path" must be a string`,
		`{"path": "a", "limit": 1.5}`:   `"limit" must be an integer`,
		`{"path": "a", "limit": 1e99}`:  `"limit" must be an integer`,
		`{"path": "a", "all": "maybe"}`: `"all" must be true or false`,
	} {
		if err := tool.Decode([]byte(raw), &args{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", raw, err, want)
		}
	}
}

func TestResolveFollowsLinksToFilesThatDoNotExistYet(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	ws := tool.Workspace(filepath.Join(dir, "work"))
	if err := os.Mkdir(string(ws), 0o700); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"up": "..", "dangling": "../new/file", "loop": "loop"} {
		if err := os.Symlink(target, ws.Abs(link)); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{
		"a/b":       "a/b",
		".":         ".",
		"loop":      "loop",
		"up/work/a": "a",
		"up/x/y":    filepath.Join(dir, "x", "y"),
		"dangling":  filepath.Join(dir, "new", "file"),
		"../work2":  filepath.Join(dir, "work2"),
	} {
		if got := ws.Show(ws.Resolve(path)); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestFuncDescribesItsArguments(t *testing.T) {
	type point struct{ X float64 }
	type input struct {
		Name   string `json:"name" required:"true" doc:"Who"`
		Counts []uint `json:"counts,omitempty"`
		At     *point `json:"at"`
		Secret string `json:"-"`
	}
	got := tool.Func("f", "", event.Inspection, func(context.Context, input) (string, error) { return "", nil }).Spec().Schema
	want := `{"type":"object","properties":{"at":{"type":"object","properties":{"X":{"type":"number"}}},` +
		`"counts":{"type":"array","items":{"type":"integer"}},"name":{"type":"string","description":"Who"}},"required":["name"]}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestArgumentsAreFoundInAnySpellingAndIgnoredOnesAreMentioned(t *testing.T) {
	type args struct {
		Path string `json:"file_path"`
		Line int    `json:"line"`
	}
	show := tool.Func("show", "", event.Inspection, func(_ context.Context, a args) (string, error) { return fmt.Sprint(a), nil })
	for given, want := range map[string]string{
		`{"filePath":"a","Line":2,"other":null}`:     "{a 2}",
		`{"filePath":"b","file_path":"a","-i":true}`: "ignored arguments: -i, filePath\n{a 0}",
	} {
		action, err := show.Prepare([]byte(given))
		if err != nil {
			t.Fatal(err)
		}
		if got := action.Run(t.Context(), nil).Text(); got != want {
			t.Errorf("%s: got %q", given, got)
		}
	}
}
