package environ

import (
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// Proxy returns the proxy that an environment names for an address, or nil.
func Proxy(getenv func(name string) string, address *url.URL) (*url.URL, error) {
	get := func(name string) string { return cmp.Or(getenv(name), getenv(strings.ToLower(name))) }
	proxies := httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}
	return proxies.ProxyFunc()(address)
}
