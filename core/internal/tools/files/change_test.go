package files

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

const key = "sk-test-0123456789"

type (
	tree = testtree.Tree
	args = map[string]any
)

// A session calls the tools as the loop does.
type session struct {
	*Tools
	cfg Config
	t   testing.TB
	w   tool.Workspace
	log []event.Record
}

func start(t testing.TB, files tree) *session {
	w := files.Make(t)
	s := &session{cfg: Config{Workspace: w, Images: true, Mask: secret.NewMask(key)}, t: t, w: w}
	s.Tools = New(func() Config { return s.cfg })
	return s
}

func (s *session) prepare(with tool.Tool, a args) (tool.Action, error) {
	raw, err := json.Marshal(a)
	testtree.Must(s.t, err)
	return with.Prepare(raw)
}

func (s *session) call(with tool.Tool, a args) event.Result {
	action, err := s.prepare(with, a)
	if err != nil {
		return tool.Failure(err)
	}
	record := event.CallFinished{Result: action.Run(s.t.Context(), nil)}
	s.Observe(record)
	s.log = append(s.log, record)
	return record.Result
}

// expect makes a call whose result must hold want.
func (s *session) expect(with tool.Tool, a args, want string) {
	s.t.Helper()
	if got := s.call(with, a).Text(); !strings.Contains(got, want) {
		s.t.Errorf("%s %.60v:\n got %.300q\nwant %q", with.Spec().Name, a, got, want)
	}
}

func TestAPatchIsDeclaredBeforeItIsWritten(t *testing.T) {
	before := tree{"real": "a\n" + key + "\n", "link": "-> real", "old": "x\n", "gone": "\x00"}
	s := start(t, before)
	action, err := s.prepare(s.Patch, args{"patch": "*** Begin Patch\n*** Update File: link\n-a\n+b\n" +
		"*** Update File: old\n*** Move to: d/new\n*** Delete File: gone\n*** Add File: e\n*** End Patch"})
	testtree.Must(t, err)
	paths := []string{s.w.Abs("real"), s.w.Abs("old"), s.w.Abs("d/new"), s.w.Abs("gone"), s.w.Abs("e")}
	effect := event.Effect{Class: event.Mutation, Title: "Edit link, old, d/new and 2 more", Reads: paths, Writes: paths}
	changes := []event.FileChange{
		{Path: "real", Kind: event.FileUpdated, Added: 1, Removed: 1, Diff: "@@ -1,2 +1,2 @@\n-a\n+b\n " + secret.Marker + "\n"},
		{Path: "old", Kind: event.FileDeleted, Removed: 1, Diff: "@@ -1 +0,0 @@\n-x\n"},
		{Path: "d/new", Kind: event.FileAdded, Added: 1, Diff: "@@ -0,0 +1 @@\n+x\n"},
		{Path: "gone", Kind: event.FileDeleted},
		{Path: "e", Kind: event.FileAdded},
	}
	if !reflect.DeepEqual(action.Effect, effect) || !reflect.DeepEqual(action.Changes, changes) || !maps.Equal(testtree.Read(t, s.w), before) {
		t.Fatalf("effect %+v, changes %+v", action.Effect, action.Changes)
	}
	result := action.Run(t.Context(), nil)
	if result.Text() != "Updated real (+1 -1)\nMoved old to d/new\nDeleted gone\nAdded e (+0)" || !reflect.DeepEqual(result.Changes, changes) {
		t.Errorf("got %+v", result)
	}
}

func TestAFailingEditOnlyReadsAndTellsNothingUntilItRuns(t *testing.T) {
	s := start(t, tree{"private": "password = swordfish\n"})
	action, err := s.prepare(s.Edit, args{"file_path": "private", "old_str": "password = x", "new_str": ""})
	want := event.Effect{Class: event.Inspection, Title: "Edit private", Reads: []string{s.w.Abs("private")}}
	if err != nil || !reflect.DeepEqual(action.Effect, want) || action.Changes != nil {
		t.Fatalf("%+v, %v", action, err)
	}
	if result := action.Run(t.Context(), nil); !result.Failed() || !strings.Contains(result.Output, "swordfish") {
		t.Errorf("got %+v", result)
	}
}

func TestACancelledEditWritesNothing(t *testing.T) {
	s := start(t, nil)
	action, err := s.prepare(s.Write, args{"path": "d/f", "content": "a"})
	testtree.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result := action.Run(ctx, nil); result.Status != event.StatusCancelled || len(testtree.Read(t, s.w)) > 0 {
		t.Errorf("got %+v", result)
	}
}

func TestOnlyAFileThatTheModelKnowsIsOverwritten(t *testing.T) {
	const refused = "read it with read_file first"
	s := start(t, tree{"f": "a\nb\nc\n", "g": "a\n", "empty": "", "wide": strings.Repeat("x", 20_000)})
	write := func(path, want string) { t.Helper(); s.expect(s.Write, args{"path": path, "content": "new\n"}, want) }
	write("empty", "Updated empty")
	write("fresh", "Added fresh (+1)")
	write("fresh", "Nothing changed")

	s.expect(s.Edit, args{"path": "g", "old_string": "a", "new_string": "b"}, "Updated")
	write("g", refused)
	s.call(s.Read, args{"path": "g"})
	tree{"g": "the user's\n"}.Write(t, s.w)
	write("g", refused)
	s.call(s.Read, args{"path": "wide"})
	write("wide", refused)

	s.call(s.Read, args{"path": "f", "offset": 3})
	s.call(s.Read, args{"path": "f", "limit": 1})
	write("f", refused)
	s.call(s.Read, args{"path": "f", "offset": 2, "limit": 1})
	s.expect(s.Edit, args{"path": "f", "old_string": "a", "new_string": "z"}, "Updated")

	s.Tools = New(s.config)
	write("f", refused)
	for _, record := range s.log {
		s.Observe(record)
	}
	write("f", "Updated f (+1 -3)")
}

func TestAMaskedKeyIsNeverWrittenBack(t *testing.T) {
	s := start(t, tree{".env": "KEY=" + key + "\n"})
	s.expect(s.Read, args{"path": ".env"}, "KEY="+secret.Marker)
	s.expect(s.Write, args{"path": ".env", "content": "KEY=" + secret.Marker + "\nA=1\n"}, "would destroy the key")
	s.expect(s.Edit, args{"path": ".env", "old_string": "KEY=", "new_string": "A=1\nKEY="}, "Updated")
}

func TestAnEditThatBreaksSyntaxSaysSo(t *testing.T) {
	for path, c := range map[string]struct{ text, old, new, want string }{
		"a.go":     {"package a\n\nfunc f() {}\n", "}", "", "; it no longer parses: a.go:3:"},
		"a.json":   {"\ufeff{\n\"a\": 1}", "1", "1,", "; it no longer parses: line 2:"},
		"a.toml":   {"a = 1\nb = 2\n", "2", "", "; it no longer parses: line 2:"},
		"fine.go":  {"package a\n", " a", " b", ""},
		"was.json": {"// comment\n[1]", "1", "1,", ""},
	} {
		s := start(t, tree{path: c.text})
		got := s.call(s.Edit, args{"path": path, "old_string": c.old, "new_string": c.new}).Text()
		if remark, ok := strings.CutPrefix(got, "Updated "+path+" (+1 -1)"); !ok || !strings.HasPrefix(remark, c.want) || (remark == "") != (c.want == "") {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	s := start(t, nil)
	s.expect(s.Write, args{"path": "f"}, `"content" is required`)
	s.expect(s.Write, args{"path": "", "content": ""}, "the path is empty")
	s.expect(s.Write, args{"path": "~/f", "content": ""}, "~ is not expanded")
	s.expect(s.Write, args{"path": "a\nb", "content": ""}, "not a file's name")
	s.expect(s.Read, args{"path": "f", "offset": -1}, `"offset"`)
	if left := testtree.Read(t, s.w); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}
