package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// serve answers each connection, closes it, and returns the server's address.
func serve(t *testing.T, answer func(net.Conn)) string {
	listener := listen(t)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			answer(conn)
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

// closedAddress returns one that refuses connections. The test keeps the port, as
// the near end of a connection, so that no other server can take it.
func closedAddress(t *testing.T) string {
	conn, err := net.Dial("tcp", listen(t).Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn.LocalAddr().String()
}

func connectRequest(address string) string {
	return "CONNECT " + address + " HTTP/1.1\r\nHost: " + address + "\r\nConnection: close\r\n\r\n"
}

func getRequest(url string) string {
	return "GET " + url + " HTTP/1.1\r\nHost: mock.test\r\nConnection: close\r\n\r\n"
}

// socksRequest asks for a port of 127.0.0.1.
func socksRequest(address string) string {
	port := netip.MustParseAddrPort(address).Port()
	return "\x05\x01\x00\x05\x01\x00\x01\x7f\x00\x00\x01" + string([]byte{byte(port >> 8), byte(port)})
}

// sendAll sends a request, says that no more is coming, and returns all that comes back.
func sendAll(t *testing.T, address, request string) string {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, request)
	_ = conn.(*net.TCPConn).CloseWrite()
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

// repeatAtEnd answers only once the client has finished sending.
func repeatAtEnd(conn net.Conn) {
	all, _ := io.ReadAll(conn)
	fmt.Fprintf(conn, "got %s", all)
}

func TestAnAnswerFollowsTheEndOfTheRequest(t *testing.T) {
	server, relay := serve(t, repeatAtEnd), listen(t)
	go Relay(t.Context(), relay, func() (net.Conn, error) { return net.Dial("tcp", server) })
	if got := sendAll(t, relay.Addr().String(), "all"); got != "got all" {
		t.Errorf("through a relay: %q", got)
	}
	if got := sendAll(t, start(t, nil, "localhost"), socksRequest(server)+"all"); !strings.HasSuffix(got, "got all") {
		t.Errorf("through SOCKS: %q", got)
	}
}

func TestARelayHangsUpWhenItCannotDial(t *testing.T) {
	relay := listen(t)
	go Relay(t.Context(), relay, func() (net.Conn, error) { return nil, errors.New("no server") })
	if got := exchange(t, relay.Addr().String(), ""); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestATunnelTakesTheUsersProxyForItsPort(t *testing.T) {
	answering := func(status int) string {
		theirs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		t.Cleanup(theirs.Close)
		return theirs.URL
	}
	proxy := start(t, map[string]string{"http_proxy": answering(http.StatusGone), "https_proxy": answering(http.StatusLocked)}, "mock.test")
	for address, want := range map[string]string{"mock.test:80": "410 Gone", "mock.test:443": "423 Locked", "mock.test:22": "423 Locked"} {
		if got := exchange(t, proxy, connectRequest(address)); !strings.Contains(got, want) {
			t.Errorf("%s got %q, want %q in it", address, got, want)
		}
	}
}

func TestAFailureToConnectSaysWhere(t *testing.T) {
	closed := closedAddress(t)
	saying := func(text string) string {
		return serve(t, func(conn net.Conn) {
			_, _ = conn.Read(make([]byte, 1000))
			_, _ = io.WriteString(conn, text)
		})
	}
	secure := newSite(t, echo).secure
	secureAddress := secure.Listener.Addr().String()
	for name, tc := range map[string]struct{ theirs, request, want string }{
		"a closed port":             {"", connectRequest(closed), "502 Bad Gateway"},
		"a closed port by SOCKS":    {"", socksRequest(closed), "\x05\x00\x05\x04"},
		"no answer":                 {"", getRequest("http://" + saying("")), "gave no answer in HTTP: EOF"},
		"another protocol":          {"", getRequest("http://" + saying("SSH-2.0 x\r\n\r\n")), `it began with "SSH-2.0 x"`},
		"half a head":               {"", getRequest("http://" + saying("HTTP/1.1 100 Continue\r\nno colon\r\n\r\nHTTP/1.1 200 OK\r\n\r\n")), "gave no answer in HTTP"},
		"an unknown certificate":    {"", getRequest(secure.URL), "certificate"},
		"their proxy is down":       {"http://" + closed, connectRequest("mock.test:443"), "the user's proxy at " + closed},
		"their proxy is silent":     {"http://" + saying(""), connectRequest("mock.test:443"), "unexpected EOF"},
		"their proxy's certificate": {"https://" + secureAddress, connectRequest("mock.test:443"), "certificate"},
		"their proxy's protocol":    {"ftp://" + closed, connectRequest("mock.test:443"), "unknown scheme"},
		"https is tunnelled":        {"http://" + saying("HTTP/1.1 410 Gone\r\n\r\n"), getRequest("https://mock.test/"), `it answered "410 Gone"`},
	} {
		proxy := start(t, map[string]string{"all_proxy": tc.theirs}, "localhost", "mock.test")
		if got := exchange(t, proxy, tc.request); !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %q, want %q in it", name, got, tc.want)
		}
	}
}

func TestTheFirstAddressThatAnswersIsUsed(t *testing.T) {
	server := netip.MustParseAddrPort(listen(t).Addr().String())
	errNoHost := errors.New("no such host")
	var asked []string
	p := &Proxy{
		Getenv: func(string) string { return "" },
		Admit: func(_ context.Context, to hosts.Target, via string) bool {
			asked = append(asked, strings.TrimSpace(to.Host+" "+via))
			return true
		},
		LookUp: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			if host != "mock.test" {
				return nil, errNoHost
			}
			return []netip.Addr{netip.IPv6Loopback(), server.Addr()}, nil
		},
	}
	conn, err := p.Dial(t.Context(), hosts.Target{Host: "mock.test", Port: server.Port()})
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
	if got := strings.Join(asked, ", "); got != "mock.test, localhost mock.test" {
		t.Errorf("it asked about %s", got)
	}
	if _, err := p.Dial(t.Context(), hosts.Target{Host: "other.test", Port: 1}); !errors.Is(err, errNoHost) {
		t.Error(err)
	}
}

func TestAQuestionEndsWithItsClient(t *testing.T) {
	for _, request := range []string{socksRequest("127.0.0.1:1"), connectRequest("mock.test:443")} {
		listener, withdrawn := listen(t), make(chan struct{})
		p := &Proxy{Admit: func(ctx context.Context, _ hosts.Target, _ string) bool {
			<-ctx.Done()
			close(withdrawn)
			return false
		}}
		go p.Serve(t.Context(), listener)
		sendAll(t, listener.Addr().String(), request)
		<-withdrawn
	}
}

func TestACutOrForeignSocksRequestIsRefused(t *testing.T) {
	const whole = "\x05\x01\x00\x03\x09mock.test\x01\xbb"
	requests := []string{"\x04" + whole[1:]}
	for size := range len(whole) {
		requests = append(requests, whole[:size])
	}
	for _, request := range requests {
		if to, code := readSocksRequest(strings.NewReader(request)); code != generalFailure {
			t.Errorf("%q gave %v and %d", request, to, code)
		}
	}
}

func TestAServerIsSentNothingThatWasForTheProxy(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Proxy-Connection", "keep-alive")
		fmt.Fprint(w, r.Header)
	})
	got := exchange(t, start(t, nil, "localhost"), "GET "+s.plain.URL+" HTTP/1.1\r\nHost: x\r\nProxy-Authorization: secret\r\nUpgrade: h2c\r\nUser-Agent: curl\r\n\r\n")
	if !strings.HasSuffix(got, "map[Connection:[close] User-Agent:[curl]]") || strings.Contains(got, "Proxy-") {
		t.Errorf("the answer is %q", got)
	}
}

func TestAForwardedRequestGivesTheUsersProxyItsPassword(t *testing.T) {
	theirs := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.RequestURI, " ", r.Header.Get("Proxy-Authorization"))
	}).plain
	proxy := start(t, map[string]string{"http_proxy": "http://u:p%40w@" + theirs.Listener.Addr().String()}, "mock.test")
	if got := exchange(t, proxy, getRequest("http://mock.test/a")); !strings.HasSuffix(got, "http://mock.test/a Basic dTpwQHc=") {
		t.Errorf("the answer is %q", got)
	}
}

func TestVariablesTurnOffReportsUnlessTheUserChose(t *testing.T) {
	all := strings.Join(Variables([]string{"DO_NOT_TRACK=0"}, netip.MustParseAddrPort("127.0.0.1:7")), " ")
	for _, want := range []string{" DO_NOT_TRACK=0 ", " CHECKPOINT_DISABLE=1 ", " NO_UPDATE_NOTIFIER=1", " NO_PROXY=localhost,"} {
		if !strings.Contains(all, want) {
			t.Errorf("want %q in %s", want, all)
		}
	}
}

func TestABodyThatComesLateArrivesWhole(t *testing.T) {
	body, headArrived := strings.Repeat("0123456789", 100_000), make(chan struct{})
	s := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-headArrived
		fmt.Fprint(w, body)
	})
	response, err := s.client("http://" + start(t, nil, "localhost")).Get(s.plain.URL)
	close(headArrived)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, err := io.ReadAll(response.Body); err != nil || string(got) != body {
		t.Errorf("%d bytes arrived: %v", len(got), err)
	}
}

func TestEveryConnectionEndsWithTheProxy(t *testing.T) {
	silent := listen(t).Addr().String()
	for name, request := range map[string]string{"a tunnel": connectRequest(silent), "an idle client": "GET / HTTP/1.1\r\nHost: x\r\n\r\n"} {
		ctx, stop := context.WithCancel(t.Context())
		listener := listen(t)
		p := &Proxy{Getenv: func(string) string { return "" }, Admit: func(context.Context, hosts.Target, string) bool { return true }}
		go p.Serve(ctx, listener)
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(conn, request)
		answer := bufio.NewReader(conn)
		_, err = answer.ReadString('\n')
		stop()
		if _, end := io.ReadAll(answer); err != nil || end != nil {
			t.Errorf("%s: %v, and then %v", name, err, end)
		}
		conn.Close()
	}
}
