package permit

import (
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/policy"
)

func TestAMalformedRuleIsRefusedInEveryList(t *testing.T) {
	for list, rules := range map[string]func(...string) option{"deny": denying, "ask": asking, "allow": allowing} {
		for _, rule := range []string{`exec_command("")`, "tool~", "tool:1"} {
			if _, err := New(configWith(rules(rule))); err == nil || !strings.HasPrefix(err.Error(), "permissions."+list) {
				t.Errorf("%s in %s gave %v", rule, list, err)
			}
		}
	}
	want(t, with(t, allowing("mcp__S3__get")), pass, mcp("mcp__S3__get"))
}

func TestAHomeRuleNeedsAHome(t *testing.T) {
	_, err := New(configWith(denying("read_file(~/a)"), func(c *Config) { c.Home = "" }))
	if err == nil || !strings.Contains(err.Error(), "set HOME") {
		t.Error(err)
	}
}

func TestANameThatOnlyLooksSpecialIsTakenAsItIs(t *testing.T) {
	for _, name := range []string{`'`, `''`, `'tis`, "$", "$HOMEwork", "~notes"} {
		p := with(t, denying("read_file("+name+")"))
		want(t, p, deny, reads("sub/"+name))
		want(t, p, pass, reads("other"))
	}
}

func TestDotsNameAFolderRatherThanEveryName(t *testing.T) {
	want(t, with(t, denying("read_file(..)")), deny, reads("../a"))
}

func TestAPathThatSpellsOutTheWorkspaceIsAbsoluteUnlessTheWorkspaceHasIt(t *testing.T) {
	dir := testtree.Tree{}.Make(t)
	inDir := func(c *Config) { c.Workspace = dir }
	rule := denying("read_file(" + dir.Abs("a") + ")")
	want(t, with(t, inDir, rule), deny, reads(dir.Abs("a")))

	nested := strings.TrimPrefix(dir.Abs("a"), "/")
	testtree.Tree{nested: ""}.Write(t, dir)
	want(t, with(t, inDir, rule), deny, reads(dir.Abs(nested)))
	want(t, with(t, inDir, rule), pass, reads(dir.Abs("a")))
}

func TestARuleWithoutAPatternNamesNoDeniedPath(t *testing.T) {
	if got := with(t, denying("read_file", "read_file(/a)")).DeniedPaths(); !slices.Equal(got, []string{ws.Abs("a")}) {
		t.Errorf("got %q", got)
	}
}

func TestARuleForAllCommandsCoversAnyToolThatRunsOrTypes(t *testing.T) {
	p := with(t, denying("exec_command"))
	want(t, p, deny, types("y\n"), calling("shell", sh("ls").Effect))
	want(t, p, pass, types(""), reads("a"))
}

func TestARuleForAllEditsDoesNotAllowACommandThatWrites(t *testing.T) {
	call := sh("make")
	call.Effect.Writes = []string{ws.Abs("a")}
	want(t, with(t, off, allowing("apply_patch")), ask, call)
}

func TestEveryKindOfRestrictionStopsAnUnparsedCommand(t *testing.T) {
	for _, rule := range []option{asking("exec_command(git push *)"), asking("read_file(/a)"), denying("edit_file(/a)")} {
		want(t, with(t, auto, rule), ask, sh("cat a\n("))
	}
}

func TestAnAskRuleAloneCoversWhatACommandReads(t *testing.T) {
	want(t, with(t, asking("read_file(/a)")), ask, sh("cat a"))
}

func TestMayCoverErrsTowardsCovering(t *testing.T) {
	for _, tc := range []struct {
		rule string
		call policy.BeforeCall
		want bool
	}{
		{"exec_command(git *)", sh("make && git push"), true},
		{"exec_command(git *)", sh("make"), false},
		{"exec_command(git *)", sh("make\n("), true},
		{"exec_command(", sh("make"), true},
		{"read_file(//proc)", reads("/proc/version"), true}, // which is refused anyway, for another reason
		{"read_file(/a)", reads("/proc/version"), false},
	} {
		if got := MayCover(tc.rule, ws, home, tc.call); got != tc.want {
			t.Errorf("%s, %+v: got %t", tc.rule, tc.call.Effect, got)
		}
	}
}

func TestOnlyAPlainToolNameIsOfferedAsARule(t *testing.T) {
	for _, name := range []string{"mcp__a__*", "two words", "write_file"} {
		if v := with(t).Decide(mcp(name)); v.Action != ask || v.Grants != nil {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestAReasonIsGivenOnce(t *testing.T) {
	if v := with(t, untrust).Decide(edits("a", "b")); v.Reason != untrusted {
		t.Errorf("got %+v", v)
	}
}

func TestOnlyCallsAreJudged(t *testing.T) {
	if v := with(t, denying("*")).Decide(policy.TextReply{Reply: event.Reply{}}); v.Action != pass {
		t.Errorf("got %+v", v)
	}
}

func TestARefusalSaysWhatTheRuleForbids(t *testing.T) {
	p := with(t, denying("read_file(/a)", "edit_file(/a)"))
	for text, call := range map[string]policy.BeforeCall{`read_file(/a) forbids reading "a"`: reads("a"), `edit_file(/a) forbids changing "a"`: edits("a")} {
		if v := p.Decide(call); !strings.Contains(v.Reason, text) {
			t.Errorf("got %+v, want %q in it", v, text)
		}
	}
}
