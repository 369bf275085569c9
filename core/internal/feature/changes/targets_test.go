//go:build unix

package changes

import (
	"slices"
	"strings"
	"testing"
)

func TestWhatACommandPlainlyDeletesOrWrites(t *testing.T) {
	for command, want := range map[string]string{
		"":                                     "",
		"cat a":                                "",
		"A=1; git":                             "",
		"echo >a":                              "/work/a",
		"sed -i 1d a":                          "/work/1d /work/a", // a word that may be a path counts
		"rm --force /other/a":                  "/other/a",
		"cd $SOMEWHERE && rm a":                "",
		"git clean -f":                         "/work",
		"git clean -f --dry-run":               "",
		"git clean -e a --exclude b --quiet c": "/work/c",
		"git clean -f --no-quiet c":            "/work/c",
	} {
		if got := strings.Join(slices.Compact(targetsOf(command, "/work")), " "); got != want {
			t.Errorf("%q: got %q, want %q", command, got, want)
		}
	}
}
