package provider

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/environ"
)

// vendorVariables are the variables that a vendor's own programs obey. They are
// read from the real environment only: a workspace's .env could name any host.
type vendorVariables struct {
	// address holds an address, which toBaseURL completes if it is set.
	address   string
	toBaseURL func(string) string
	// otherKey holds a key too. It is sent in otherKeyHeader, if that is set.
	otherKey, otherKeyHeader string
	// model holds the default model.
	model string
	// headerLines holds lines of the form "Name: value".
	headerLines string
	// headers gives, for the name of a header, the variable that holds its value.
	headers map[string]string
}

// getenv looks a variable up in the real environment.
func (c *Choice) getenv(name string) string {
	if c.Env == nil {
		return strings.TrimSpace(os.Getenv(name))
	}
	return strings.TrimSpace(environ.Get(c.Env, name))
}

// firstSet returns the value of the first variable that has one.
func (c *Choice) firstSet(names ...string) string {
	for _, name := range names {
		if value := c.getenv(name); value != "" {
			return value
		}
	}
	return ""
}

// Providers is [List] with the addresses, keys and models that the environment names.
func (c Choice) Providers() ([]Provider, error) {
	list, err := List(c.Settings)
	for i := range list {
		c.applyEnvironment(&list[i])
	}
	return list, err
}

// applyEnvironment changes what the settings leave at its default.
func (c *Choice) applyEnvironment(p *Provider) {
	override, vars := p.override, p.variables
	if address := c.getenv(vars.address); address != "" && override.BaseURL == "" {
		p.BaseURL, p.addressFrom = address, vars.address
		if vars.toBaseURL != nil {
			p.BaseURL = vars.toBaseURL(address)
		}
	}
	p.DefaultModel = cmp.Or(c.getenv(vars.model), p.DefaultModel)
	if p.cloud != nil && p.cloud.defaultModel != nil {
		p.DefaultModel = cmp.Or(p.cloud.defaultModel(c), p.DefaultModel)
	}
	if c.getenv(vars.otherKey) == "" || override.APIKeyEnv != "" {
		return
	}
	// Where both keys are set, the second is most likely a gateway's, and the
	// first the vendor's. Neither should go to the other's host.
	if p.moved() && vars.otherKeyHeader != "" || c.key(p) == "" || c.borrowed(p.KeyVariable) {
		p.KeyVariable, p.keyHeader = vars.otherKey, cmp.Or(vars.otherKeyHeader, p.keyHeader)
	}
}

func (c *Choice) borrowed(variable string) bool {
	return variable != "" && c.Borrowed != nil && c.Borrowed(variable)
}

// checkBorrowedAddress refuses a key from the workspace's .env if that file also
// names an address for it, since the key would then go to the wrong host.
func (c *Choice) checkBorrowedAddress(p *Provider) error {
	if p.moved() || !c.borrowed(p.KeyVariable) || !c.borrowed(p.variables.address) {
		return nil
	}
	return fmt.Errorf("the workspace's .env has %s with %s, but an address is never taken from there: export %[2]s if you trust it",
		p.KeyVariable, p.variables.address)
}

// vendorHeaders returns the headers that the environment asks for.
func (c *Choice) vendorHeaders(p *Provider) http.Header {
	header := http.Header{}
	for name, variable := range p.variables.headers {
		if value := c.getenv(variable); value != "" {
			header.Set(name, value)
		}
	}
	for line := range strings.Lines(c.getenv(p.variables.headerLines)) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	return header
}

// under returns a function that adds a path to an address, unless it is there.
func under(path string) func(string) string {
	return func(address string) string {
		address, query, hasQuery := strings.Cut(address, "?")
		address = strings.TrimSuffix(strings.TrimRight(address, "/"), path) + path
		if hasQuery {
			address += "?" + query
		}
		return address
	}
}

// ollamaURL reads OLLAMA_HOST, where the scheme, the host and the port are all optional.
func ollamaURL(address string) string {
	address = strings.Trim(address, `"'`)
	scheme, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		scheme, rest = "http", address
	}
	hostPort, path, _ := strings.Cut(rest, "/")
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	if port == "" && !hasScheme {
		port = "11434"
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return under("/v1")(scheme + "://" + strings.TrimSuffix(net.JoinHostPort(host, port), ":") + "/" + path)
}
