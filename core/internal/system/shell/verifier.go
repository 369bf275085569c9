package shell

import (
	"slices"
	"strings"
)

// A verifier is a command that checks a project.
type verifier struct {
	kind  Kind
	names string
	subs  string // the ways to go on, separated by commas; "" takes any arguments
	needs string // a flag that it must have
}

const scriptRunners = "npm pnpm yarn bun"

// Tests come first, so that a run of several targets has the strongest kind.
var verifiers = []verifier{
	{Test, "go deno dotnet mix swift", "test", ""},
	{Test, "cargo", "test,nextest run", ""},
	{Test, scriptRunners, "test,test:*,run test,run test:*", ""},
	{Test, "pytest unittest jest rspec ctest", "", ""},
	{Test, "vitest", "run", ""},
	{Test, "node", "--test", ""},
	{Test, "make just", "test,check,verify,validate", ""},
	{Test, "gradle gradlew", "test,check", ""},
	{Test, "mvn mvnw", "test,verify", ""},

	{Build, "go dotnet gradle gradlew", "build", ""},
	{Build, "cargo", "build,check", ""},
	{Build, "deno", "check", ""},
	{Build, scriptRunners, "build,typecheck,run build,run typecheck", ""},
	{Build, "tsc", "", "--noEmit"},

	{Lint, "go", "vet", ""},
	{Lint, "cargo", "clippy", ""},
	{Lint, "cargo", "fmt", "--check"},
	{Lint, scriptRunners, "lint,check,run lint,run check", ""},
	{Lint, "deno make just", "lint", ""},
	{Lint, "ruff", "check", ""},
	{Lint, "ruff", "format", "--check"},
	{Lint, "golangci-lint", "run", ""},
	{Lint, "eslint markdownlint-cli2 mypy", "", ""},
}

// A dialect describes the flags of programs that verify.
type dialect struct {
	names  string
	valued string // flags that have a value
	chdir  string // valued flags that change folder
	void   string // flags with which exit 0 is no verdict, or files are rewritten
	// voidLetters are void flags of make, which bundles them.
	voidLetters string
	// targets marks a program that runs each operand as a task.
	targets bool
}

// makeValued are the letters that take the rest of a bundle of make's flags.
const makeValued = "CfIjloOW"

// voidFlags are void for every verifier.
const voidFlags = "-h -help --help --version --list --dry-run --watch --fix --fix-only --write"

var dialects = []dialect{
	{names: "go", valued: "-C", chdir: "-C", void: "-n -c -list -fix -update"},
	{names: "cargo", valued: "-C -Z --manifest-path --config --color", chdir: "-C --manifest-path", void: "-V --no-run"},
	{
		names: scriptRunners, valued: "-C --dir --prefix --cwd -F --filter --workspace workspace",
		chdir: "-C --dir --prefix --cwd", void: "-v -u --if-present --updateSnapshot --listTests --watchAll",
	},
	{names: "pytest", void: "-V --co --collect-only --collectonly --fixtures --markers --setup-plan --setup-only"},
	{names: "jest vitest", void: "-v -u --update --updateSnapshot --listTests --showConfig --watchAll --clearCache --init"},
	{names: "eslint tsc rspec", void: "-v --init --print-config --env-info --showConfig --listFilesOnly"},
	{names: "ruff mypy", valued: "--config", void: "-V --exit-zero --add-noqa --show-files --show-settings"},
	{names: "ctest", valued: "--test-dir", chdir: "--test-dir", void: "-N --show-only --print-labels"},
	{names: "dotnet swift", void: "-t -l list --list-tests"},
	{names: "deno", void: "--no-run --rules"},
	{names: "node", valued: "-r --require --import", void: "-v --test-update-snapshots"},
	{
		names: "make", targets: true, valued: "-C --directory -f --file", chdir: "-C --directory",
		voidLetters: "nqtiv", void: "--just-print --recon --question --touch --ignore-errors",
	},
	{names: "just", targets: true, valued: "-f --justfile -d --working-directory", void: "-n -l -d -V --show --summary"},
	{names: "gradle gradlew", targets: true, valued: "-p --project-dir --tests --console", void: "-m -v -x --exclude-task"},
	{names: "mvn mvnw", targets: true, valued: "-f --file -pl --projects -P -d -T", void: "-v -fn --fail-never -DskipTests -Dmaven.test.skip"},
}

// installers are the commands that fetch a project's dependencies.
var installers = []struct{ names, subs string }{
	{"go", "get,mod download,mod tidy,mod vendor"},
	{scriptRunners, "install,i,ci,add"},
	{"pip pipenv poetry pdm bundle composer deno", "install"},
	{"uv", "sync,pip install"},
	{"uv poetry pdm cargo", "add"},
	{"cargo", "fetch"},
	{"mix", "deps.get"},
	{"dotnet", "restore"},
	{"swift", "package resolve"},
}

func dialectOf(name string) dialect {
	if i := slices.IndexFunc(dialects, func(d dialect) bool { return listed(d.names, name) }); i >= 0 {
		return dialects[i]
	}
	return dialect{}
}

// throughRunners returns the call within the likes of npx and python -m, and their words.
func throughRunners(c call) (inner call, runners []word) {
	for range maxLayers {
		l, ok := unwrap(c)
		if !ok || l.kind == indirect {
			break
		}
		c, runners = l.inner, append(runners, l.own...)
	}
	return c, runners
}

// findCheck returns the check that a call runs, and its words up to those that name it.
func findCheck(outer call) (check Check, prefix []string, ok bool) {
	c, runners := throughRunners(outer)
	name := program(c.args)
	d := dialectOf(name)
	kind, rest, ok := d.match(name, c.args[1:])
	if !ok || slices.ContainsFunc(outer.args, func(arg string) bool { return listed(voidFlags, flagName(arg)) }) || d.voids(c.args[1:]) {
		return Check{}, nil, false
	}
	words, dir := takeFolder(c.words, d.chdir, c.dir)
	return Check{kind, spell(c.env, append(runners, words...)), dir}, outer.args[:len(outer.args)-len(rest)], true
}

func (d dialect) voids(args []string) bool {
	return hasLetter(args, d.voidLetters, makeValued) || slices.ContainsFunc(args, func(arg string) bool {
		return !strings.HasSuffix(arg, "=false") && listed(d.void, flagName(arg))
	})
}

// match returns the kind of verifier that the arguments make of a program, and
// the arguments after those that decide it.
func (d dialect) match(name string, args []string) (kind Kind, rest []string, ok bool) {
	if d.targets {
		return d.matchTargets(name, args)
	}
	for _, v := range verifiers {
		if !listed(v.names, name) || v.needs != "" && !slices.Contains(args, v.needs) {
			continue
		}
		if rest, ok := d.follows(args, v.subs); ok {
			return v.kind, rest, true
		}
	}
	return "", nil, false
}

func (d dialect) follows(args []string, subs string) (rest []string, ok bool) {
	for sub := range strings.SplitSeq(subs, ",") {
		if rest, ok := subcommand(args, sub, d.valued); ok {
			return rest, true
		}
	}
	return nil, false
}

// matchTargets requires every target to be a verifier, but for a first "clean".
func (d dialect) matchTargets(name string, args []string) (kind Kind, rest []string, ok bool) {
	best := len(verifiers)
	for args = skipFlags(args, d.valued, ""); len(args) > 0; args = skipFlags(args[1:], d.valued, "") {
		target := args[0][strings.LastIndex(args[0], ":")+1:] // Gradle's :app:test
		if strings.Contains(args[0], "=") || isNumber(target) || target == "clean" && best == len(verifiers) {
			continue
		}
		i := slices.IndexFunc(verifiers, func(v verifier) bool {
			return listed(v.names, name) && slices.Contains(strings.Split(v.subs, ","), target)
		})
		if i < 0 {
			return "", nil, false
		}
		best, rest = min(best, i), args[1:]
	}
	if best == len(verifiers) {
		return "", nil, false
	}
	return verifiers[best].kind, rest, true
}

func isInstall(outer call) bool {
	c, _ := throughRunners(outer)
	name := program(c.args)
	for _, row := range installers {
		if listed(row.names, name) {
			if _, ok := dialectOf(name).follows(c.args[1:], row.subs); ok {
				return true
			}
		}
	}
	return name == "yarn" && len(c.args) == 1
}
