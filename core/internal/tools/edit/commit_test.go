//go:build unix

package edit

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

type tree = testtree.Tree

func planned(w tool.Workspace, sections string) (*Plan, error) {
	ops, err := ParsePatch(sections + endPatch)
	if err != nil {
		return nil, err
	}
	plan := NewPlan(w, secret.NewMask("sk-0123456789"), func(string, string) bool { return false })
	return plan, plan.Add(ops...)
}

func apply(w tool.Workspace, sections string) error {
	plan, err := planned(w, sections)
	if err != nil {
		return err
	}
	return plan.Commit(context.Background())
}

func adds(path, line string) string { return addFile + path + "\n+" + line + "\n" }
func deletes(path string) string    { return deleteFile + path + "\n" }
func moves(from, to string) string  { return updateFile + from + "\n" + moveTo + to + "\n" }
func updates(path, old, repl string) string {
	return updateFile + path + "\n-" + old + "\n+" + repl + "\n"
}

func TestPatchesOnDisk(t *testing.T) {
	for name, c := range map[string]struct {
		before, after tree
		patch         string
	}{
		"add with folders":      {tree{}, tree{"d/e/f": "a\n"}, adds("d/e/f", "a")},
		"longest name":          {tree{}, tree{strings.Repeat("n", 255): "a\n"}, adds(strings.Repeat("n", 255), "a")},
		"the same file twice":   {tree{"f": "a\n"}, tree{"f": "c\n"}, updates("f", "a", "b") + updates("./f", "b", "c")},
		"delete, then add":      {tree{"f": "a\r\n"}, tree{"f": "b\r\n"}, deletes("f") + adds("f", "b")},
		"add, then delete":      {tree{}, tree{}, adds("d/f", "b") + deletes("d/f")},
		"move and change":       {tree{"f": "a\n"}, tree{"d/g": "b\n"}, moves("f", "d/g") + "-a\n+b\n"},
		"move onto itself":      {tree{"f": "a\n"}, tree{"f": "b\n"}, moves("f", "f") + "-a\n+b\n"},
		"move a binary":         {tree{"f": "\x00"}, tree{"g": "\x00"}, moves("f", "g")},
		"swap":                  {tree{"f": "1", "g": "2"}, tree{"f": "2", "g": "1"}, moves("f", "t") + moves("g", "f") + moves("t", "g")},
		"edit through a link":   {tree{"f": "a\n", "l": "-> f"}, tree{"f": "c\n", "l": "-> f"}, updates("l", "a", "b") + updates("f", "b", "c")},
		"delete a link":         {tree{"d/f": "a", "l": "-> d"}, tree{"d/f": "a"}, deletes("l")},
		"move a link":           {tree{"f": "a", "l": "-> f"}, tree{"f": "a", "m": "-> f"}, moves("l", "m")},
		"file in a link's spot": {tree{"f": "a", "l": "-> f"}, tree{"f": "a", "l": "c\n"}, deletes("l") + adds("l", "b") + updates("l", "b", "c")},
		"edit beside a key":     {tree{"f": "sk-0123456789\na\n"}, tree{"f": "sk-0123456789\nb\n"}, updates("f", "a", "b")},
		"the marker as text":    {tree{"f": "a\n"}, tree{"f": secret.Marker + "\n"}, updates("f", "a", secret.Marker)},
	} {
		w := c.before.Make(t)
		if err := apply(w, c.patch); err != nil || !maps.Equal(testtree.Read(t, w), c.after) {
			t.Errorf("%s: %v, leaving %q", name, err, testtree.Read(t, w))
		}
	}
}

func TestARefusedPatchChangesNothing(t *testing.T) {
	before := tree{"f": "a\n", "locked": "a\n", "d/g": "a\n", "l": "-> d", "dangling": "-> none", "loop": "-> loop", "env": "K=sk-0123456789\n"}
	w := before.Make(t)
	testtree.Must(t, os.Chmod(w.Abs("locked"), 0o444))
	testtree.Must(t, os.Link(w.Abs("f"), w.Abs("twin")))
	before["twin"] = "a\n"
	for patch, want := range map[string]string{
		updates("d/g", "z", "b"):                         "d/g: the context",
		updates("none", "a", "b"):                        "none: there is no such file",
		updates("locked", "a", "b"):                      "locked: it is read-only",
		updates("twin", "a", "c"):                        "the same file as f",
		updates("loop", "a", "b"):                        "loop of links",
		deletes("locked"):                                "read-only",
		deletes("d"):                                     "it is a folder",
		adds("d/g", "b"):                                 "already exists",
		adds("dangling", "b"):                            "already exists",
		adds("e/", "b"):                                  "it is a folder",
		adds("d/g/h", "b"):                               "not a directory",
		adds("new", "b"):                                 "new: ",
		moves("d/g", "f"):                                "already exists",
		deletes("l") + adds("l/h", "b"):                  "use a patch for each",
		deletes("env") + adds("env", "K="+secret.Marker): "destroy the key",
		deletes("env") + adds("env.copy", "K="+secret.Marker): "destroy the key",
	} {
		err := apply(w, adds("new/file", "x")+updates("f", "a", "b")+patch)
		if after := testtree.Read(t, w); err == nil || !strings.Contains(err.Error(), want) || !maps.Equal(after, before) {
			t.Fatalf("%q: got %v, want %q; leaving %q", patch, err, want, after)
		}
	}
}

func TestModeOwnerAndHardLinksSurvive(t *testing.T) {
	w := tree{"script": "a\n", "linked": "a long line\n", "old": "a\n"}.Make(t)
	testtree.Must(t, os.Link(w.Abs("linked"), w.Abs("twin")))
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
	}
	const mode = 0o751 | fs.ModeSetuid
	for _, name := range []string{"script", "old"} {
		testtree.Must(t, os.Chown(w.Abs(name), owner, -1))
		testtree.Must(t, os.Chmod(w.Abs(name), mode))
	}
	testtree.Must(t, apply(w, updates("script", "a", "b")+updates("linked", "a long line", "b")+moves("old", "moved")))
	for _, name := range []string{"script", "moved"} {
		info, err := os.Stat(w.Abs(name))
		testtree.Must(t, err)
		if uid := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != mode || uid != owner {
			t.Errorf("%s has mode %v and owner %d", name, info.Mode(), uid)
		}
	}
	testtree.Must(t, apply(w, moves("linked", "d/linked")))
	testtree.Must(t, apply(w, updates("d/linked", "b", "c")))
	if got := testtree.Read(t, w)["twin"]; got != "c\n" {
		t.Errorf("the other name holds %q", got)
	}
}

func TestAFileThatCannotBeReplacedIsWrittenInPlace(t *testing.T) {
	w := tree{"closed/f": "a\n", "mounted": "a\n"}.Make(t)
	testtree.Must(t, os.Chmod(w.Abs("closed"), 0o555))
	defer os.Chmod(w.Abs("closed"), 0o755) //nolint:errcheck // only lets the folder be removed
	plan, err := planned(w, updates("closed/f", "a", "b")+updates("mounted", "a", "b"))
	testtree.Must(t, err)
	testtree.Must(t, plan.commit(t.Context(), func(string, string) error { return syscall.EBUSY }))
	if got := testtree.Read(t, w); !maps.Equal(got, tree{"closed/f": "b\n", "mounted": "b\n"}) {
		t.Errorf("got %q", got)
	}
}

func TestAPlanGoesStale(t *testing.T) {
	for name, meanwhile := range map[string]func(w tool.Workspace) error{
		"edited":  func(w tool.Workspace) error { return os.WriteFile(w.Abs("f"), []byte("z\n"), 0) },
		"removed": func(w tool.Workspace) error { return os.Remove(w.Abs("f")) },
		"locked":  func(w tool.Workspace) error { return os.Chmod(w.Abs("f"), 0o444) },
		"created": func(w tool.Workspace) error {
			return errors.Join(os.Mkdir(w.Abs("new"), 0o755), os.WriteFile(w.Abs("new/g"), nil, 0o644))
		},
		"redirects": func(w tool.Workspace) error { return os.Symlink("other", w.Abs("new")) },
	} {
		w := tree{"f": "a\n", "other/": ""}.Make(t)
		plan, err := planned(w, adds("new/g", "x")+updates("f", "a", "b"))
		testtree.Must(t, errors.Join(err, meanwhile(w)))
		before := testtree.Read(t, w)
		if err := plan.Commit(t.Context()); err == nil || !strings.Contains(err.Error(), "changed while") || !maps.Equal(testtree.Read(t, w), before) {
			t.Errorf("%s: %v, leaving %q", name, err, testtree.Read(t, w))
		}
	}
}

func TestAFailureMidwayChangesNoByte(t *testing.T) {
	before := tree{"a": "1\r\n", "b": "1", "c": "\x00", "d/e": "1\n", "l": "-> a", "hard": "1\n", "twin": "1\n"}
	w := before.Make(t)
	testtree.Must(t, errors.Join(os.Remove(w.Abs("twin")), os.Link(w.Abs("hard"), w.Abs("twin"))))
	sections := []string{
		updates("a", "1", "2"), updates("hard", "1", "22"), deletes("c"), moves("d/e", "x/y/z"),
		adds("x/w/v", "1"), deletes("l") + adds("l", "1"), moves("b", "d/b"),
	}
	rapid.Check(t, func(rt *rapid.T) {
		chosen := rapid.Permutation(sections).Draw(rt, "order")[:rapid.IntRange(2, len(sections)).Draw(rt, "size")]
		plan, err := planned(w, strings.Join(chosen, ""))
		testtree.Must(t, err)
		// Every section but that of the hard link renames at least once.
		left := rapid.IntRange(0, len(chosen)-2).Draw(rt, "renames that work")
		err = plan.commit(t.Context(), func(from, to string) error {
			if left--; left == -1 {
				return syscall.EIO
			}
			return os.Rename(from, to)
		})
		if after := testtree.Read(t, w); !errors.Is(err, syscall.EIO) || !maps.Equal(after, before) {
			rt.Fatalf("%v, leaving %q", err, slices.Sorted(maps.Keys(after)))
		}
	})
}
