// Package hosts names the places that a connection can go to, and matches them
// against the patterns that allow them. It never dials or looks anything up.
package hosts

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Localhost is the one spelling of this machine's usual loopback addresses.
const Localhost = "localhost"

// maxName is the longest name that DNS can hold.
const maxName = 253

// A Target is where a connection goes.
type Target struct {
	// Host is a name in lower case, an address without brackets, or [Localhost].
	Host string
	Port uint16
}

// ParseTarget reads HOST:PORT.
func ParseTarget(text string) (Target, error) {
	p, err := parse(text)
	if err == nil && (p.port == 0 || strings.Contains(p.host, "*")) {
		err = errors.New("it must be one host and a port")
	}
	if err != nil {
		return Target{}, fmt.Errorf("bad address %.100q: %w", text, err)
	}
	return Target{p.host, p.port}, nil
}

// TargetOf returns the target that an address stands for.
func TargetOf(address netip.AddrPort) Target { return Target{spell(address.Addr()), address.Port()} }

// String returns HOST:PORT.
func (t Target) String() string { return net.JoinHostPort(t.Host, strconv.Itoa(int(t.Port))) }

// Pattern returns the pattern to suggest for allowing the target. A public web
// server needs no port, since one download often uses both of the web's.
func (t Target) Pattern() Pattern {
	if (t.Port == 80 || t.Port == 443) && !Private(t.Host) {
		return Pattern{host: t.Host}
	}
	return Pattern{t.Host, t.Port}
}

// A Pattern is HOST or HOST:PORT, where * in the host stands for any text.
type Pattern struct {
	host string
	port uint16 // 0 for any
}

// ParsePattern returns an error that names the text if it is no pattern.
func ParsePattern(text string) (Pattern, error) {
	p, err := parse(strings.TrimSpace(text))
	if err != nil {
		return Pattern{}, fmt.Errorf("bad host %.100q: %w", text, err)
	}
	return p, nil
}

func parse(text string) (p Pattern, err error) {
	if strings.Contains(text, "/") {
		return p, errors.New("write HOST or HOST:PORT with no scheme or path, such as proxy.golang.org, *.npmjs.org or localhost:5432")
	}
	if host, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if port != "*" && (err != nil || number == 0) {
			return p, errors.New("the port must be a number from 1 to 65535")
		}
		text, p.port = host, uint16(number)
	}
	if addr, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")); err == nil && addr.Zone() == "" {
		p.host = spell(addr)
		return p, nil
	}
	foreign := func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("_-.*", c)
	}
	labels := strings.Split(strings.TrimSuffix(strings.ToLower(text), "."), ".")
	p.host = strings.Join(labels, ".")
	last := labels[len(labels)-1]
	switch {
	case len(p.host) > maxName || strings.ContainsFunc(text, foreign) || slices.Contains(labels, "") || p.host[0] == '-':
		return p, errors.New("the host must be an address, or a name in ASCII letters, digits, dots and dashes")
	case strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x"):
		// Some resolvers take 2130706433 and 0x7f.1 for addresses.
		return p, errors.New("an address must be written in full, as four decimal numbers")
	}
	return p, nil
}

func spell(addr netip.Addr) string {
	addr = addr.Unmap().WithZone("")
	if addr.IsUnspecified() || addr == netip.IPv6Loopback() || addr == netip.AddrFrom4([4]byte{127, 0, 0, 1}) {
		return Localhost
	}
	return addr.String()
}

// String returns the pattern as [ParsePattern] reads it.
func (p Pattern) String() string {
	if p.port == 0 {
		return p.host
	}
	return Target{p.host, p.port}.String()
}

// Covers reports whether the pattern allows a target. A * never stands for a
// [Private] host.
func (p Pattern) Covers(t Target) bool {
	if p.port != 0 && p.port != t.Port {
		return false
	}
	matched, _ := path.Match(p.host, t.Host) // a host holds nothing that could be malformed
	return p.host == t.Host || matched && !Private(t.Host)
}
