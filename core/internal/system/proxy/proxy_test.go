package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

// start serves a proxy that admits the patterns, and returns its address. Every
// name leads to loopback, with no real lookup.
func start(t testing.TB, env map[string]string, patterns ...string) string {
	p := &Proxy{
		Getenv: func(name string) string { return env[name] },
		Admit: func(_ context.Context, to hosts.Target, _ string) bool {
			return slices.ContainsFunc(patterns, func(text string) bool {
				pattern, _ := hosts.ParsePattern(text)
				return pattern.Covers(to)
			})
		},
		LookUp: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			if host != "mock.test" {
				t.Errorf("%s was looked up", host)
				return nil, errors.New("no such host")
			}
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		},
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go p.Serve(t.Context(), listener)
	return listener.Addr().String()
}

// A site is a web server, with and without TLS.
type site struct{ plain, secure *httptest.Server }

func newSite(t testing.TB, handler http.HandlerFunc) site {
	s := site{httptest.NewServer(handler), httptest.NewTLSServer(handler)}
	t.Cleanup(s.plain.Close)
	t.Cleanup(s.secure.Close)
	return s
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s%s", r.RequestURI, body, r.Header.Get("X-Forwarded-For"))
}

func (s site) client(proxyURL string) *http.Client {
	transport := s.secure.Client().Transport.(*http.Transport).Clone()
	transport.TLSClientConfig.ServerName = "127.0.0.1"
	transport.DisableKeepAlives = true
	if through, _ := url.Parse(proxyURL); proxyURL != "" {
		transport.Proxy = http.ProxyURL(through)
	}
	return &http.Client{Transport: transport}
}

// eachWay posts to the site under a host's name by HTTP, CONNECT and SOCKS5, and
// checks that the answer or the error has the wanted text.
func (s site) eachWay(t *testing.T, proxy, host string, want ...string) {
	t.Helper()
	for _, way := range [][2]string{{"http://", s.plain.URL}, {"http://", s.secure.URL}, {"socks5://", s.secure.URL}} {
		address := strings.Replace(way[1], "127.0.0.1", host, 1) + "/a%2Fb?x=1;y"
		response, err := s.client(way[0]+proxy).Post(address, "", strings.NewReader("sent"))
		got := fmt.Sprint(err)
		if err == nil {
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			got = fmt.Sprintf("%s: %s.", response.Status, body)
		}
		if !slices.ContainsFunc(want, func(text string) bool { return strings.Contains(got, text) }) {
			t.Errorf("%s through %s gave %q, want one of %q", address, way[0], got, want)
		}
	}
}

const echoed = "200 OK: /a%2Fb?x=1;y sent."

func TestOnlyAdmittedHostsAreReached(t *testing.T) {
	s := newSite(t, echo)
	proxy := start(t, nil, "mock.test", "localhost")
	s.eachWay(t, proxy, "mock.test", echoed)
	s.eachWay(t, proxy, "127.0.0.1", echoed)
	s.eachWay(t, proxy, "other.test", "Forbidden", "not allowed by ruleset")
}

func TestANameThatLeadsToLoopbackNeedsThatAddressAdmitted(t *testing.T) {
	s := newSite(t, func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") })
	for _, pattern := range []string{"mock.test", "*"} {
		s.eachWay(t, start(t, nil, pattern), "mock.test", "Forbidden", "not allowed by ruleset")
	}
}

func TestTheUsersProxyIsTheWayOut(t *testing.T) {
	s := newSite(t, echo)
	theirs := start(t, nil, "mock.test", "localhost")
	for _, env := range []map[string]string{
		{"http_proxy": theirs, "HTTPS_PROXY": "http://" + theirs},
		{"ALL_PROXY": "socks5h://" + theirs},
	} {
		// Ours could not get there itself, as it does not admit loopback.
		ours := start(t, env, "mock.test")
		s.eachWay(t, ours, "mock.test", echoed)
		s.eachWay(t, ours, "other.test", "Forbidden", "not allowed by ruleset")
	}
	s.eachWay(t, start(t, map[string]string{"ALL_PROXY": theirs, "no_proxy": ".test"}, "mock.test"), "mock.test", "Forbidden", "not allowed by ruleset")
}

// exchange sends a request and returns all that comes back.
func exchange(t *testing.T, proxy, request string) string {
	conn, err := net.Dial("tcp", proxy)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, request)
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

func TestATunnelGivesTheUsersProxyItsPasswordAndLosesNoByte(t *testing.T) {
	theirs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic dTpwQHc=" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\nbanner ")
		line, _ := bufio.NewReader(conn).ReadString('\n')
		_, _ = io.WriteString(conn, line)
	}))
	defer theirs.Close()
	const request = "CONNECT mock.test:22 HTTP/1.1\r\nHost: mock.test:22\r\nConnection: close\r\n\r\nearly\n"
	for user, want := range map[string]string{"u:p%40w@": "\r\n\r\nbanner early\n", "u:wrong@": "407 Proxy Authentication Required"} {
		got := exchange(t, start(t, map[string]string{"https_proxy": "http://" + user + theirs.Listener.Addr().String()}, "mock.test"), request)
		if !strings.Contains(got, want) || strings.Contains(got, "wrong") {
			t.Errorf("as %s the answer is %q", user, got)
		}
	}
}

func TestASecondRequestCannotRideOnAnAdmittedOne(t *testing.T) {
	theirs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		w.WriteHeader(http.StatusOK)
		fmt.Fprint(w, "from-", r.Host)
	}))
	defer theirs.Close()
	proxy := start(t, map[string]string{"http_proxy": theirs.URL}, "mock.test")
	got := exchange(t, proxy, "GET http://mock.test/ HTTP/1.1\r\nHost: other.test\r\n\r\nGET http://other.test/ HTTP/1.1\r\nHost: other.test\r\n\r\n")
	if !strings.HasPrefix(got, "HTTP/1.1 200 OK\r\nConnection: close\r\n") || !strings.HasSuffix(got, "from-mock.test") {
		t.Errorf("the answer is %q", got)
	}
}

func FuzzAnAnswerHasAHeadOrIsRefused(f *testing.F) {
	f.Add("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nA: b\r\n\r\nbody")
	f.Fuzz(func(t *testing.T, answer string) {
		status, header, err := readHead(bufio.NewReader(strings.NewReader(answer)))
		if err == nil && (header == nil || !strings.HasPrefix(status, "HTTP/")) {
			t.Errorf("%q gave %q and %v", answer, status, header)
		}
	})
}

func TestAMalformedRequestGetsAClearRefusal(t *testing.T) {
	proxy := start(t, nil)
	const end = " HTTP/1.1\r\nHost: mock.test\r\nConnection: close\r\n\r\n"
	for request, want := range map[string]string{
		"nonsense\r\n\r\n":            "400 Bad Request",
		"GET /path" + end:             "a whole http or https URL",
		"GET ftp://mock.test/" + end:  "a whole http or https URL",
		"CONNECT mock.test" + end:     "one host and a port",
		"CONNECT mock.test:0" + end:   "from 1 to 65535",
		"CONNECT *.test:443" + end:    "one host and a port",
		"GET http://0x7f.1/" + end:    "four decimal numbers",
		"GET http://mock.test/" + end: "does not allow connections to mock.test:80",
		"\x04":                        oldSocksRejection,
		"\x05\x01\x02":                "\x05\xff",
		"\x05\x01\x00\x05\x02\x00\x01\x7f\x00\x00\x01\x00\x50": "\x05\x00\x05\x07",
		"\x05\x01\x00\x05\x01\x00\x09":                         "\x05\x00\x05\x08",
		"\x05\x01\x00\x05\x01\x00\x03\x02a\n\x00\x50":          "\x05\x00\x05\x01",
	} {
		if got := exchange(t, proxy, request); !strings.Contains(got, want) {
			t.Errorf("%q got %q, want %q in it", request, got, want)
		}
	}
}

func TestVariablesReplaceTheUsersProxyAndKeepTheirOptions(t *testing.T) {
	env := Variables([]string{"A=b", "https_proxy=http://u:pw@theirs.test", "no_proxy=.corp", "MAVEN_OPTS=-Xmx1g"}, netip.MustParseAddrPort("127.0.0.1:7"))
	all := strings.Join(env, "\n")
	for _, want := range []string{"A=b\n", "\nhttps_proxy=http://127.0.0.1:7\n", "MAVEN_OPTS=-Xmx1g -Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=7 "} {
		if !strings.Contains(all, want) || strings.Contains(all, "theirs") || strings.Contains(all, ".corp") {
			t.Errorf("want %q in\n%s", want, all)
		}
	}
}

func FuzzSocksRequestNamesOneHostOrIsRefused(f *testing.F) {
	f.Add([]byte("\x05\x01\x00\x03\x09mock.test\x01\xbb"))
	f.Add([]byte("\x05\x01\x00\x04" + strings.Repeat("\x00", 15) + "\x01\x00\x50"))
	f.Fuzz(func(t *testing.T, request []byte) {
		if to, code := readSocksRequest(bytes.NewReader(request)); code == succeeded {
			if again, err := hosts.ParseTarget(to.String()); err != nil || again != to {
				t.Errorf("%q names %+v: %v", request, to, err)
			}
		}
	})
}

func BenchmarkDownload(b *testing.B) {
	file := make([]byte, 64<<20)
	s := newSite(b, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(file)))
		_, _ = w.Write(file)
	})
	proxy := "http://" + start(b, nil, "localhost")
	for _, c := range [][3]string{
		{"https/direct", s.secure.URL}, {"https/proxy", s.secure.URL, proxy}, {"http/direct", s.plain.URL}, {"http/proxy", s.plain.URL, proxy},
	} {
		b.Run(c[0], func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				response, err := s.client(c[2]).Get(c[1])
				if err != nil {
					b.Fatal(err)
				}
				if n, _ := io.Copy(io.Discard, response.Body); n != int64(len(file)) {
					b.Fatalf("%d bytes arrived", n)
				}
				response.Body.Close()
			}
		})
	}
}
