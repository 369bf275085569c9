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
	origin, err := url.Parse(s.Endpoint)
	if err != nil {
		return nil, nil, errors.New("its endpoint is not an address")
	}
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
	e := endpoint{transport: transport, origin: origin, headers: s.Headers}
	if !hasAuthorization(s) {
		e.account = newAccount(c, s, &http.Client{Transport: transport, Timeout: oauthTimeout})
	}
	client := &http.Client{Transport: e}
	if s.Transport == config.SSETransport {
		return lasting{wire, &sdk.SSEClientTransport{Endpoint: s.Endpoint, HTTPClient: client, MaxEventSize: maxMessage}}, cut, nil
	}
	return &sdk.StreamableClientTransport{Endpoint: s.Endpoint, HTTPClient: client, MaxEventSize: maxMessage}, cut, nil
}

func hasAuthorization(s config.MCPServer) bool {
	for name, value := range s.Headers {
		if strings.EqualFold(name, "Authorization") && value != "" {
			return true
		}
	}
	return false
}

// lasting keeps an SSE stream open after the context of its opening has ended.
type lasting struct {
	ctx       context.Context
	transport sdk.Transport
}

func (l lasting) Connect(context.Context) (sdk.Connection, error) { return l.transport.Connect(l.ctx) }

// An endpoint adds the user's headers and token to each request, and bounds each reply.
type endpoint struct {
	transport http.RoundTripper
	origin    *url.URL
	headers   map[string]string
	// account is nil if the settings give the credential.
	account *account
}

// RoundTrip follows a redirect such as /mcp to /mcp/, and keeps the headers and
// the calls' arguments from any other scheme, host or port.
func (e endpoint) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != e.origin.Scheme || !strings.EqualFold(r.URL.Host, e.origin.Host) {
		return nil, fmt.Errorf("it redirects to %s://%s; if you trust that, make it the endpoint", r.URL.Scheme, r.URL.Host)
	}
	response, err := e.send(r)
	if err != nil || r.Method != http.MethodPost {
		return response, err
	}
	inSession := r.Header.Get("Mcp-Session-Id") != ""
	switch status := response.StatusCode; {
	case status == http.StatusNotFound && inSession:
		err = errExpired
	case (status == http.StatusNotFound || status == http.StatusMethodNotAllowed) && !inSession:
		err = fmt.Errorf("%w: it answers %s", errNotStreamable, response.Status)
	case status == http.StatusUnauthorized:
		err = errors.New("it answers 401 Unauthorized; check its bearer_token_env or headers")
	default:
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
		return response, nil
	}
	response.Body.Close()
	return nil, err
}

// send tries again for as long as the account has a better token to offer.
func (e endpoint) send(r *http.Request) (*http.Response, error) {
	for attempt := 0; ; attempt++ {
		next := r.Clone(r.Context())
		for name, value := range e.headers {
			if value != "" {
				next.Header.Set(name, value)
			}
		}
		if e.account == nil {
			return e.transport.RoundTrip(next)
		}
		token := e.account.token(r.Context())
		if token != "" {
			next.Header.Set("Authorization", "Bearer "+token)
		}
		if attempt > 0 && r.GetBody != nil {
			next.Body, _ = r.GetBody() // the SDK's bodies are in memory
		}
		response, err := e.transport.RoundTrip(next)
		if err != nil || !wantsSignIn(response) || !e.needs(r) {
			return response, err
		}
		err = e.account.renew(r.Context(), token, response, attempt)
		response.Body.Close()
		if err != nil {
			return nil, err
		}
	}
}

// needs reports whether the session depends on a request. A streamable server
// may refuse its optional stream, or the request that ends the session.
func (e endpoint) needs(r *http.Request) bool {
	return r.Method == http.MethodPost || e.account.server.Transport == config.SSETransport
}

// errNotStreamable is how a server with only the older transport takes the first request.
var errNotStreamable = errors.New("no streamable HTTP server is there")

// errExpired says that a request was turned away, so it can be sent again in a
// new session. The SDK's own error also covers a session lost during a call.
var errExpired = errors.New("its session has expired")
