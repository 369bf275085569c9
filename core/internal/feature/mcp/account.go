package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/vtcode-go/vtcode/core/config"
)

// oauthTimeout bounds each request to an authorization server.
const oauthTimeout = 30 * time.Second

// A Vault keeps the servers' OAuth tokens.
type Vault interface {
	// Load returns "" if nothing is saved under the name.
	Load(name string) string
	Save(name, value string) error
	Delete(name string) error
	// Hide keeps secrets from the model and the log.
	Hide(secrets ...string)
	// Locked calls f while no other process is in Locked. A refresh token may
	// work only once.
	Locked(f func() error) error
}

// A grant is what is saved of a sign-in.
type grant struct {
	Token        *oauth2.Token    `json:"token,omitempty"`
	TokenURL     string           `json:"token_url,omitempty"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style,omitempty"`
	ClientID     string           `json:"client_id,omitempty"`
	ClientSecret string           `json:"client_secret,omitempty"`
	// Scopes are those that were asked for, and Wanted those that the server has
	// demanded since.
	Scopes []string `json:"scopes,omitempty"`
	Wanted []string `json:"wanted,omitempty"`
}

// grantName goes by the address, so that a token reaches no other, whatever a
// server is called.
func grantName(endpoint string) string {
	hash := sha256.Sum256([]byte(endpoint))
	return fmt.Sprintf("VTCODE_MCP_%X", hash[:16])
}

// An account is the user's sign-in at one server.
type account struct {
	config *Config
	server config.MCPServer
	client *http.Client // with none of the server's headers

	mu    sync.Mutex
	grant grant
}

func newAccount(c *Config, s config.MCPServer, client *http.Client) *account {
	a := &account{config: c, server: s, client: client}
	if c.login == nil {
		a.load()
	}
	return a
}

// saved returns the grant in the vault. One that is damaged is as good as none.
func (a *account) saved() (g grant) {
	if a.config.Vault != nil {
		data, _ := base64.StdEncoding.DecodeString(a.config.Vault.Load(grantName(a.server.Endpoint)))
		_ = json.Unmarshal(data, &g)
	}
	return g
}

func (a *account) load() { a.use(a.saved()) }

func (a *account) use(g grant) {
	a.grant = g
	if g.Token != nil {
		a.config.Vault.Hide(g.Token.AccessToken, g.Token.RefreshToken, g.ClientSecret)
	}
}

func (a *account) save(g grant) error {
	a.use(g)
	data, _ := json.Marshal(g) // it holds only text and a time
	return a.config.Vault.Save(grantName(a.server.Endpoint), base64.StdEncoding.EncodeToString(data))
}

// token returns the access token, refreshed if it has run out, or "".
func (a *account) token(ctx context.Context) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if old := a.grant.Token; old != nil && !old.Valid() {
		_ = a.refresh(ctx, old.AccessToken) // the server's refusal leads to another try, which reports
	}
	return a.accessToken()
}

func (a *account) accessToken() string {
	if a.grant.Token == nil {
		return ""
	}
	return a.grant.Token.AccessToken
}

// refresh replaces the token stale, unless another process already has.
func (a *account) refresh(ctx context.Context, stale string) error {
	if a.config.Vault == nil {
		return nil
	}
	return a.config.Vault.Locked(func() error {
		a.load()
		g := a.grant
		if g.Token == nil || g.Token.RefreshToken == "" || g.Token.AccessToken != stale && g.Token.Valid() {
			return nil
		}
		client := oauth2.Config{ClientID: g.ClientID, ClientSecret: g.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: g.TokenURL, AuthStyle: g.AuthStyle}}
		// Once sent, the old token is spent, so a cancelled call must not lose the new one.
		ctx := context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, a.client)
		token, err := client.TokenSource(ctx, &oauth2.Token{RefreshToken: g.Token.RefreshToken}).Token()
		if err != nil {
			return err
		}
		g.Token = token
		return a.save(g)
	})
}

// renew gets a better token than the one that the server has refused, or says
// what the user must do.
func (a *account) renew(ctx context.Context, refused string, response *http.Response, attempt int) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.config.login != nil {
		return a.signIn(ctx, response)
	}
	var err error
	reason := "it answers 401 Unauthorized"
	if scopes, lacking := lackingScopes(response); lacking {
		reason = "it needs more access than you gave"
		err = a.want(scopes)
	} else if attempt == 0 {
		err = a.refresh(ctx, refused)
	}
	if err == nil && attempt == 0 && a.accessToken() != refused && a.accessToken() != "" {
		return nil
	}
	if denied, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		reason = "your sign-in could not be renewed (" + denied.Response.Status + ")"
	} else if err != nil {
		return fmt.Errorf("your sign-in could not be renewed: %w", err)
	}
	return fmt.Errorf(`%s; run "vtcode mcp login %s", or give it a bearer_token_env`, reason, a.server.Name)
}

// want saves scopes for the next sign-in to ask for.
func (a *account) want(scopes []string) error {
	if a.config.Vault == nil {
		return nil
	}
	return a.config.Vault.Locked(func() error {
		g := a.saved()
		g.Wanted = union(g.Wanted, scopes)
		return a.save(g)
	})
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func wantsSignIn(response *http.Response) bool {
	_, lacking := lackingScopes(response)
	return lacking || response.StatusCode == http.StatusUnauthorized
}

// lackingScopes reports whether a server refused a token for its scopes, and
// returns those that it demands.
func lackingScopes(response *http.Response) (scopes []string, lacking bool) {
	if response.StatusCode != http.StatusForbidden {
		return nil, false
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate")) // a malformed one demands nothing
	for _, c := range challenges {
		if c.Scheme == "bearer" && c.Params["error"] == "insufficient_scope" {
			return strings.Fields(c.Params["scope"]), true
		}
	}
	return nil, false
}
