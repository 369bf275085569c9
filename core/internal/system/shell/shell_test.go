package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

func touch(t testing.TB, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte("b\na\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func wantClass(t *testing.T, want event.Class, dir string, cmds ...string) {
	t.Helper()
	for _, cmd := range cmds {
		if got := Analyze(cmd, dir).Class; got != want {
			t.Errorf("%.80q is of class %s, want %s", cmd, got, want)
		}
	}
}

const readOnly = `
ls -la
cat a "b c" 'd' e\ f ~/notes
cd src && rg -n --pretty 'foo|bar' -g'*.zip' | head -20
grep -rn foo . --include=*.go 2>/dev/null || echo none
ls *.go src/{a,b}.go
wc -l a; pwd; seq 3; sleep 1
(cd a && ls) 2>&1 | { sort -u -to -k2 | uniq -c -f 1; }
ls &>/dev/null
echo hi >&2
echo "exit: $?"
printf '%s\n' a -v
[ -f a ] && test -d b
! grep -q x f
time timeout -s KILL 5 cat f
command -v curl
ls # rm -rf x
find . -name '*.go' -not -path './vendor/*' -print
sed -n 10,20p f
sed -n '/^func [A-Z]/,/^}/p;$=' f
sed -nE -e '1,5{p;}' -e 's|a/b|c|gp' f
git status --short
git --no-pager -C sub log --oneline @{u}..HEAD
git diff --check HEAD@{1} -- a
git show --output-indicator-new=x
git branch -a
git stash list
uniq in
date -u +%s
gofmt -l .`

func TestReadOnlyCommandsAreInspections(t *testing.T) {
	wantClass(t, event.Inspection, t.TempDir(), lines(readOnly)...)
}

const unproven = `
rm x
apply_patch x
./ls
/bin/ls
l? x
PATH=. ls
env LD_PRELOAD=x ls
export PATH=.; ls
PATH=.; ls
ls() { rm x; }; ls
for PATH in .; do ls; done
((PATH=1)); ls
ls &
coproc ls
ls > f
ls >> f
ls >& f
ls >| f
ls <> f
cat < f
cat < /dev/tcp/localhost/1
ls {PATH}>/dev/null
ls &>/dev/null rm x
{ ls; } > f
> f
ls $(rm x)
ls "$(rm x)"
cat <(rm x)
ls $X
ls ${X:=y}
echo ${X@P}
echo $((1))
cat <<< $(rm x)
sort $'\x2do' f
sort ~-
sort -o f
sort -uo f
sort f -of
sort --out=f
sort -t -- -o f
sort "-"o f
sort \-o f
sort {-o,f}
sort ""{-o,f}
sort -{o,u} f
sort --compress-program=sh
uniq a b
uniq -c a b
uniq - b
uniq a -c
uniq a*
uniq a{,b}
printf -v PATH .
printf %n PATH
printf -- 'a%5n' PATH
test -v 'a[$(rm x)]'
[[ -v x ]]
rg --pre sh x
rg --pre=sh x
rg -nz x
rg --hostname-bin=sh x
find . -delete
find . -exec rm {} +
find . -fprint f
sed -i s/a/b/ f
sed -ni p f
sed -n p f --in-place
sed -n 'w out' f
sed -n '1p;e rm x' f
sed -n 's/a/b/w out' f
sed -n s/a/b/e f
sed -n -e p -e 'w out' f
sed -n --expression='w out' p
sed -f script f
sed -n 's/[/]/p;/w out/p' f
sed -n /a*/p f
git -c core.pager=sh log
git --exec-path=. status
git -p log
git diff --output=f
git log --outp f
git diff --ext-diff
git grep -nOsh x
git status --help
git branch new
git branch -D old
git stash
git commit
tree -o f
file -C
date -s now
date 0101
gofmt -w .
time -o f ls; env time -o f ls
env -S 'rm x' ls
timeout $T ls
xargs cat
sudo ls
bash -c ls
set -n
ls 'unclosed
# only a comment`

func TestWhatIsNotProvablyReadOnlyIsAMutation(t *testing.T) {
	wantClass(t, event.Mutation, t.TempDir(), append(lines(unproven), "", "ls `rm x`", "cat <<EOF\n$(rm x)\nEOF")...)
}

func TestTextThatBashSplitsDifferentlyIsAMutation(t *testing.T) {
	wantClass(t, event.Mutation, "", "ls \r#; rm x", "ls \\\r\nrm x", "ls # a \\\nrm x", `ls ""#; rm x`,
		"ls a\\\n#; rm x", "ls 'a'\\\n#; rm x", "l\x00s", "ls \xff", "echo \"$\\\n(rm x)\"",
		"echo \\\\\nrm x", "echo a\\\\\\\\\nrm x")
}

func TestGlobsAreInspectionsUnlessTheyYieldAFlag(t *testing.T) {
	dir := t.TempDir()
	touch(t, dir, "a.go", "-o.txt", "clean/a.txt", "dirty/-o.go")
	wantClass(t, event.Inspection, dir, "sort *.go", "sort ./*", "sort dirty/*", "cd clean && sort *.go")
	wantClass(t, event.Mutation, dir, "sort *", "sort *.txt", "sort ?o.txt", "sort [-]*", "sort -*", "cd dirty && sort *.go",
		"cd missing; sort *.txt", "cd missing; cd dirty; sort *.go", "pytest *.txt")
	wantClass(t, event.Mutation, "", "sort *.go")
	wantClass(t, event.Verifier, "", "pytest *.py")
}

func TestOnlyAStandaloneGrepIsASearch(t *testing.T) {
	for cmd, want := range map[string]bool{
		"rg x": true, "grep -r x . 2>/dev/null": true, `grep "$x" f`: true,
		"cat f | grep x": false, "grep x f && false": false, "! grep x f": false, "ls": false,
	} {
		if got := Analyze(cmd, "").Search; got != want {
			t.Errorf("%q: Search = %v", cmd, got)
		}
	}
}

func TestEveryCommandWithinIsListed(t *testing.T) {
	for _, cmd := range append(lines(`
a && git push | b
(git "push") &
echo $(git pu\sh)
echo "${x:-$(git push)}"
cat <(git push)
x=$(git push)
x=($(git push))
export x=$(git push)
ls > $(git push)
if a; then for x in y; do git push; done; fi
f() { git push; }
PATH=x git push
/usr/bin/git -C sub -c a=b push
env -i A=b timeout -k 1 5 nice -n 3 command git push
sudo -Eu root A=b nohup git push
xargs -n 1 -I{} git push
find . -exec true \; -exec git push \;
bash -o pipefail -lc 'a; sh -c "git push"'
eval git push
uv run --with x git push`), "cat <<EOF\n$(git push)\nEOF", "echo `git push`") {
		var all [][]string
		for _, part := range Analyze(cmd, "").Parts {
			all = slices.Concat(all, part.Forms, part.Behind)
		}
		if !slices.ContainsFunc(all, func(words []string) bool { return slices.Equal(words, []string{"git", "push"}) }) {
			t.Errorf("%q lists %q", cmd, all)
		}
	}
}

func TestFilesAreNamedFromTheFirstFolder(t *testing.T) {
	for _, tt := range []struct{ cmd, paths, writes string }{
		{"cat -n a ../b /c ~/d $HOME/e", "a ../b /c ~/d ~/e", ""},
		{"cd sub && wc < a > b 2>/dev/null", "sub sub/a", "sub/b"},
		{"(cd sub); cat a", "sub a", ""},
		{"cd; cat ../a", "~/../a", ""},
		{"env -C sub ls", "sub", ""},
		{"tool --file=a 2>>log", "a", "log"},
		{"echo .env >> .gitignore", "", ".gitignore"},
		{"sh -c 'cat>b<a'", "cat>b<a a", "b"},
	} {
		c := Analyze(tt.cmd, "")
		if strings.Join(c.Paths, " ") != tt.paths || strings.Join(c.Writes, " ") != tt.writes {
			t.Errorf("%q: Paths = %q, Writes = %q", tt.cmd, c.Paths, c.Writes)
		}
	}
}

func TestOversizedCommandsAreLeftUnparsed(t *testing.T) {
	for name, cmd := range map[string]string{
		"long":      "echo " + strings.Repeat("x", maxSize),
		"subshells": strings.Repeat("( ", 60_000) + "ls" + strings.Repeat(" )", 60_000),
		"blocks":    strings.Repeat("{ ", 40_000) + "ls" + strings.Repeat("; }", 40_000),
		"chain":     strings.Repeat("ls && ", 5000) + "ls",
		"wrappers":  strings.Repeat("eval ", 10_000) + "ls",
		"paths":     "cd " + strings.Repeat("d", 4000) + "; ls" + strings.Repeat(" a", 10_000),
	} {
		if c := Analyze(cmd, ""); !c.Unparsed || !c.Opaque || c.Class != event.Mutation {
			t.Errorf("%s: Unparsed = %v, Class = %s", name, c.Unparsed, c.Class)
		}
	}
	if c := Analyze("cat > f <<'EOF'\n"+strings.Repeat("f({(\n", 20_000)+"EOF", ""); c.Unparsed || c.Opaque {
		t.Error("a long here-document was left unparsed")
	}
}

func BenchmarkAnalyze(b *testing.B) {
	for _, cmd := range []string{"git status", "rg -n foo src | head", "go test ./...", "cd web && npm test 2>&1 | tail -20"} {
		b.Run(cmd, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Analyze(cmd, "")
			}
		})
	}
}
