package acp

import (
	"context"
	"errors"
	"fmt"

	"github.com/coder/acp-go-sdk"
)

// savedKey is the way to sign in for an editor that cannot open a terminal.
const savedKey = "saved-key"

func authMethods(client acp.ClientCapabilities) (methods []acp.AuthMethod) {
	if client.Auth.Terminal {
		methods = append(methods, acp.AuthMethod{Terminal: &acp.AuthMethodTerminalInline{
			Type: "terminal", Id: "terminal", Name: "Sign in", Args: []string{"--login"},
			Description: new("Choose a provider and save its key"),
		}})
	}
	return append(methods, acp.AuthMethod{Agent: &acp.AuthMethodAgent{
		Id: savedKey, Name: "Use a saved key", Description: new(`Run "vtcode acp --login" in a terminal first`),
	}})
}

// Authenticate only looks for a key. None passes through the editor.
func (a *agent) Authenticate(_ context.Context, r acp.AuthenticateRequest) (acp.AuthenticateResponse, error) {
	if r.MethodId != savedKey {
		return acp.AuthenticateResponse{}, failure(codeInvalidParams, fmt.Errorf("there is no way to sign in called %.80q; use %s", r.MethodId, savedKey))
	}
	a.changing.Lock()
	defer a.changing.Unlock()
	loaded, err := a.Load(a.Options)
	if err == nil && lacksKey(loaded) {
		return acp.AuthenticateResponse{}, failure(codeAuthRequired, errors.New(`no key is saved yet; run "vtcode acp --login" in a terminal`))
	}
	return acp.AuthenticateResponse{}, failure(codeInternal, err)
}
