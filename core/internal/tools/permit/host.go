package permit

import (
	"errors"
	"net/netip"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

// contact judges a tool that reaches a host itself. Leave to use the web at
// large does not extend to the user's own machine and network.
func (j *judgement) contact(e event.Effect) {
	about := subjectOf(j.tool, e)
	j.restrict(about, "contacting "+e.Host, func(list rules) *rule { return list.forHost(e.Host) })

	allowed := j.allow.find(func(r rule) bool { return r.host == e.Host }) != nil
	reason := e.Host + " is on this machine or a private network"
	if !hosts.Private(e.Host) {
		allowed = j.allow.forHost(e.Host) != nil || j.allow.forCall(j.tool, e) != nil || j.roams()
		reason = "this contacts " + e.Host + " over the network"
	}
	if allowed {
		return
	}
	var grants []string
	if host, err := parseHost(e.Host); err == nil && !strings.Contains(host, "*") {
		grants = []string{fetchTool + "(" + host + ")"}
	}
	j.propose(about, reason, grants)
}

// searchWeb judges a search by the model's provider, which passes the query on.
func (j *judgement) searchWeb(e event.Effect) {
	if j.allow.forCall(j.tool, e) == nil && !j.roams() {
		j.propose(subjectOf(j.tool, e), "this searches the web through "+e.Host, []string{j.tool})
	}
}

// roams reports whether the agent may use the web at large without asking.
func (j *judgement) roams() bool { return j.Auto && !j.wary() && (j.Network || j.Sandbox == Off) }

func (list rules) forHost(host string) *rule {
	return list.find(func(r rule) bool { return r.host != "" && wildcard(r.host, host) })
}

// parseHost returns a pattern in the spelling that effects use.
func parseHost(pattern string) (string, error) {
	if addr, err := netip.ParseAddr(strings.Trim(pattern, "[]")); err == nil {
		return addr.Unmap().String(), nil
	}
	pattern = strings.TrimSuffix(strings.ToLower(pattern), ".")
	if !isToolName(pattern) {
		return "", errors.New("the pattern must be a host in ASCII, with no scheme, port or path, such as go.dev or *.go.dev")
	}
	return pattern, nil
}
