package wire

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/llm"
)

// Server is a provider's HTTP endpoint. It serves one request at a time.
type Server struct {
	// Name is the provider's.
	Name string
	URL  *url.URL
	// Key goes to the host of URL and no other. KeyAdvice says what to do if it is refused.
	Key, KeyAdvice string
	// Renew, if set, returns a short-lived Key before each request, and Sign signs
	// each request. With refused, neither may use what it has kept.
	Renew func(ctx context.Context, refused bool) (string, error)
	Sign  func(req *http.Request, refused bool) error
	// Secrets are kept out of errors, as Key is.
	Secrets []string
	// KeyHeader carries the key. If it is empty, [BearerHeader] does.
	KeyHeader string
	// Header goes with every request, and replaces a header of the same name.
	Header http.Header
	// Start and Widen are set for a local server. They tell the user how to run
	// it and how to raise its window.
	Start, Widen string
	// Proxy, if set, chooses the proxy for a request.
	Proxy func(*http.Request) (*url.URL, error)

	client  *http.Client
	reached bool
}

// BearerHeader is the header that carries a key as a bearer token.
const BearerHeader = "Authorization"

const (
	maxRedirects = 5
	maxErrorBody = 64 << 10
	maxDocument  = 8 << 20
	// errorGrace is the wait for an error's words, once its status has come.
	errorGrace = 3 * time.Second
)

// Reached reports whether the server has ever answered, however badly.
func (s *Server) Reached() bool { return s.reached }

// Close closes idle connections.
func (s *Server) Close() error {
	if s.client != nil {
		s.client.CloseIdleConnections()
	}
	return nil
}

// Fetch decodes the JSON at a path relative to the base URL into answer. It
// posts query, unless that is nil.
func (s *Server) Fetch(ctx context.Context, path string, query, answer any) error {
	var b body
	if query != nil {
		data, err := json.Marshal(query)
		if err != nil {
			return err
		}
		b = body{data}
	}
	resp, err := s.send(ctx, path, nil, b)
	if err != nil {
		return err
	}
	return s.decode(resp, answer)
}

func (s *Server) decode(resp *http.Response, answer any) error {
	defer resp.Body.Close()
	if json.NewDecoder(io.LimitReader(resp.Body, maxDocument)).Decode(answer) != nil {
		return s.errorf(llm.Permanent, "%s did not answer with the expected JSON; check base_url", s.URL.Host)
	}
	return nil
}

// send returns a successful response. Any other is an [*llm.Error].
func (s *Server) send(ctx context.Context, path string, header http.Header, b body) (*http.Response, error) {
	resp, err := s.sendOnce(ctx, path, header, b, false)
	if f, ok := errors.AsType[*Failure](err); ok && f.cause().fix == keyFix && (s.Renew != nil || s.Sign != nil) {
		return s.sendOnce(ctx, path, header, b, true) // The credentials may have expired.
	}
	return resp, err
}

func (s *Server) sendOnce(ctx context.Context, path string, header http.Header, b body, refused bool) (*http.Response, error) {
	path, query, _ := strings.Cut(path, "?")
	target := s.URL.JoinPath(path)
	target.RawQuery = strings.Trim(target.RawQuery+"&"+query, "&")
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, s.errorf(llm.Permanent, "%v; check base_url", errors.Unwrap(err))
	}
	if b != nil {
		req.Header.Set("Content-Type", "application/json")
		req.Method, req.ContentLength, req.GetBody = http.MethodPost, int64(b.size()), b.open
	}
	if err := s.authorize(req, header, refused); err != nil {
		return nil, s.lost(s.reached, "%v", err)
	}
	resp, err := s.do(req)
	if err != nil {
		return nil, s.unreachable(err)
	}
	s.reached = true
	if resp.StatusCode/100 == 2 {
		return resp, nil
	}
	defer resp.Body.Close()
	if to, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		return nil, s.errorf(llm.Permanent, "%s redirects to %s://%s%s, where the request was not sent; correct base_url",
			s.URL.Host, to.Scheme, to.Host, to.Path)
	}
	defer time.AfterFunc(errorGrace, func() { _ = resp.Body.Close() }).Stop()
	data, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	failure := ParseFailure(data)
	failure.status, failure.retry = resp.StatusCode, resp.Header.Get("X-Should-Retry")
	failure.wait = cmp.Or(retryAfter(resp.Header), failure.wait)
	if failure.wait == 0 && failure.status == http.StatusTooManyRequests {
		failure.wait = limitReset(resp.Header)
	}
	return nil, s.explain(failure)
}

// authorize sets a request's headers, with its key or its signature.
func (s *Server) authorize(req *http.Request, fromFormat http.Header, refused bool) error {
	if s.Renew != nil {
		key, err := s.Renew(req.Context(), refused)
		if err != nil {
			return err
		}
		s.Key = key
	}
	req.Header.Set("User-Agent", "vtcode")
	maps.Copy(req.Header, fromFormat)
	switch name := cmp.Or(s.KeyHeader, BearerHeader); {
	case s.Key == "":
	case name == BearerHeader:
		req.Header.Set(name, "Bearer "+s.Key)
	default:
		req.Header.Set(name, s.Key)
	}
	maps.Copy(req.Header, s.Header)
	if s.Sign != nil {
		return s.Sign(req, refused)
	}
	return nil
}

// do sends a request, and once more if it got no response on a connection kept
// from before: llama-server closes one after a stream without saying that it will.
func (s *Server) do(req *http.Request) (*http.Response, error) {
	if s.client == nil {
		s.client = s.newClient()
	}
	kept := false
	ctx := httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
		GotConn: func(conn httptrace.GotConnInfo) { kept = conn.Reused },
	})
	try := func() (*http.Response, error) {
		attempt := req.WithContext(ctx)
		if req.GetBody != nil {
			attempt.Body, _ = req.GetBody()
		}
		return s.client.Do(attempt)
	}
	resp, err := try()
	if err != nil && kept {
		return try()
	}
	return resp, err
}

func (s *Server) newClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               s.Proxy,
			DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
			TLSHandshakeTimeout: 15 * time.Second,
			IdleConnTimeout:     90 * time.Second,
			ForceAttemptHTTP2:   true,
			// Without pings, a connection that died silently would be used again.
			HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		},
		// net/http would hand a key in a header of the provider's own to any host.
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			first := via[0]
			if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host ||
				next.Method != first.Method || len(via) > maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// local reports whether the server is the user's own.
func (s *Server) local() bool {
	addr, _ := netip.ParseAddr(s.URL.Hostname())
	return s.Start != "" || addr.IsLoopback() || s.URL.Hostname() == "localhost"
}

// unreachable explains why a request got no response. An address that has never
// worked is likely wrong, so that is said at once; one that has may come back.
func (s *Server) unreachable(err error) *llm.Error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // The URL may hold a password.
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	op, isOp := errors.AsType[*net.OpError](err)
	switch {
	case badCertificate || notTLS || errors.Is(err, http.ErrSchemeMismatch) || isOp && op.Op == "remote error" && !s.reached:
		return s.errorf(llm.Permanent, "TLS with %s failed (%v); check base_url, or name your certificate authority in SSL_CERT_FILE", s.URL.Host, err)
	case !isOp || op.Op != "dial" && op.Op != "proxyconnect":
		failed := s.errorf(llm.Transient, "the connection to %s failed (%v)", s.URL.Host, err)
		failed.Unavailable = s.reached
		return failed
	case s.reached && !s.local():
		return s.lost(true, "cannot connect to %s (%v)", s.URL.Host, op.Err)
	}
	fix := "check base_url, the network and any proxy"
	if s.local() {
		fix = fmt.Sprintf("%s, or correct base_url", cmp.Or(s.Start, "start the server"))
	}
	return s.lost(s.reached, "cannot connect to %s (%v); %s", s.URL.Host, op.Err, fix)
}

// lost returns the error of a server that no request can reach.
func (s *Server) lost(mayReturn bool, format string, args ...any) *llm.Error {
	err := s.errorf(llm.Permanent, format, args...)
	err.Unavailable = true
	if mayReturn {
		err.Fault = llm.Transient
	}
	return err
}
