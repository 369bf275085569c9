package shell

import (
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestNothingInPowerShellIsReadOnly(t *testing.T) {
	for _, cmd := range []string{"ls", "cat a.txt", "grep x y", "git status", "go test ./..."} {
		if c := PowerShell.Analyze(cmd, "."); c.Class != event.Mutation || !c.Opaque || c.Search {
			t.Errorf("%s gives %+v", cmd, c)
		}
	}
}

func TestASuiteIsRewrittenForPowerShell(t *testing.T) {
	for bash, want := range map[string]string{
		"go test ./...":                    "go test ./...",
		"go build -o /dev/null ./...":      "go build -o NUL ./...",
		"PYTHONPATH=. pytest -q":           "$env:PYTHONPATH = '.'; pytest -q",
		"perl Makefile.PL && make test":    "perl Makefile.PL; if (-not $?) { exit 1 }; make test",
		`'my dir/run' -Da.b -- '*' "it's"`: `& 'my dir/run' '-Da.b' '--' '*' 'it''s'`,
		"a || b":                           "sh -c 'a || b'",
		"a; b":                             "sh -c 'a; b'",
		"a $B":                             "sh -c 'a $B'",
		"a *.t":                            "sh -c 'a *.t'",
		"a >b":                             "sh -c 'a >b'",
	} {
		if got := PowerShell.FromBash(bash); got != want || Bash.FromBash(bash) != bash {
			t.Errorf("%s gives %s", bash, got)
		}
	}
}

func TestJoinedCommandsEachStartInTheSameFolder(t *testing.T) {
	for d, want := range map[Dialect]string{
		Bash:       "(cd 'a b' && x) && y",
		PowerShell: "Push-Location -LiteralPath 'a b' -ErrorAction Stop; x; if (-not $?) { exit 1 }; Pop-Location; if (-not $?) { exit 1 }; y",
	} {
		if got := d.Join([]string{d.In("a b", "x"), "y"}); got != want {
			t.Errorf("got %s", got)
		}
	}
}
