package web

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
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
	"sync/atomic"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

// A site is the tool with one loopback server, where all its connections lead.
// The guard is told that a name resolves to its entry in addresses, or else to
// a public address.
type site struct {
	*Fetch
	server    *httptest.Server
	addresses map[string]string
	requests  atomic.Int32
}

func newSite(t *testing.T, serve http.HandlerFunc) *site {
	s := &site{addresses: map[string]string{}}
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		serve(w, r)
	}))
	t.Cleanup(s.server.Close)
	s.Fetch = New(Config{Private: hosts.Private, Proxy: func(*url.URL) (*url.URL, error) { return nil, nil }})
	s.lookUp = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr(cmp.Or(s.addresses[host], "203.0.113.1"))}, nil
	}
	s.dial = func(d *net.Dialer, ctx context.Context, network, address string) (net.Conn, error) {
		host, port, _ := net.SplitHostPort(address)
		if found, _ := s.lookUp(ctx, network, host); d.Control != nil {
			if err := d.Control(network, net.JoinHostPort(found[0].String(), port), nil); err != nil {
				return nil, err
			}
		}
		return new(net.Dialer).DialContext(ctx, network, s.server.Listener.Addr().String())
	}
	return s
}

// fetch returns the host that a call asks for, its status and its text.
func (s *site) fetch(ctx context.Context, address string) string {
	args, _ := json.Marshal(map[string]string{"url": address})
	action, err := s.Prepare(args)
	if err != nil {
		return "refused: " + err.Error()
	}
	result := action.Run(ctx, nil)
	return fmt.Sprintf("%s %s %s", action.Effect.Host, result.Status, result.Text())
}

func (s *site) expect(t *testing.T, address, start string, parts ...string) {
	t.Helper()
	got := s.fetch(t.Context(), address)
	if !strings.HasPrefix(got, start) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got, part) }) {
		t.Errorf("%.100s: got %.500q, want %q with %q", address, got, start, parts)
	}
}

func hello(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }

func TestPagesBecomeText(t *testing.T) {
	ascii := strings.Repeat("a", 2000)
	for _, tt := range []struct{ kind, body, want string }{
		{"text/html", `<style>p{}</style><script>x()</script><h1>Hi</h1><a href="../b">b</a><img src="data:image/png;base64,AA"><svg><text>x</text></svg>`, "# Hi\n\n[b](http://a.test/b)"},
		{"text/html", "<pre><code class=language-go>a &lt; b\n</code></pre><table><tr><th>k<tr><td>v</table>", "```go\na < b\n```\n\n| k |\n|---|\n| v |"},
		{"text/html", "<table><tr><td colspan=3000 rowspan=3000>a</table>", "a"},
		{"", "<!DOCTYPE html><b>x</b>", "**x**"},
		{"text/plain", "<b>x</b>\r\n", "<b>x</b>\r\n"},
		{"application/json", "\xef\xbb\xbf{}", "{}"},
		{"text/plain", ascii + "é", ascii + "é"},
		{"text/plain; charset=ISO-8859-1", "caf\xe9", "café"},
		{"text/plain", "\xff\xfeh\x00i\x00", "hi"},
		{"TEXT/HTML", "<meta charset=shift_jis>\x93\xfa\x96\x7b", "日本"},
	} {
		s := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", tt.kind)
			_, _ = io.WriteString(w, tt.body)
		})
		if got := s.fetch(t.Context(), "http://a.test/x/y"); got != "a.test success "+tt.want {
			t.Errorf("%q: got %q, want %q", tt.body, got, tt.want)
		}
	}
}

func TestAPageThatWouldSwellIsRefused(t *testing.T) {
	var unclosed strings.Builder
	for i := range 400 {
		unclosed.WriteString("<b id=" + strings.Repeat("x", i) + ">")
	}
	from := &url.URL{Scheme: "http", Host: "a.test", Path: "/" + strings.Repeat("x", 8000) + "/"}
	for name, page := range map[string]string{
		"unclosed tags": "<p>" + unclosed.String() + strings.Repeat("<p>x", 20_000),
		"deep quotes":   strings.Repeat("<blockquote>", 400) + "<pre>" + strings.Repeat("x\n", 100_000),
		"long links":    strings.Repeat("<a href=a>x</a>", 10_000),
	} {
		if text, err := markdown(t.Context(), page, from); !errors.Is(err, errIntricate) {
			t.Errorf("%s: got %d bytes and %v", name, len(text), err)
		}
	}
	usual := strings.Repeat("<div><ul><li><p>Some <b>text</b>, and <a href=b>a link</a>.\n</ul></div>", 5000)
	if _, err := markdown(t.Context(), usual, &url.URL{Scheme: "http", Host: "a.test"}); err != nil {
		t.Error(err)
	}
}

func FuzzNoPageBringsTheConverterDown(f *testing.F) {
	f.Add("<table><tr><td rowspan=2 colspan=2><a href=x><img src=y></a><tr><th>b</table><ol start=9><li><pre><code>`</pre><h1><b><s>x")
	f.Fuzz(func(t *testing.T, page string) {
		if text, _ := markdown(t.Context(), page, &url.URL{Scheme: "http", Host: "a.test"}); len(text) > 1000*len(page) {
			t.Errorf("%d bytes became %d", len(page), len(text))
		}
	})
}

func TestWhatCannotBeShownIsAnError(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/png":
			_, _ = io.WriteString(w, "\x89PNG\r\n\x1a\n\x00\x00")
		case "/deep":
			_, _ = io.WriteString(w, strings.Repeat("<div>", 100_000))
		case "/endless":
			w.Header().Set("Content-Encoding", "gzip")
			for packed, err := gzip.NewWriter(w), error(nil); err == nil; {
				_, err = packed.Write(make([]byte, 1<<20))
			}
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/file":
			http.Redirect(w, r, "file:///x", http.StatusFound)
		default:
			http.Error(w, "try /docs", http.StatusNotFound)
		}
	})
	for path, want := range map[string]string{
		"/png": "not text (image/png)", "/deep": "512", "/endless": "over 16 MiB", "/loop": "more than 10", "/file": "not a web address", "/": "404 Not Found\ntry /docs",
	} {
		s.expect(t, "http://a.test"+path, "a.test error", want)
	}
	for _, address := range []string{"", "a.test", "file:///x", "http://", "http://./", "http://me:pw@a.test", "http://a.test/\n\x1b", "http://a.test/" + strings.Repeat("x", maxURL)} {
		s.expect(t, address, "refused")
	}
}

func TestAStalledFetchCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := newSite(t, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	if got := s.fetch(ctx, "http://a.test"); !strings.Contains(got, string(event.StatusCancelled)) {
		t.Error(got)
	}
}

func TestOnlyARedirectWithinTheHostIsFollowed(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "a.test" || r.Header.Get("Cookie") != "" {
			t.Errorf("a request reached %s with %v", r.Host, r.Header)
		}
		if w.Header().Set("Set-Cookie", "a=b"); r.FormValue("to") != "" {
			http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
		}
	})
	s.expect(t, "http://a.test/?to=/b", "a.test success url: http://a.test/b")
	s.expect(t, "http://a.test/?to=http://b.test/c", "a.test success Nothing was fetched", "with http://b.test/c")
}

func TestAPrivateAddressNeedsACallOfItsOwn(t *testing.T) {
	for _, proxied := range []bool{false, true} {
		s := newSite(t, hello)
		if proxied {
			s.Proxy = func(*url.URL) (*url.URL, error) { return url.Parse(s.server.URL) }
		}
		for i, address := range []string{"10.0.0.1", "169.254.0.1", "fd00::1"} {
			s.addresses["a.test"] = address
			s.expect(t, "http://a.test", "", "Nothing was fetched", address)
			if int(s.requests.Load()) != i {
				t.Errorf("%s was reached", address)
			}
			s.expect(t, "http://a.test", address+" success hello")
		}
		delete(s.addresses, "a.test")
		s.expect(t, "http://a.test", "fd00::1 success Nothing was fetched")
		s.expect(t, "http://a.test", "a.test success hello")
	}
}

func TestTheRealDiallerJudgesWhatItDials(t *testing.T) {
	s := newSite(t, hello)
	s.dial = func(d *net.Dialer, ctx context.Context, network, _ string) (net.Conn, error) {
		return d.DialContext(ctx, network, s.server.Listener.Addr().String())
	}
	s.expect(t, "http://a.test", "a.test success Nothing was fetched", "127.0.0.1")
	s.expect(t, "http://a.test", "127.0.0.1 success hello")
	s.expect(t, "http://localhost", "localhost success hello")
}

func TestAHostHasOneSpelling(t *testing.T) {
	for address, want := range map[string]string{
		"HTTP://A.Test.:80/": "a.test", "http://ａ.test": "a.test", "http://bücher.test": "xn--bcher-kva.test",
		"http://r1--a_b.test": "r1--a_b.test", "http://[::FFFF:7f00:1]": "127.0.0.1",
	} {
		if _, got, err := parseURL(address); got != want {
			t.Errorf("%s: got %q, %v", address, got, err)
		}
	}
}

func TestTheToolCostsLittleOfARequest(t *testing.T) {
	if spec, _ := json.Marshal(New(Config{}).Spec()); len(spec) >= 350 {
		t.Errorf("its spec has %d bytes", len(spec))
	}
}
