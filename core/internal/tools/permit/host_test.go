package permit

import (
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

func network(c *Config) { c.Network = true }

func fetches(host string) policy.BeforeCall {
	return calling("web_fetch", event.Effect{Class: event.Inspection, Host: host})
}

func TestAutoFetchesUnaskedOnlyWhereCommandsCould(t *testing.T) {
	for _, options := range [][]option{{}, {network}, {off}, {auto}, {auto, unenforced}, {unattended}} {
		want(t, with(t, options...), ask, fetches("a.test"))
	}
	want(t, with(t, auto, network), pass, fetches("a.test"))
	want(t, with(t, auto, off), pass, fetches("a.test"))
}

func TestHostRulesMatchWholeNames(t *testing.T) {
	p := with(t, allowing("web_fetch(A.test.)", "web_fetch(*.b.test)"), denying("web_fetch(no.b.test)"), asking("web_fetch(ask.b.test)"))
	want(t, p, pass, fetches("a.test"), fetches("x.y.b.test"))
	want(t, p, ask, fetches("x.a.test"), fetches("a.test.c.test"), fetches("xb.test"), fetches("ask.b.test"))
	want(t, p, deny, fetches("no.b.test"))
	want(t, with(t, auto, denying("web_fetch(a.test)")), pass, sh("echo\n("), reads("a"))
	for _, rule := range []string{"web_fetch(https://a.test)", "web_fetch(a.test:80)", "web_fetch(domain:a.test)"} {
		if CheckRule(rule) == nil {
			t.Errorf("%s was taken", rule)
		}
	}
}

func TestAPrivateHostNeedsARuleThatNamesIt(t *testing.T) {
	p := with(t, auto, off, allowing("web_fetch", "web_fetch(*)", "web_fetch([0::1])"))
	for host := range strings.FieldsSeq("localhost 127.0.0.2 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 :: fe80::1%eth0 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1") {
		want(t, p, ask, fetches(host))
	}
	want(t, p, pass, fetches("::1"), fetches("203.0.113.1"), fetches("2001:db8::1"))
}

func TestAnApprovalCoversOneHost(t *testing.T) {
	p, call := with(t), fetches("a.test")
	p.Observe(event.ApprovalRequested{CallID: "c", Tool: call.Call.Name, Effect: call.Effect, Grants: p.Decide(call).Grants})
	p.Observe(event.ApprovalResolved{CallID: "c", Decision: event.AllowSession})
	want(t, p, pass, call)
	want(t, p, ask, fetches("b.test"))
	if grants := p.Decide(fetches("*.test")).Grants; grants != nil {
		t.Errorf("a wildcard would be saved: %q", grants)
	}
}

func TestAnUnattendedRunIsToldTheRuleThatItNeeds(t *testing.T) {
	for rule, call := range map[string]policy.BeforeCall{
		"web_fetch(a.test)": fetches("a.test"),
		"mcp__a__b":         calling("mcp__a__b", event.Effect{Class: event.Inspection, Server: "a"}),
	} {
		if v := with(t, unattended).Decide(call); !strings.Contains(v.Reason, `"`+rule+`" to permissions.allow`) || !slices.Equal(v.Grants, []string{rule}) {
			t.Errorf("%s: got %+v", rule, v)
		}
		want(t, with(t, unattended, allowing(rule)), pass, call)
	}
}

func TestASearchNeedsItsOwnRuleOrLeaveToUseTheWeb(t *testing.T) {
	search := calling("web_search", event.Effect{Class: event.Inspection, Host: "a.test", Search: true})
	if v := with(t, allowing("web_fetch(a.test)")).Decide(search); v.Action != ask || !slices.Equal(v.Grants, []string{"web_search"}) {
		t.Errorf("got %+v", v)
	}
	want(t, with(t, allowing("web_search")), pass, search)
	want(t, with(t, auto, network), pass, search)
	want(t, with(t, auto, network, untrust), ask, search, fetches("a.test"))
}

func TestARuleWithoutAHostAllowsEveryPublicOne(t *testing.T) {
	want(t, with(t, allowing("web_fetch")), pass, fetches("a.test"))
}

func TestAHostThatNoRuleCouldNameIsNotOffered(t *testing.T) {
	if v := with(t).Decide(fetches("bücher.test")); v.Action != ask || v.Grants != nil {
		t.Errorf("got %+v", v)
	}
}
