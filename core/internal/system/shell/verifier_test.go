package shell

import (
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestVerifiersHaveTheirKind(t *testing.T) {
	for kind, cmds := range map[Kind]string{
		Test: `go test ./...;cargo test;cargo +nightly nextest run;npm test;pnpm --filter web run test:unit;yarn workspace a test;` +
			`bun test;deno test;pytest -q;python3.12 -m pytest;uv run pytest;uv run python -m unittest -v;.venv/bin/pytest;` +
			`make -j 4 lint test V=1;just check;./gradlew clean :app:test --tests X;mvn -q verify;dotnet test;ctest;` +
			`npx -y vitest run;npx jest;node --test;bundle exec rspec;mix test;swift test;/usr/bin/env go test -v -count=1`,
		Build: `go build ./...;cargo check;cargo build;npm run build;yarn typecheck;npx tsc -p . --noEmit;deno check a.ts;gradle build`,
		Lint: `go vet;cargo clippy;cargo fmt --all -- --check;npm run lint;ruff check .;ruff format . --check;eslint .;` +
			`npx markdownlint-cli2 '**/*.md';make lint;golangci-lint run;python -m mypy .`,
	} {
		for cmd := range strings.SplitSeq(cmds, ";") {
			if c := Analyze(cmd, ""); c.Class != event.Verifier || !c.Clears || c.Checks[0].Kind != kind {
				t.Errorf("%q: Class = %s, Checks = %v", cmd, c.Class, c.Checks)
			}
		}
	}
}

func TestFormsWithoutAVerdictAreNoVerifiers(t *testing.T) {
	for cmd := range strings.SplitSeq(`go test -h;go test -list .;go build -n;go help test;go run test;cargo fmt;cargo test --no-run;`+
		`cargo test -- --list;cargo clippy --fix;eslint --fix .;npm run lint -- --fix;npm run deploy;npm test --if-present;`+
		`pytest --version;pytest --collect-only;python x.py -m pytest;make;make -n test;make -sn test;make test deploy;make test clean;`+
		`tsc;ruff format .;ruff check --exit-zero;jest -u;vitest;node x.js --test;mvn verify -DskipTests;gradle build -x test;`+
		`command -pv pytest;npx --version jest;xargs pytest;go test $PKG;echo go test`, ";") {
		if c := Analyze(cmd, ""); len(c.Checks) > 0 || c.Clears || c.Class == event.Verifier {
			t.Errorf("%q: Class = %s, Checks = %v", cmd, c.Class, c.Checks)
		}
	}
}

func TestChecksHaveOneSpellingAndAFolder(t *testing.T) {
	for _, tt := range []struct{ cmd, text, dir string }{
		{`timeout 60  go "test" ./... 2>&1 | tail`, "go test ./...", "."},
		{`go test -run "A|B"`, "go test -run 'A|B'", "."},
		{`env A="x y" go test`, "A='x y' go test", "."},
		{`GOCACHE=$PWD/c go test`, "GOCACHE=$PWD/c go test", "."},
		{"cd a && cd ../b && go -C c test", "go test", "b/c"},
		{"(cd a && ls) && go test", "go test", "."},
		{"env -C /tmp/x make -Csub test", "make test", "/tmp/x/sub"},
		{"npm --prefix=web test", "npm test", "web"},
		{"cargo test --manifest-path a/Cargo.toml", "cargo test", "a"},
		{"uv run --directory a pytest t_*.py", "uv run pytest t_*.py", "a"},
		{"cd $X && go test", "go test", ""},
	} {
		if got := Analyze(tt.cmd, "").Checks; !slices.Equal(got, []Check{{Test, tt.text, tt.dir}}) {
			t.Errorf("%q: Checks = %q", tt.cmd, got)
		}
	}
}

func TestShapeDecidesHowAVerifierRunsAndWhatItProves(t *testing.T) {
	const v, m = event.Verifier, event.Mutation
	for _, tt := range []struct {
		cmd           string
		class         event.Class
		clears, hides bool
		run           string
	}{
		{"V", v, true, false, ""},
		{"V > log 2>&1", v, true, false, ""},
		{"cd d && V && V && echo ok", v, true, false, ""},
		{"export A=b; echo start; time V", v, true, false, ""},
		{"V | tail -20", v, true, false, "V"},
		{"V 2>&1 | head -n 50 | tail -5 # c", v, true, false, "V 2>&1 # c"},
		{"cd é && V | tail && (V) |& head", v, true, false, "cd é && V && (V)"},
		{"V | tail > log", v, true, false, "V > log"},
		{"V 2>&1 | tail >> log", v, true, false, "V >> log 2>&1"},
		{"V |& tail > log", v, true, false, "V > log 2>&1"},
		{"V | grep x", v, true, false, "set -o pipefail; V | grep x"},
		{"V | grep x | head", v, true, false, "set -o pipefail; V | grep x"},
		{"V | tail other", v, true, false, "set -o pipefail; V | tail other"},
		{"V <<E |\nx\nE\ntail", v, true, false, "set -o pipefail; V <<E |\nx\nE\ntail"},
		{"V; echo $?", v, false, true, ""},
		{"V | tail; echo ${PIPESTATUS[0]}", v, false, true, ""},
		{"V; V", v, false, true, ""},
		{"V || true", v, false, true, ""},
		{"true || V", v, false, true, ""},
		{"! V", v, false, true, ""},
		{"! V | tail", v, false, true, ""},
		{"gofmt -w . && V", m, true, false, ""},
		{"source env.sh; V | tail", m, true, false, "source env.sh; V"},
		{"V && rm f", m, false, false, ""},
		{"V && echo x > f", m, false, false, ""},
		{"V | tail && rm f", m, false, true, ""},
		{"V && rm f && V", m, false, false, ""},
		{"V; sed -i s/a/b/ f", m, false, true, ""},
		{"V | tee f", m, false, true, ""},
		{"V > >(tee f)", m, false, false, ""},
		{"V $(x)", m, false, false, ""},
		{"echo $(V)", m, false, true, ""},
		{">$(V) | tail", m, false, true, ""},
		{"V &", m, false, true, ""},
		{"rm f & V", m, false, false, ""},
		{"rm f | V", m, false, false, ""},
		{"if V; then true; fi", m, false, true, ""},
		{"exit 0; V", m, false, false, ""},
		{"trap 'exit 0' EXIT; V", m, false, false, ""},
		{"go() { true; }; V", m, false, false, ""},
	} {
		spell := strings.NewReplacer("V", "go test").Replace
		c := Analyze(spell(tt.cmd), "")
		if c.Class != tt.class || c.Clears != tt.clears || c.Hides != tt.hides {
			t.Errorf("%q: Class = %s, Clears = %v, Hides = %v", tt.cmd, c.Class, c.Clears, c.Hides)
		}
		if rewritten := tt.run != ""; rewritten != (c.Note != "") || rewritten && c.Run != spell(tt.run) || !rewritten && c.Run != spell(tt.cmd) {
			t.Errorf("%q: Run = %q, Note = %q", tt.cmd, c.Run, c.Note)
		}
	}
}

func TestANamedCommandIsAVerifierWhereAllOfItRuns(t *testing.T) {
	for _, tt := range []struct {
		extra, cmd string
		want       bool
	}{
		{"./check.sh -q", `timeout 9 ./check.sh "-q" 2>&1 | tail`, true},
		{"./check.sh -q", "./check.sh", false},
		{"./check.sh", "./check.sh || true", false},
		{"grep -q 43 value.cfg", "grep -q 43 value.cfg", true},
		{"cd web && ./gen && ./check", "cd web && ./gen && ./check && echo ok", true},
		{"./gen && ./check", "./gen", false},
		{"go vet && ./check", "go vet", false},
		{`test "$(cat f)" = 43`, `test "$(cat f)" = 43 `, true},
		{"./a; ./b", "./a; ./b", true},
		{"./a; ./b", "./b", false},
	} {
		c, all := Analyze(tt.cmd, "", "", tt.extra), Analyze(tt.extra, "", tt.extra)
		if got := c.Class == event.Verifier && c.Clears && slices.Equal(c.Checks, all.Checks); got != tt.want || !all.Clears {
			t.Errorf("%q with %q: Class = %s, Checks = %q", tt.cmd, tt.extra, c.Class, c.Checks)
		}
	}
}

func TestInstallsAndChainsAreRecognised(t *testing.T) {
	for _, tt := range []struct {
		cmd            string
		install, chain bool
	}{
		{"go mod tidy", true, true},
		{"cd web && npm ci 2>&1 && npm test", true, true},
		{"python3 -m pip install -r r.txt | tail", true, false},
		{"yarn > log", true, false},
		{"npm install && rm f", false, true},
		{"npm install $(x)", false, false},
		{"a; b", false, false},
		{"a || b", false, false},
		{"a &", false, false},
		{"", false, false},
	} {
		if c := Analyze(tt.cmd, ""); c.Install != tt.install || c.Chain != tt.chain {
			t.Errorf("%q: Install = %v, Chain = %v", tt.cmd, c.Install, c.Chain)
		}
	}
}
