package edit

import (
	"reflect"
	"strings"
	"testing"
)

const samplePatch = `*** Begin Patch
*** Add File: a b.txt
+one
+
+*** End Patch
*** Update File: c
*** Move to: d
@@ func f() {
 x
-y
+z
*** End of File
*** Delete File: e
*** End Patch
`

func TestAPatchMeansTheSameHoweverItIsWrapped(t *testing.T) {
	want, err := ParsePatch(samplePatch)
	if err != nil || len(want) != 3 || want[0].new != "one\n\n*** End Patch\n" || want[1].moveTo != "d" || want[2].kind != remove {
		t.Fatalf("%+v, %v", want, err)
	}
	for name, patch := range map[string]string{
		"here-document": "apply_patch <<'EOF'\n" + samplePatch + "EOF\n",
		"quoted":        `apply_patch "` + strings.TrimSpace(samplePatch) + `"`,
		"code fence":    "Here it is:\n```diff\n" + samplePatch + "```",
		"CRLF":          strings.ReplaceAll(samplePatch, "\n", "\r\n"),
		"spaced out":    strings.ReplaceAll(samplePatch, "\n*** ", "\n\n*** "),
		"no beginning":  strings.TrimPrefix(samplePatch, beginPatch),
		"two patches":   strings.Replace(samplePatch, deleteFile, endPatch+"\n"+beginPatch+"\n"+deleteFile, 1),
	} {
		if got, err := ParsePatch(patch); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestAMalformedPatchSaysWhatIsWrong(t *testing.T) {
	for patch, want := range map[string]string{
		"":                                      "names no file",
		"--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b": "names no file",
		"*** Begin Patch\n*** Add File: f\n+a":  "cut off",
		"*** Add File: f\nplain\n*** End Patch": `line 2 of the patch: each line of a new file starts with "+"`,
		"*** Begin Patch\n*** Rename File: f\n": "line 2 of the patch: expected",
		"*** Update File: f\n a\n*** End Patch": "changes nothing in f",
		"*** Update File: f\n*** Move to:\n":    "does not say where",
		"cd sub && apply_patch <<EOF\n":         "cannot change folder",
		samplePatch + "@@\n-lost\n":             "line 15 of the patch",
	} {
		if _, err := ParsePatch(patch); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", patch, err, want)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(samplePatch, "func f() {\nx\ny")
	f.Add("*** Update File: f\n@@ -2,0 +2 @@ a\n+b\n@@ a\n@@ b\n\n-  c\n+\td\n \n*** End Patch", "a\r\n\n\tc\n")
	f.Fuzz(func(t *testing.T, patch, text string) {
		ops, err := ParsePatch(patch)
		if (err == nil) == (len(ops) == 0) || err == nil && !strings.Contains(patch, endPatch) {
			t.Fatalf("%d operations, %v", len(ops), err)
		}
		for _, op := range ops {
			_ = edited(text, op)
		}
	})
}
