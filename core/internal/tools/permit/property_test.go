package permit

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

var simpleCommands = []string{"make a", "make b -j", "git commit -m x", "git push", "rm x", "ls", "go test", "CI=1 npm run b"}

// compound returns a command and its parts, joined in the shapes given or in plain ones.
func compound(t *rapid.T, shapes ...string) (cmd string, parts []string) {
	shapes = append(shapes, "%s && %s", "%s || %s", "%s; %s", "%s | %s", "%s\n%s", "(%s) && { %s; }", "%s & timeout 5 env %s")
	parts = rapid.SliceOfN(rapid.SampledFrom(simpleCommands), 1, 4).Draw(t, "parts")
	cmd = parts[0]
	for _, part := range parts[1:] {
		cmd = fmt.Sprintf(rapid.SampledFrom(shapes).Draw(t, "shape"), cmd, part)
	}
	return cmd, parts
}

func someRules(t *rapid.T) []string {
	return rapid.SliceOf(rapid.SampledFrom([]string{
		"exec_command(make a)", "exec_command(make *)", "exec_command(git *)", "exec_command(* x)", "exec_command(npm run b *)",
	})).Draw(t, "rules")
}

func TestDenyAlwaysWins(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		cmd, parts := compound(rt, "%s; echo $(%s)", "%s; sudo sh -c '%s'", "if %s; then %s; fi")
		options := rapid.SliceOf(rapid.SampledFrom([]option{auto, untrust, unattended, off, unenforced, readOnly})).Draw(rt, "options")
		denied := "exec_command(" + rapid.SampledFrom(parts).Draw(rt, "denied") + ")"
		p := with(t, append(options, asking(someRules(rt)...), allowing("*", denied), denying(denied))...)
		p.Observe(event.ApprovalRequested{CallID: "c", Effect: sh(cmd).Effect, Grants: []string{denied}})
		p.Observe(event.ApprovalResolved{CallID: "c", Decision: event.AllowAlways})
		if v := p.Decide(sh(cmd)); v.Action != deny {
			rt.Fatalf("%q under %s: %+v", cmd, denied, v)
		}
	})
}

func TestACompoundIsAllowedOnlyIfEachPartIs(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		cmd, parts := compound(rt)
		p := with(t, off, allowing(someRules(rt)...))
		stopped := slices.ContainsFunc(parts, func(part string) bool { return p.Decide(sh(part)).Action != pass })
		if v := p.Decide(sh(cmd)); stopped && v.Action == pass {
			rt.Fatalf("%q passes although a part does not", cmd)
		}
	})
}

func TestStarsMatchAsARegularExpressionWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, text := rapid.StringMatching(`[ab*]{0,6}`).Draw(t, "pattern"), rapid.StringMatching(`[ab/]{0,6}`).Draw(t, "text")
		if got := wildcard(pattern, text); got != regexp.MustCompile("^"+strings.ReplaceAll(pattern, "*", ".*")+"$").MatchString(text) {
			t.Fatalf("wildcard(%q, %q) = %v", pattern, text, got)
		}
	})
}

func FuzzRules(f *testing.F) {
	for _, cmd := range simpleCommands {
		f.Add("exec_command(make *)", "export A=1 && "+cmd)
		f.Add("read_file(~/{a,b}/**)", cmd+" ~/a/x > y")
	}
	f.Fuzz(func(t *testing.T, rule, cmd string) {
		if CheckRule(rule) != nil || cmd == "" {
			return
		}
		call := calling("exec_command", event.Effect{Class: event.Mutation, Command: cmd})
		decide := func(options ...option) policy.Verdict { return with(t, append(options, off)...).Decide(call) }
		if decide(denying(rule)).Action == deny && decide(denying(rule), allowing(rule, "*")).Action != deny {
			t.Fatal("an allow rule overrode deny")
		}
		if grants := decide(allowing(rule)).Grants; grants != nil && decide(allowing(append(grants, rule)...)).Action != pass {
			t.Fatalf("saving %q does not allow the command", grants)
		}
	})
}
