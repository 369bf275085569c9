package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

// forward passes on one request, and then the answer as it comes. It is not
// httputil's ReverseProxy, since copying each byte halved a download's speed.
//
// Nothing more of the client's is passed on: the user's proxy would take that for
// another request, to any host.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, to hosts.Target) {
	server, proxy, err := p.dialFor(r, to)
	if err != nil {
		fail(w, err)
		return
	}
	defer server.Close()
	defer context.AfterFunc(r.Context(), func() { server.Close() })()
	_ = writeRequest(server, r, proxy) // a server may answer without reading it all
	answer := bufio.NewReader(io.LimitReader(server, maxHeader))
	status, header, err := readHead(answer)
	if err != nil {
		fail(w, fmt.Errorf("%s gave no answer in HTTP: %w", to, err))
		return
	}
	hijacked, out, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	client := hijacked.(*peeked).Conn
	defer client.Close()
	header.Set("Connection", "close")
	header.Del("Proxy-Connection")
	early, _ := answer.Peek(answer.Buffered())
	fmt.Fprintf(out, "%s\r\n", status)
	_ = header.Write(out) // Flush reports a failure
	fmt.Fprintf(out, "\r\n%s", early)
	if out.Flush() != nil {
		return
	}
	go func() { // for a server that keeps the connection open all the same
		defer crash.Recover(r.Context())
		_, _ = io.Copy(io.Discard, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// dialFor connects to where a request is sent. That is the user's proxy, which it
// then returns too, if one takes requests for the target.
func (p *Proxy) dialFor(r *http.Request, to hosts.Target) (conn net.Conn, proxy *url.URL, err error) {
	ctx := r.Context()
	if !p.Admit(ctx, to, "") {
		return nil, nil, refusal(to)
	}
	if proxy, err = p.upstream(r.URL); err != nil {
		return nil, nil, err
	}
	if speaksHTTP(proxy) && r.URL.Scheme == "http" {
		conn, err = dialProxy(ctx, proxy)
		return conn, proxy, err
	}
	if conn, err = p.connect(ctx, proxy, to); err == nil && r.URL.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: r.URL.Hostname(), MinVersion: tls.VersionTLS12})
	}
	return conn, nil, err
}

func writeRequest(server net.Conn, r *http.Request, proxy *url.URL) error {
	out := r.Clone(r.Context())
	out.Close = true
	for _, name := range []string{"Connection", "Proxy-Connection", "Proxy-Authorization", "Keep-Alive", "Upgrade", "Expect"} {
		out.Header.Del(name)
	}
	if out.UserAgent() == "" {
		out.Header.Set("User-Agent", "") // or Go's would be added
	}
	if proxy == nil {
		return out.Write(server)
	}
	authorize(out, proxy.User)
	return out.WriteProxy(server)
}

// readHead reads up to the body of the final response.
func readHead(answer *bufio.Reader) (status string, header http.Header, err error) {
	lines := textproto.NewReader(answer)
	for {
		if status, err = lines.ReadLine(); err != nil {
			return "", nil, err
		}
		version, code, _ := strings.Cut(status, " ")
		if _, _, ok := http.ParseHTTPVersion(version); !ok {
			return "", nil, fmt.Errorf("it began with %.40q", status)
		}
		fields, err := lines.ReadMIMEHeader()
		if err != nil || !strings.HasPrefix(code, "1") {
			return status, http.Header(fields), err
		}
	}
}
