package mcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/config"
)

// dialHTTP returns the way to a server's endpoint. Calling cut closes every
// connection, and lets no other open.
func dialHTTP(ctx context.Context, c *Config, s config.MCPServer) (_ sdk.Transport, cut func(), err error) {
	// The session's last request is made after ctx has ended.
	wire, cut := context.WithCancel(context.WithoutCancel(ctx))
	transport := &http.Transport{
		ForceAttemptHTTP2: true,
		Proxy:             func(r *http.Request) (*url.URL, error) { return c.Proxy(r.URL) },
		DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(wire, network, address)
			if err == nil {
				context.AfterFunc(wire, func() { conn.Close() })
			}
			return conn, err
		},
	}
	client := &http.Client{Transport: endpoint{transport, s.Headers}, CheckRedirect: sameOrigin}
	return &sdk.StreamableClientTransport{Endpoint: s.Endpoint, HTTPClient: client, MaxEventSize: maxMessage}, cut, nil
}

// sameOrigin follows a redirect such as /mcp to /mcp/, and keeps the headers and
// the calls' arguments from any other scheme, host or port.
func sameOrigin(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || !strings.EqualFold(next.URL.Host, first.Host) || len(via) > 5 {
		return fmt.Errorf("it redirects to %s://%s; if you trust that, make it the endpoint", next.URL.Scheme, next.URL.Host)
	}
	return nil
}

// An endpoint adds the user's headers to each request, and bounds each reply.
type endpoint struct {
	transport http.RoundTripper
	headers   map[string]string
}

func (e endpoint) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range e.headers {
		r.Header.Set(name, value)
	}
	response, err := e.transport.RoundTrip(r)
	if err != nil || r.Method != http.MethodPost {
		return response, err
	}
	switch {
	case response.StatusCode == http.StatusNotFound && r.Header.Get("Mcp-Session-Id") != "":
		err = errExpired
	case response.StatusCode == http.StatusUnauthorized:
		err = errors.New("it answers 401 Unauthorized; check its bearer_token_env or headers, as OAuth sign-in is not supported")
	default:
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
		return response, nil
	}
	response.Body.Close()
	return nil, err
}

// errExpired says that a request was turned away, so it can be sent again in a
// new session. The SDK's own error also covers a session lost during a call.
var errExpired = errors.New("its session has expired")
