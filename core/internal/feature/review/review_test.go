package review

import (
	"reflect"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
)

func TestFindingsAreReadAsModelsWriteThem(t *testing.T) {
	want := []Finding{{File: "a b/x.go", Line: 12, Severity: "high", Title: "Off by one at y:3: end"}}
	for _, line := range []string{
		"- [high] a b/x.go:12: Off by one at y:3: end",
		"1. **[High]** `./a b/x.go:12-14` — Off by one at y:3: end\r\n",
		"•\u00a0[high]\u202fa b/x.go:12:\u00a0Off by one at y:3: end",
		"- **[High]**: a b/x.go:12: Off by one at y:3: end",
		"### [HIGH] a b/x.go:12:7: Off by one at y:3: end",
		"- **[high] a b/x.go:12: Off by one at y:3: end**",
	} {
		if got, err := Parse(line); err != nil || !reflect.DeepEqual(got.Findings, want) {
			t.Errorf("%q gave %+v, %v", line, got, err)
		}
	}
}

func TestAReportIsSortedAndKeepsDetailApartFromSummary(t *testing.T) {
	got, err := Parse("- [low] a:1: A\n  one\n\n  two\n- [critical] b:2: B\n\nSound otherwise.\n")
	want := Report{[]Finding{{"b", 2, "critical", "B", ""}, {"a", 1, "low", "A", "one\n\ntwo"}}, "Sound otherwise."}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnUnreadableAnswerIsNeverACleanReview(t *testing.T) {
	for _, text := range []string{"", "x.go has a bug.", "- [high] x.go: no line\nNo findings.", "- [low] a:1: A\n- [P1] x.go:3: unknown severity"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

const sample = `warning: noise
diff --git a/a b.txt b/a b.txt
--- a/a b.txt
+++ b/a b.txt
@@ -9,3 +10,3 @@ func f() { x +1
 same
-old
+diff --git a/x b/x

diff --git a/old b/much longer
rename from old
rename to much longer
diff --git "a/t\tab" "b/t\tab"
new file mode 100644
diff --git a/named b/named
`

func TestADiffIsSplitByFileAndNumbered(t *testing.T) {
	files := git.SplitDiff(sample)
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	if want := []string{"a b.txt", "much longer", "t\tab", "named"}; !reflect.DeepEqual(paths, want) {
		t.Fatalf("the files are %q", paths)
	}
	if !strings.Contains(numbered(files[0]), "\n   10  same\n      -old\n   11 +diff") {
		t.Errorf("the first is\n%s", numbered(files[0]))
	}
	shown, omitted := fit(files, len(numbered(files[1]))+len(numbered(files[2])))
	if shown != numbered(files[1])+numbered(files[2]) || !reflect.DeepEqual(omitted, []string{"a b.txt", "named"}) {
		t.Errorf("left out %q of\n%s", omitted, shown)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("- [low] a:1: A\n  one\nNo findings.")
	f.Fuzz(func(t *testing.T, text string) {
		report, _ := Parse(text)
		for _, finding := range report.Findings {
			if finding.Severity == "" || finding.Line < 0 {
				t.Errorf("read %+v", finding)
			}
		}
	})
}

func FuzzADiffStaysWithinItsBudget(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, diff string) {
		if shown, _ := fit(git.SplitDiff(diff), 150); len(shown) > 150 {
			t.Errorf("showed %d bytes", len(shown))
		}
	})
}

func BenchmarkATenMegabyteDiff(b *testing.B) {
	diff := strings.Repeat("diff --git a/f b/f\n@@ -1 +1 @@\n"+strings.Repeat("+a line of code\n", 6500), 100)
	for b.Loop() {
		fit(git.SplitDiff(diff), maxShown)
	}
}
