package shell

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

// joined generates commands made of simple ones.
func joined(simple *rapid.Generator[string]) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		cmd := simple.Draw(t, "first")
		for range rapid.IntRange(0, 3).Draw(t, "more") {
			shape := rapid.SampledFrom([]string{
				"%s && %s", "%s || %s", "%s; %s", "%s | %s", "%s\n%s", "(%s) && %s", "{ %s; } | %s", "%s && ! %s",
			}).Draw(t, "shape")
			cmd = fmt.Sprintf(shape, cmd, simple.Draw(t, "next"))
		}
		return cmd
	})
}

// runBash reports whether cmd exits 0 in dir, with the programs in bin found first.
func runBash(bash, dir, bin, cmd string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	c := exec.CommandContext(ctx, bash, "-c", cmd)
	c.Dir, c.Env = dir, []string{"HOME=" + dir, "PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}
	return c.Run() == nil
}

func snapshot(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		files[path] = string(data)
		return nil
	})
	return files
}

func TestInspectionsChangeNothingInBash(t *testing.T) {
	bash, dir := testenv.Program(t, "bash"), t.TempDir()
	touch(t, dir, "a", "ab", "b", "sub/-oa", "sub/-i", "sub/-delete", "sub/a")
	before := snapshot(dir)
	programs := rapid.SampledFrom(strings.Split("sort,uniq,sed,sed -n p,find,cat,echo,printf,cd sub,timeout 60 sort,test", ","))
	args := rapid.SampledFrom(strings.Split(`a,b,a,b,-o,-uoa,--out=a,-t,--,-,-c,-n,-i,-e,p,'w a',s/a/b/,'s/a/b/w a',-delete,*,a*,?oa,`+
		`'-'o,\-o,"",>a,2>&1,>/dev/null,$(touch c),#,\,',",$'-o',{a..b},touch c`+",\\\n,\n,;", ","))
	simple := rapid.Custom(func(t *rapid.T) string {
		words := rapid.SliceOfN(args, 0, 4).Draw(t, "args")
		return programs.Draw(t, "program") + " " + strings.Join(words, rapid.SampledFrom([]string{" ", " ", ""}).Draw(t, "gap"))
	})
	ran := 0
	rapid.Check(t, func(t *rapid.T) {
		for _, cmd := range rapid.SliceOfN(joined(simple), 8, 8).Draw(t, "commands") {
			if Analyze(cmd, dir).Class != event.Inspection {
				continue
			}
			ran++
			if runBash(bash, dir, dir+"/none", cmd); !maps.Equal(before, snapshot(dir)) {
				t.Fatalf("%q changed files", cmd)
			}
		}
	})
	if ran < 50 {
		t.Errorf("only %d generated commands were inspections", ran)
	}
}

func TestOneMutationMakesACompoundAMutation(t *testing.T) {
	harmless := rapid.SampledFrom([]string{"ls", "git status", "go test", "cd a", "tail -1"})
	rapid.Check(t, func(t *rapid.T) {
		cmd := joined(rapid.OneOf(harmless, rapid.Just("rm x"))).Draw(t, "command")
		if c := Analyze(cmd, ""); !c.Unparsed && (c.Class == event.Mutation) != strings.Contains(cmd, "rm x") {
			t.Fatalf("%q is of class %s", cmd, c.Class)
		}
	})
}

func FuzzAnalyze(f *testing.F) {
	for _, cmd := range slices.Concat(lines(readOnly), lines(unproven), []string{
		"cd a && go test 2>&1 | grep x | tail > log", "export A=1; make -C a test |& head", "bash -c 'npm i' `x`",
	}) {
		f.Add(cmd)
	}
	f.Fuzz(func(t *testing.T, cmd string) {
		c := Analyze(cmd, "")
		if c.Class == event.Inspection && (c.Opaque || len(c.Writes) > 0 || slices.ContainsFunc(c.Parts, func(p Part) bool { return !p.Harmless })) {
			t.Fatalf("an inspection does more than read: %+v", c)
		}
	})
}
