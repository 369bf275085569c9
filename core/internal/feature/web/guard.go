package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"syscall"

	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

// RoundTrip implements [http.RoundTripper]. Each request has a connection of
// its own, whose address is judged as it is dialled, so a name cannot resolve
// one way for the check and another for the request.
func (v visit) RoundTrip(r *http.Request) (*http.Response, error) {
	proxy, err := v.Proxy(r.URL)
	if err != nil {
		return nil, err
	}
	var dialer net.Dialer
	if proxy == nil {
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			to, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return v.admit(to.Addr())
		}
	} else if addresses, _ := v.lookUp(r.Context(), "ip", r.URL.Hostname()); len(addresses) > 0 {
		// The proxy does the dialling, and may know names that this machine does not.
		if err := v.admit(addresses[0]); err != nil {
			return nil, v.remember(err)
		}
	}
	transport := http.Transport{
		Proxy: http.ProxyURL(proxy), DisableKeepAlives: true, ForceAttemptHTTP2: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return v.dial(&dialer, ctx, network, address)
		},
	}
	response, err := transport.RoundTrip(r)
	return response, v.remember(err)
}

// A strayAddress is one that the call has no permission to dial.
type strayAddress string

func (a strayAddress) Error() string { return string(a) + " is not permitted" }

func (v visit) admit(addr netip.Addr) error {
	addr = addr.Unmap()
	if addr.String() == v.permitted || v.permitted == "localhost" && addr.IsLoopback() ||
		!v.Private(v.permitted) && !v.Private(addr.String()) {
		return nil
	}
	return strayAddress(addr.String())
}

// remember makes the next call for this host ask for the address that stopped
// this one. Any other error is returned as it is.
func (v visit) remember(err error) error {
	stray, ok := errors.AsType[strayAddress](err)
	if !ok {
		return err
	}
	v.addresses.Delete(v.host)
	if v.Private(string(stray)) {
		v.addresses.Store(v.host, string(stray))
	}
	return handBack(prompts.Text("fetch_moved", v.host, string(stray)))
}
