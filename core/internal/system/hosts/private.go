package hosts

import (
	"net/netip"
	"slices"
	"strings"
)

// Private reports whether a host is localhost, a name below it, or an address that is not on
// the public internet. Any other name is not, whatever it resolves to.
func Private(host string) bool {
	addr, err := netip.ParseAddr(host)
	if err != nil {
		return host == Localhost || strings.HasSuffix(host, "."+Localhost)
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
