package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"

	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

// connectTimeout is how long a host may take to answer. A host with several
// addresses gets shortTimeout for each but the last.
const (
	connectTimeout = 30 * time.Second
	shortTimeout   = 3 * time.Second
)

// Dial connects to a target if it is admitted, through the user's proxy if that
// is the way there.
func (p *Proxy) Dial(ctx context.Context, to hosts.Target) (net.Conn, error) {
	if !p.Admit(ctx, to, "") {
		return nil, refusal(to)
	}
	scheme := "https"
	if to.Port == 80 {
		scheme = "http"
	}
	upstream, err := p.upstream(&url.URL{Scheme: scheme, Host: to.String()})
	if err != nil {
		return nil, err
	}
	return p.connect(ctx, upstream, to)
}

// connect reaches an admitted target, through the user's proxy unless that is nil.
func (p *Proxy) connect(ctx context.Context, upstream *url.URL, to hosts.Target) (net.Conn, error) {
	if upstream == nil {
		return p.dialDirect(ctx, to)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := tunnel(ctx, upstream, to)
	if err != nil {
		return nil, fmt.Errorf("the user's proxy at %s: %w", upstream.Host, err)
	}
	return conn, nil
}

// upstream returns the user's proxy for a URL, or nil.
func (p *Proxy) upstream(u *url.URL) (*url.URL, error) {
	get := func(name string) string { return cmp.Or(p.Getenv(name), p.Getenv(strings.ToUpper(name))) }
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(get("http_proxy"), get("all_proxy")),
		HTTPSProxy: cmp.Or(get("https_proxy"), get("all_proxy")),
		NoProxy:    get("no_proxy"),
	}
	return config.ProxyFunc()(u)
}

// dialDirect connects to an admitted target. It dials the very addresses that it
// has judged, so a name cannot lead one way for the check and another afterwards.
func (p *Proxy) dialDirect(ctx context.Context, to hosts.Target) (conn net.Conn, err error) {
	addresses, err := p.addresses(ctx, to.Host)
	if err != nil {
		return nil, err
	}
	err = errors.New(to.Host + " has no address")
	for i, addr := range addresses {
		address := netip.AddrPortFrom(addr.Unmap(), to.Port)
		if actual := hosts.TargetOf(address); actual != to && hosts.Private(actual.Host) && !p.Admit(ctx, actual, to.Host) {
			return nil, refusal(actual)
		}
		dialer := net.Dialer{Timeout: shortTimeout}
		if i == len(addresses)-1 {
			dialer.Timeout = connectTimeout
		}
		if conn, err = dialer.DialContext(ctx, "tcp", address.String()); err == nil {
			break
		}
	}
	return conn, err
}

// addresses returns those of a host. IPv4 comes first, as it is less often broken.
func (p *Proxy) addresses(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if host == hosts.Localhost {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	lookUp := p.LookUp
	if lookUp == nil {
		lookUp = net.DefaultResolver.LookupNetIP
	}
	found, err := lookUp(ctx, "ip", host)
	slices.SortStableFunc(found, func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() })
	return found, err
}

func speaksHTTP(proxy *url.URL) bool {
	return proxy != nil && (proxy.Scheme == "http" || proxy.Scheme == "https")
}

// dialProxy connects to a proxy that speaks HTTP.
func dialProxy(ctx context.Context, proxy *url.URL) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: connectTimeout}
	dial, port := dialer.DialContext, "80"
	if proxy.Scheme == "https" {
		dial, port = (&tls.Dialer{NetDialer: dialer}).DialContext, "443"
	}
	return dial(ctx, "tcp", net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), port)))
}

// tunnel connects to a target through another proxy, which resolves its name.
func tunnel(ctx context.Context, upstream *url.URL, to hosts.Target) (net.Conn, error) {
	if !speaksHTTP(upstream) {
		dialer, err := socks.FromURL(upstream, socks.Direct)
		if err != nil {
			return nil, err
		}
		return dialer.(socks.ContextDialer).DialContext(ctx, "tcp", to.String())
	}
	conn, err := dialProxy(ctx, upstream)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := requestTunnel(conn, upstream.User, to); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func requestTunnel(conn net.Conn, user *url.Userinfo, to hosts.Target) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to.String()}, Host: to.String(), Header: http.Header{}}
	authorize(request, user)
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // its body is the tunnel
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %.100q", response.Status)
	}
	return nil
}

// authorize adds the password, if any, that the user's proxy wants.
func authorize(request *http.Request, user *url.Userinfo) {
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
}

// byteByByte keeps a buffer from reading ahead, into what the target says first.
type byteByByte struct{ conn net.Conn }

func (b byteByByte) Read(p []byte) (int, error) { return b.conn.Read(p[:min(len(p), 1)]) }
