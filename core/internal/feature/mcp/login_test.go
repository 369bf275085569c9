package mcp

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
)

type memoryVault struct {
	mu, lock sync.Mutex
	saved    map[string]string
	hidden   []string
}

func (v *memoryVault) Load(name string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.saved[name]
}

func (v *memoryVault) Save(name, value string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.saved[name] = value
	return nil
}

func (v *memoryVault) Delete(name string) error { return v.Save(name, "") }

func (v *memoryVault) Hide(secrets ...string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.hidden = append(v.hidden, secrets...)
}

func (v *memoryVault) Locked(f func() error) error {
	v.lock.Lock()
	defer v.lock.Unlock()
	return f()
}

// visit is a browser whose user agrees at once.
func visit(address string) {
	if response, err := http.Get(address); err == nil {
		response.Body.Close()
	}
}

// guarded is a server that is its own authorization server. Each refresh token works once.
type guarded struct {
	next http.Handler

	mu      sync.Mutex
	issued  int
	revoked bool
	denies  bool
}

func (g *guarded) set(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
}

func (g *guarded) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/" || r.URL.Path == "/sse" {
		admitted := false
		if g.set(func() {
			admitted = !g.revoked && r.Header.Get("Authorization") == fmt.Sprint("Bearer access-", g.issued)
		}); admitted {
			g.next.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/register":
		fmt.Fprint(w, `{"client_id": "c", "token_endpoint_auth_method": "none"}`)
	case "/authorize":
		answer := url.Values{"state": {r.FormValue("state")}, "code": {"code"}}
		if g.denies {
			answer = url.Values{"state": {r.FormValue("state")}, "error": {"access_denied"}}
		}
		visit(r.FormValue("redirect_uri") + "?code=stranger")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
	case "/token":
		if r.FormValue("code") != "code" && r.FormValue("refresh_token") != fmt.Sprint("refresh-", g.issued) {
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
			return
		}
		g.issued, g.revoked = g.issued+1, false
		_ = json.NewEncoder(w).Encode(map[string]string{
			"access_token": fmt.Sprint("access-", g.issued), "refresh_token": fmt.Sprint("refresh-", g.issued), "token_type": "bearer",
		})
	default:
		http.NotFound(w, r)
	}
}

func TestASignInIsSavedRenewedAndForgotten(t *testing.T) {
	g := &guarded{next: handler(sample(nil))}
	server := overHTTP(t, g)
	c := using(t, server)
	holds(t, <-c.warnings, `run "vtcode mcp login s"`)

	equal(t, Login(t.Context(), c.Config, server, visit), nil)
	equal(t, c.with().with(server).say("echo", "in"), "in")

	// Two sessions share one refresh.
	other := idle(t)
	other.Vault = c.Vault
	other.with(server)
	g.set(func() { g.revoked = true })
	equal(t, c.say("echo", "again")+other.say("echo", " too"), "again too")
	g.set(func() { equal(t, g.issued, 2) })
	equal(t, slices.Contains(c.Vault.(*memoryVault).hidden, "access-2"), true)

	g.set(func() { g.issued = 100 })
	holds(t, c.say("echo", "x"), "could not be renewed", "vtcode mcp login s")

	equal(t, Logout(c.Config, server), nil)
	holds(t, Logout(c.Config, server).Error(), "not signed in")
}

func TestATokenGoesOnlyToItsOwnAddress(t *testing.T) {
	server := overHTTP(t, &guarded{next: handler(sample(nil))})
	c := idle(t)
	equal(t, Login(t.Context(), c.Config, server, visit), nil)
	c.with(overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header.Get("Authorization"), "")
		w.WriteHeader(http.StatusUnauthorized)
	})))
}

func TestASignInThatCannotWorkSaysWhy(t *testing.T) {
	for want, server := range map[string]config.MCPServer{
		"is a program":        overStdio(t),
		"has a credential":    {Name: "s", Endpoint: "http://127.0.0.1:1", BearerTokenEnv: "TOKEN"},
		"asks for no sign-in": overHTTP(t, handler(sample(nil))),
		"access_denied":       overHTTP(t, &guarded{denies: true}),
	} {
		holds(t, fmt.Sprint(Login(t.Context(), idle(t).Config, server, visit)), want)
	}
}
