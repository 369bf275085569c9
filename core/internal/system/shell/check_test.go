package shell

import (
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestChecksAreRecognisedInAnyForm(t *testing.T) {
	for cmd := range strings.SplitSeq(`go test ./...;cargo +nightly nextest run;pnpm --filter web run test:unit;python3.12 -m pytest;`+
		`uv run python -m unittest -v;.venv/bin/pytest;make -j 4 lint test V=1;./gradlew clean :app:test;npx -y vitest run;`+
		`bundle exec rspec;cargo check;npm run build;ruff check .;cd web && npm test 2>&1 | tail -20;timeout 60 go vet > log`, ";") {
		if c := Analyze(cmd, ""); c.Class != event.Verifier || !c.Checks {
			t.Errorf("%q: Class = %s, Checks = %v", cmd, c.Class, c.Checks)
		}
	}
}

func TestACheckBesideAChangeIsAMutationThatChecks(t *testing.T) {
	for _, cmd := range []string{"gofmt -w . && go test", "go test | tee log", "bash -c 'pytest -q'", "go test $PKG", "pytest &"} {
		if c := Analyze(cmd, ""); c.Class != event.Mutation || !c.Checks {
			t.Errorf("%q: Class = %s, Checks = %v", cmd, c.Class, c.Checks)
		}
	}
}

func TestOtherCommandsAreNoChecks(t *testing.T) {
	for _, cmd := range []string{"npm run deploy", "make deploy", "echo go test", "cat test.sh", "rm -r test", "npm install"} {
		if c := Analyze(cmd, ""); c.Checks {
			t.Errorf("%q is taken for a check", cmd)
		}
	}
}

func TestEditsInPlaceAreRecognised(t *testing.T) {
	for cmd, want := range map[string]bool{
		"sed -i s/a/b/ f": true, "perl -pi -e s/a/b/ f": true, "git apply fix.diff": true, "patch -p1 < fix.diff": true,
		"sed -n 1p f": false, "perl -Ilib t.pl": false, "git commit": false,
	} {
		if got := Analyze(cmd, "").Edits; got != want {
			t.Errorf("%q: Edits = %v", cmd, got)
		}
	}
}
