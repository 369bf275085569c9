package permit

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// contact judges a tool that reaches a host itself. Leave to use the web at
// large does not extend to the user's own machine and network.
func (j *judgement) contact(e event.Effect) {
	about := subjectOf(j.tool, e)
	j.restrict(about, "contacting "+e.Host, func(list rules) *rule { return list.forHost(e.Host) })

	allowed := j.allow.find(func(r rule) bool { return r.host == e.Host }) != nil
	reason := e.Host + " is on this machine or a private network"
	if !Private(e.Host) {
		allowed = j.allow.forHost(e.Host) != nil || j.allow.forCall(j.tool, e) != nil ||
			j.Auto && !j.wary() && (j.Network || j.Sandbox == Off)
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

func (list rules) forHost(host string) *rule {
	return list.find(func(r rule) bool { return r.host != "" && wildcard(r.host, host) })
}

// parseHost returns a pattern in the spelling that effects use.
func parseHost(pattern string) (string, error) {
	if addr, err := netip.ParseAddr(strings.Trim(pattern, "[]")); err == nil {
		return addr.Unmap().String(), nil
	}
	if pattern = strings.TrimSuffix(strings.ToLower(pattern), "."); !isToolName(pattern) {
		return "", errors.New("the pattern must be a host in ASCII, with no scheme, port or path, such as go.dev or *.go.dev")
	}
	return pattern, nil
}

// Private reports whether a host is localhost, or an address that is not on
// the public internet. Any other name is not, whatever it resolves to.
func Private(host string) bool {
	addr, err := netip.ParseAddr(host)
	if err != nil {
		return host == "localhost"
	}
	addr = addr.WithZone("").Unmap()
	if b := addr.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(addr) { // NAT64 carries an IPv4 address
		addr = netip.AddrFrom4([4]byte(b[12:]))
	}
	// Carriers, VPNs and some clouds' metadata services use these, which IsPrivate leaves out.
	others := []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "64:ff9b:1::/48", "fec0::/10"}
	return !addr.IsGlobalUnicast() || addr.IsPrivate() ||
		slices.ContainsFunc(others, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) })
}
