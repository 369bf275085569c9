package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

const (
	// loginTimeout is how long the user has to sign in.
	loginTimeout = 10 * time.Minute
	// maxSignIns allows for a server that asks for more once it has a first token.
	maxSignIns = 2
)

// A login is one run of [Login].
type login struct {
	browse  func(address string)
	signIns int
}

// Login signs the user in to a server with OAuth, and saves the tokens in the
// vault. It calls browse with each address that the user must visit.
func Login(ctx context.Context, c Config, settings config.MCPServer, browse func(address string)) error {
	switch {
	case settings.Endpoint == "":
		return fmt.Errorf("the MCP server %s is a program, and only one with an endpoint has a sign-in", settings.Name)
	case settings.BearerTokenEnv != "" || hasAuthorization(settings):
		return fmt.Errorf("the MCP server %s has a credential in its settings; remove that to sign in", settings.Name)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, fmt.Errorf("nobody signed in within %v", loginTimeout))
	defer cancel()
	c.login, c.Ask, c.Warn, c.Changed = &login{browse: browse}, nil, func(string) {}, func() {}
	l := newLink(&server{MCPServer: settings, pool: &Pool{Config: c}, ctx: ctx})
	defer func() { l.hangUp() }()
	if err := l.open(loginTimeout); err != nil {
		return fmt.Errorf("cannot sign in to the MCP server %s: %s", settings.Name, oneLine(err.Error()))
	}
	if c.login.signIns == 0 {
		return fmt.Errorf("the MCP server %s asks for no sign-in", settings.Name)
	}
	return nil
}

// Logout forgets the tokens of a server.
func Logout(c Config, settings config.MCPServer) error {
	expanded, err := settings.Expand(c.getenv)
	if err != nil {
		return err
	}
	if name := grantName(expanded.Endpoint); c.Vault.Load(name) != "" {
		return c.Vault.Delete(name)
	}
	return fmt.Errorf("you are not signed in to the MCP server %s", settings.Name)
}

// signIn takes the user through the authorization code flow that a refusal calls for.
func (a *account) signIn(ctx context.Context, refusal *http.Response) error {
	a.config.login.signIns++
	if a.config.login.signIns > maxSignIns {
		return errors.New("it refuses the tokens that its own authorization server gives")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(a.server.OAuth.CallbackPort)))
	if err != nil {
		return err
	}
	defer listener.Close()

	resource, err := http.NewRequestWithContext(ctx, http.MethodPost, a.server.Endpoint, nil)
	if err != nil {
		return err
	}
	issuer := &oldIssuer{next: a.client.Transport, root: resource.URL.Scheme + "://" + resource.URL.Host}
	flow := a.oauthClient(listener)
	flow.Client = &http.Client{Transport: issuer, Timeout: oauthTimeout}
	earlier := a.saved()
	flow.ScopeFilter = func(discovered []string) []string {
		if _, lacking := lackingScopes(refusal); a.server.OAuth.Scopes != nil && !lacking {
			discovered = a.server.OAuth.Scopes
		}
		return union(discovered, a.grant.Scopes, earlier.Wanted)
	}
	flow.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		answer, err := awaitCode(ctx, listener, args.URL, a.config.login.browse)
		if err == nil {
			answer.Iss = issuer.asTold(answer.Iss)
		}
		return answer, err
	}
	flow.NewTokenSource = func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		return oauth2.StaticTokenSource(token), a.save(grant{
			Token: token, TokenURL: client.Endpoint.TokenURL, AuthStyle: client.Endpoint.AuthStyle,
			ClientID: client.ClientID, ClientSecret: client.ClientSecret, Scopes: client.Scopes, Wanted: earlier.Wanted,
		})
	}
	handler, err := auth.NewAuthorizationCodeHandler(flow)
	if err != nil {
		return err
	}
	return handler.Authorize(ctx, resource, refusal)
}

// oauthClient says who vtcode is: the client of the settings, or else one that it registers.
func (a *account) oauthClient(listener net.Listener) *auth.AuthorizationCodeHandlerConfig {
	settings := a.server.OAuth
	redirect := "http://" + listener.Addr().String() + "/callback"
	if settings.CallbackPort != 0 {
		redirect = fmt.Sprintf("http://localhost:%d/callback", settings.CallbackPort)
	}
	flow := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "vtcode", RedirectURIs: []string{redirect},
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
	}
	switch {
	case strings.HasPrefix(settings.ClientID, "https://"):
		flow.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: settings.ClientID}
	case settings.ClientID != "":
		flow.PreregisteredClient = &oauthex.ClientCredentials{ClientID: settings.ClientID}
		if secret := a.config.Getenv(settings.ClientSecretEnv); secret != "" {
			flow.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: secret}
		}
	}
	return flow
}

// awaitCode sends the user to an address, and waits until the browser comes back.
func awaitCode(ctx context.Context, listener net.Listener, address string, browse func(string)) (*auth.AuthorizationResult, error) {
	page, err := url.Parse(address)
	if err != nil || page.Scheme != "https" && page.Scheme != "http" {
		return nil, errors.New("its sign-in page is not a web address")
	}
	answers := make(chan url.Values, 1)
	callback := &http.Server{ReadHeaderTimeout: oauthTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Any page can call here, and only the one that was sent knows the state.
		if r.URL.Query().Get("state") != page.Query().Get("state") {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, "You can close this page and go back to vtcode.\n") // the browser may have gone
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { // ends with the Shutdown below
		defer crash.Recover(ctx)
		_ = callback.Serve(listener)
	}()
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
		defer cancel()
		_ = callback.Shutdown(ctx) // which lets the page reach the browser
		callback.Close()
	}()

	browse(page.String())
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-answers:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("the sign-in was refused: %s", cmp.Or(answer.Get("error_description"), answer.Get("error"), "no reason given"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	}
}
