// Package web is the web_fetch tool. A call contacts only the host that its
// effect names: what lies beyond is handed back to the model as another call,
// which the permission rules judge afresh.
package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/idna"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	maxURL       = 8 << 10
	maxRedirects = 10
	timeout      = 30 * time.Second
)

// Config is what the tool needs.
type Config struct {
	UserAgent string
	// Private reports a host or address that needs a permission of its own.
	Private func(host string) bool
	// Proxy returns the proxy for an address, or nil.
	Proxy func(*url.URL) (*url.URL, error)
}

// Fetch is the tool.
type Fetch struct {
	Config
	dial   func(d *net.Dialer, ctx context.Context, network, address string) (net.Conn, error)
	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
	// addresses holds, for a name that led to a private address, that address.
	addresses sync.Map
}

// New returns the tool.
func New(c Config) *Fetch {
	return &Fetch{Config: c, dial: (*net.Dialer).DialContext, lookUp: net.DefaultResolver.LookupNetIP}
}

// Spec implements [tool.Tool].
func (*Fetch) Spec() event.ToolSpec { return prompts.Tool("web_fetch") }

// Prepare implements [tool.Tool].
func (f *Fetch) Prepare(args json.RawMessage) (tool.Action, error) {
	return tool.WithArgs(args, fetchArgs{}, f.prepare)
}

type fetchArgs struct {
	URL string `json:"url" required:"true"`
}

func (f *Fetch) prepare(call fetchArgs) (tool.Action, error) {
	target, host, err := parseURL(call.URL)
	if err != nil {
		return tool.Action{}, err
	}
	v := visit{Fetch: f, host: host, permitted: host}
	if address, ok := f.addresses.Load(host); ok {
		v.permitted = address.(string)
	}
	return tool.Action{
		Effect: event.Effect{Class: event.Inspection, Title: "Fetch " + target.String(), Host: v.permitted},
		Run: func(ctx context.Context, _ func(string)) event.Result {
			limited, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			result, err := v.get(limited, target)
			switch {
			case err == nil:
				return result
			case ctx.Err() != nil:
				return event.Result{Status: event.StatusCancelled, Output: "cancelled"}
			case limited.Err() != nil:
				err = fmt.Errorf("it took over %v", timeout)
			}
			return tool.Failure(fmt.Errorf("cannot fetch %s: %w", target, err))
		},
	}, nil
}

// parseURL returns an address, and its host in the one spelling that rules match.
func parseURL(text string) (u *url.URL, host string, err error) {
	text = strings.TrimSpace(text)
	if len(text) > maxURL {
		return nil, "", fmt.Errorf("the URL is over %d bytes", maxURL)
	}
	u, err = url.Parse(text)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, "", fmt.Errorf("%.100q is not a web address; give one like https://example.com/page", text)
	case u.User != nil:
		return nil, "", errors.New("credentials are never sent; leave the user and password out of the URL")
	}
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
		return u, addr.Unmap().String(), nil
	}
	// Real names have underscores and double hyphens.
	host, err = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(u.Hostname())
	host = strings.TrimSuffix(host, ".")
	if err != nil || host == "" {
		return nil, "", fmt.Errorf("%.100q is not a host name; check the URL", u.Hostname())
	}
	return u, host, nil
}

// A visit is one call.
type visit struct {
	*Fetch
	// permitted is what the call's effect named: the host, or its private address.
	host, permitted string
}

func (v visit) get(ctx context.Context, target *url.URL) (event.Result, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return event.Result{}, err
	}
	request.Header.Set("User-Agent", v.UserAgent)
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.8")
	response, err := (&http.Client{Transport: v, CheckRedirect: v.follow}).Do(request)
	if back, ok := errors.AsType[handBack](err); ok {
		return tool.Success(string(back)), nil
	} else if err != nil {
		return event.Result{}, errors.Unwrap(err) // without the URL again
	}
	defer response.Body.Close()

	text, err := readPage(ctx, response)
	result := tool.Success(text)
	if final := response.Request.URL.String(); final != target.String() {
		result.Header = "url: " + final
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		result.Status, result.Output = event.StatusError, fmt.Sprintf("error: HTTP %d %s\n%.2000s", response.StatusCode, http.StatusText(response.StatusCode), text)
		return result, nil
	}
	return result, err
}

// A handBack tells the model which call would go on from where this one must stop.
type handBack string

func (h handBack) Error() string { return string(h) }

func (v visit) follow(next *http.Request, via []*http.Request) error {
	_, host, err := parseURL(next.URL.String())
	switch {
	case err != nil:
		return fmt.Errorf("its redirect cannot be followed: %w", err)
	case host != v.host:
		return handBack(prompts.Text("fetch_redirected", next.URL))
	case len(via) > maxRedirects:
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	return nil
}
