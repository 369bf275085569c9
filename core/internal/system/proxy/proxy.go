// Package proxy is the way out of the sandbox: one port that speaks HTTP, CONNECT
// and SOCKS5, and connects only to the hosts that its owner admits.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

const (
	// requestTimeout is how long a client may take to say where it wants to go.
	requestTimeout = 30 * time.Second
	maxHeader      = 256 << 10
)

// A Proxy serves any number of listeners. Set its fields before the first use.
type Proxy struct {
	// Admit reports whether a connection may be made, and may wait for a person.
	// If a name leads to a private address, it is asked about that too, and via is
	// the name.
	Admit func(ctx context.Context, to hosts.Target, via string) bool
	// Getenv reads the variables that name the user's own proxy.
	Getenv func(name string) string
	// LookUp resolves a name. If it is nil, the system does.
	LookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// A refusal is the error for a target that was not admitted.
type refusal hosts.Target

func (r refusal) Error() string {
	return "the sandbox does not allow connections to " + hosts.Target(r).String()
}

// Serve answers on a listener until ctx ends, and then closes every connection.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) {
	server := &http.Server{
		Handler:           http.HandlerFunc(p.serveHTTP),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: requestTimeout, MaxHeaderBytes: maxHeader, ErrorLog: log.New(io.Discard, "", 0),
	}
	defer server.Close()
	web := &queue{Listener: listener, conns: make(chan net.Conn), done: ctx.Done()}
	go func() {
		defer crash.Recover(ctx)
		_ = server.Serve(web) // it ends with ctx
	}()
	accept(ctx, listener, func(client net.Conn) {
		first := make([]byte, 1)
		_ = client.SetReadDeadline(time.Now().Add(requestTimeout))
		if _, err := client.Read(first); err != nil {
			client.Close()
		} else if first[0] == socksVersion || first[0] == oldSocksVersion {
			p.serveSocks(ctx, client, first[0])
		} else {
			web.add(&peeked{client, first})
		}
	})
}

func (p *Proxy) serveHTTP(w http.ResponseWriter, r *http.Request) {
	to, err := targetOf(r)
	switch {
	case err != nil:
		http.Error(w, "vtcode's proxy: "+err.Error(), http.StatusBadRequest)
	case r.Method == http.MethodConnect:
		p.serveConnect(w, r, to)
	default:
		p.forward(w, r, to)
	}
}

// targetOf returns where a request to a proxy asks to go.
func targetOf(r *http.Request) (hosts.Target, error) {
	if r.Method == http.MethodConnect {
		return hosts.ParseTarget(r.URL.Host)
	}
	port, known := map[string]string{"http": "80", "https": "443"}[r.URL.Scheme]
	if !known {
		return hosts.Target{}, errors.New("a request must be a CONNECT, or name a whole http or https URL")
	}
	if r.URL.Port() != "" {
		port = r.URL.Port()
	}
	return hosts.ParseTarget(net.JoinHostPort(r.URL.Hostname(), port))
}

func (p *Proxy) serveConnect(w http.ResponseWriter, r *http.Request, to hosts.Target) {
	server, err := p.Dial(r.Context(), to)
	if err != nil {
		fail(w, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	if _, err := server.Write(early); err != nil {
		return
	}
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		join(r.Context(), client.(*peeked).Conn, server)
	}
}

// fail answers 403 for a refusal, which package managers do not retry.
func fail(w http.ResponseWriter, err error) {
	if refused, ok := errors.AsType[refusal](err); ok {
		http.Error(w, "vtcode: "+refused.Error(), http.StatusForbidden)
		return
	}
	http.Error(w, fmt.Sprint("vtcode's proxy: ", err), http.StatusBadGateway)
}

// A queue is a listener whose connections have been accepted elsewhere.
type queue struct {
	net.Listener
	conns chan net.Conn
	done  <-chan struct{}
}

func (q *queue) add(conn net.Conn) {
	select {
	case q.conns <- conn:
	case <-q.done:
		conn.Close()
	}
}

func (q *queue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.conns:
		return conn, nil
	case <-q.done:
		return nil, net.ErrClosed
	}
}

// A peeked connection gives back what was read to tell its protocol.
type peeked struct {
	net.Conn
	unread []byte
}

func (c *peeked) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}
