package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// relayVariable names the socket through which the isolated copy reaches the model.
const relayVariable = "AGENTBENCH_RELAY"

// startRelay passes requests from a socket on to an endpoint, and adds the key. So
// the agents have no other network, and are not given the key.
func startRelay(endpoint, key string) (socket string, stop func(), err error) {
	target, err := url.Parse(endpoint)
	if err != nil || target.Host == "" {
		return "", nil, fmt.Errorf("-eval %q is not an address such as http://localhost:8080/v1", endpoint)
	}
	dir, err := os.MkdirTemp("", "relay")
	if err != nil {
		return "", nil, err
	}
	socket = filepath.Join(dir, "socket")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return "", nil, err
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Path = strings.TrimPrefix(r.Out.URL.Path, "/v1")
		r.SetURL(target)
		r.Out.Header.Set("Authorization", "Bearer "+key)
		if r.Out.Header.Get("X-Api-Key") != "" {
			r.Out.Header.Set("X-Api-Key", key)
		}
	}}}}
	server.Start()
	return socket, func() { server.Close(); _ = os.RemoveAll(dir) }, nil
}

// traffic counts requests to a model, those that got an error, and their tokens.
type traffic struct{ requests, refused, input, output int }

func (t *traffic) add(more traffic) {
	*t = traffic{t.requests + more.requests, t.refused + more.refused, t.input + more.input, t.output + more.output}
}

// A meter counts what passes on its way to the relay.
type meter struct {
	proxy   *httputil.ReverseProxy
	passing sync.RWMutex // read-locked by each request

	mu   sync.Mutex
	used traffic
}

func newMeter(socket string) *meter {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	return &meter{proxy: &httputil.ReverseProxy{Transport: &http.Transport{DialContext: dial}, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: "relay"})
		r.Out.Header.Del("Accept-Encoding") // the reply has to be readable here
	}}}
}

func (m *meter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.passing.RLock()
	defer m.passing.RUnlock()
	var reply bytes.Buffer
	used, proxy := traffic{requests: 1, refused: 1}, *m.proxy
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.StatusCode == http.StatusOK {
			used.refused = 0
		}
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(response.Body, &reply), response.Body}
		return nil
	}
	defer func() { // the proxy panics if the agent hangs up
		if r.Method == http.MethodPost {
			used.input, used.output = tokensIn(reply.Bytes())
			m.mu.Lock()
			defer m.mu.Unlock()
			m.used.add(used)
		}
	}()
	proxy.ServeHTTP(w, r)
}

// take waits for the requests under way, and returns the count since it was last called.
func (m *meter) take() (used traffic) {
	m.passing.Lock()
	defer m.passing.Unlock()
	used, m.used = m.used, traffic{}
	return used
}

var tokenCount = regexp.MustCompile(`[{,]\s*"(\w+)_tokens":\s*(\d+)`)

// tokensIn reads a reply's usage in any wire format. A stream may repeat a count as it grows.
func tokensIn(reply []byte) (input, output int) {
	most := map[string]int{}
	for _, match := range tokenCount.FindAllSubmatch(reply, -1) {
		count, _ := strconv.Atoi(string(match[2]))
		most[string(match[1])] = max(most[string(match[1])], count)
	}
	return max(most["prompt"], most["input"]+most["cache_read_input"]+most["cache_creation_input"]), max(most["completion"], most["output"])
}
