package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/internal/system/environ"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
)

const (
	// keyLifetime is how long a key from a command is used, as it states no expiry.
	keyLifetime    = 5 * time.Minute
	commandTimeout = time.Minute
)

// server returns the provider's endpoint with its headers and credentials. It
// runs no command and uses no network: a short-lived key comes with the first request.
func (c *Choice) server(p *Provider) (*wire.Server, error) {
	u, err := p.url()
	if err = cmp.Or(err, c.checkBorrowedAddress(p)); err != nil {
		return nil, err
	}
	s := &wire.Server{Name: p.Name, URL: u, KeyHeader: cmp.Or(p.access.APIKeyHeader, p.keyHeader), Start: p.local.start, Widen: p.local.widen}
	s.Proxy = func(r *http.Request) (*url.URL, error) { return environ.Proxy(c.getenv, r.URL) }
	if s.KeyHeader != "" {
		s.KeyHeader = http.CanonicalHeaderKey(s.KeyHeader)
	}
	if err := c.addHeaders(p, s); err != nil {
		return nil, fmt.Errorf("headers of %s: %w", p.Name, err)
	}
	if p.access.APIKeyCommand != "" {
		s.Renew, s.KeyAdvice = c.keyFromCommand(p.access.APIKeyCommand, "api_key_command"), "check what api_key_command prints"
		return s, nil
	}
	s.Key = c.key(p)
	if s.Key != "" {
		s.KeyAdvice = "check the key in " + p.KeyVariable
	}
	switch {
	case !isKey(s.Key):
		return nil, fmt.Errorf("the key for %s has a space, line break or other stray character in it: set %s to the key alone", p.Name, p.KeyVariable)
	case s.Key != "":
	case s.Header.Get(wire.BearerHeader) != "":
		s.KeyAdvice = "check its Authorization header"
	case p.cloud != nil:
		return s, p.cloud.authorize(c, s)
	case p.KeyVariable != "":
		return nil, fmt.Errorf(`no key for %s: set %s or run "vtcode secret add %[1]s"`, p.Name, p.KeyVariable)
	}
	return s, nil
}

func isKey(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

func (c *Choice) key(p *Provider) string {
	if p.KeyVariable == "" {
		return ""
	}
	return strings.TrimSpace(c.Key(p.KeyVariable))
}

// addHeaders quotes no value in its error, since any may be a secret.
func (c *Choice) addHeaders(p *Provider, s *wire.Server) error {
	own, err := p.access.ExpandHeaders(c.getenv)
	if err != nil {
		return err
	}
	s.Header = c.vendorHeaders(p)
	for name, value := range own {
		s.Header.Set(name, value)
	}
	all := config.Access{Headers: map[string]string{}}
	for name, values := range s.Header {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(values[0]) {
			return fmt.Errorf("%.40q has a line break or another character that a header cannot hold", name)
		}
		all.Headers[name] = values[0]
	}
	s.Secrets = append(all.Secrets(c.getenv), p.access.Secrets(c.getenv)...)
	c.hide(s.Secrets...)
	return nil
}

func (c *Choice) hide(secrets ...string) {
	for _, secret := range secrets {
		if secret != "" && c.Hide != nil {
			c.Hide(secret)
		}
	}
}

// untilExpiry returns a function that calls fetch only when its last value is
// about to expire, or has been refused.
func untilExpiry[T any](fetch func(context.Context) (T, time.Time, error)) func(ctx context.Context, refused bool) (T, error) {
	const margin = 30 * time.Second
	var value T
	var expires time.Time
	return func(ctx context.Context, refused bool) (_ T, err error) {
		// Round drops the monotonic clock, which stands still while a laptop sleeps.
		if refused || time.Until(expires.Round(0)) < margin {
			value, expires, err = fetch(ctx)
		}
		return value, err
	}
}

// keyFromCommand returns a source of keys. Errors call the command by name.
func (c *Choice) keyFromCommand(command, name string) func(context.Context, bool) (string, error) {
	return untilExpiry(func(ctx context.Context) (string, time.Time, error) {
		output, err := c.run(ctx, command)
		key := strings.TrimSpace(string(output))
		if err == nil && (key == "" || !isKey(key)) {
			err = errors.New("it must print the key and nothing else")
		}
		if err != nil {
			return "", time.Time{}, fmt.Errorf("%s failed: %w", name, err)
		}
		c.hide(key)
		return key, time.Now().Add(keyLifetime), nil
	})
}

// run returns what a command prints. It runs outside the workspace, whose files
// must not decide what an unsandboxed command does.
func (c *Choice) run(ctx context.Context, command string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	env := c.Env
	if env == nil {
		env = os.Environ()
	}
	spec := proc.NewShell(env).Spec(command, cmp.Or(c.home(), os.TempDir()))
	cmd := exec.CommandContext(ctx, spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = spec.Dir, spec.Env, time.Second
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("%w: %.300s", cmp.Or(ctx.Err(), err), bytes.TrimSpace(exit.Stderr))
	}
	if errors.Is(err, exec.ErrWaitDelay) { // It has left a helper running.
		err = nil
	}
	return output, err
}

func (c *Choice) home() string { return c.firstSet("HOME", "USERPROFILE") }
