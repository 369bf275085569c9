package edit

import (
	"errors"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

func TestWhatWouldTakeAllTimeOrMemoryIsRefused(t *testing.T) {
	times := strings.Repeat
	patch := func(hunks string) Op {
		ops, err := ParsePatch(updateFile + "f\n" + hunks + endPatch)
		testtree.Must(t, err)
		return ops[0]
	}
	for name, c := range map[string]struct {
		file string
		op   Op
		want error
	}{
		"too many lines":      {times("\n", maxLines+1), Remove("f"), errLarge},
		"too many lines made": {"a\n", Replace("f", "a", times("\n", maxLines), false), errLarge},
		"swelling":            {times("a", 50_000), Replace("f", "a", times("b", 1<<20), true), errLarge},
		"swelling by lines":   {times("\ta\n", 50_000), Replace("f", " a", times("b", 1<<20), true), errLarge},
		"too many places":     {times("a", maxPlaces+1), Replace("f", "a", "b", true), errCostly},
		"long overlaps":       {times("a", 1<<17), Replace("f", times("a", 1<<16), "b", false), errCostly},
		"a hunk everywhere":   {times("a\n", maxPlaces+1), patch("-a\n"), errCostly},
		"endless blocks":      {times("{"+times(" ", 1000)+"\n", 1000), patch("@@ {\n-a\n"), errCostly},
		"long near misses":    {times("\n", 1<<19), patch(times(" \n", 1<<10) + "-a\n"), errCostly},
	} {
		plan := NewPlan(testtree.Tree{"f": c.file}.Make(t), secret.Mask{}, func(string, string) bool { return false })
		if err := plan.Add(c.op); !errors.Is(err, c.want) {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
	if _, err := ParsePatch(times(deleteFile+"f\n", maxFiles+1) + endPatch); err == nil {
		t.Error("a patch of too many files was taken")
	}
}
