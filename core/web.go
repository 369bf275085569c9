package core

import (
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/vtcode-go/vtcode/core/internal/feature/permit"
	"github.com/vtcode-go/vtcode/core/internal/tools/web"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// addWeb adds web_fetch.
func (s *Session) addWeb(*runloop.Config) error {
	o := s.rig.current().Options
	s.rig.toolbox.add(always, web.New(web.Config{UserAgent: "vtcode/" + o.version(), Private: permit.Private, Proxy: o.proxy}))
	return nil
}

func (o Options) version() string { return cmp.Or(o.Version, "dev") }

// proxy returns the proxy that the environment names for an address, or nil.
func (o Options) proxy(address *url.URL) (*url.URL, error) {
	get := func(name string) string { return cmp.Or(o.Getenv(name), o.Getenv(strings.ToLower(name))) }
	proxies := httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}
	return proxies.ProxyFunc()(address)
}
