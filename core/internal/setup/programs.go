package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge/codex"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge/copilot"
	"github.com/vtcode-go/vtcode/core/provider"
)

// programs lists the agent programs that serve as providers, installed or not.
// A custom provider hides the one of its name.
func (s *Setup) programs() []bridge.Program {
	settings := s.Config.Settings
	host := bridge.Host{Workspace: s.Sources.Workspace, Env: s.Options.Env, Version: s.Options.VersionOrDev()}
	all := []bridge.Program{codex.Program(settings.Agent.CodexAppServer, host, codex.Stdio), copilot.Program(settings.Auth.Copilot, host)}
	for _, custom := range settings.CustomProviders {
		all = slices.DeleteFunc(all, func(p bridge.Program) bool { return strings.EqualFold(p.Name, custom.Name) })
	}
	return all
}

// program returns the program with this name, in any letter case, ready to run
// with an environment that has no keys.
func (s *Setup) program(name string) (bridge.Program, bool) {
	for _, p := range s.programs() {
		if strings.EqualFold(p.Name, name) {
			p.Env, p.Hidden = s.CommandEnv(), s.HiddenPaths
			return p, true
		}
	}
	return bridge.Program{}, false
}

// Bridges lists the providers that are agent programs, and are installed.
func (s *Setup) Bridges() (installed []provider.Provider) {
	for _, p := range s.programs() {
		if _, err := p.Find(); err == nil {
			installed = append(installed, asProvider(p))
		}
	}
	return installed
}

func asProvider(p bridge.Program) provider.Provider {
	return provider.Provider{Name: p.Name, DefaultModel: bridge.DefaultModel}
}

// CheckLogin starts one of the [Setup.Bridges], and fails unless it answers and is logged in.
func (s *Setup) CheckLogin(ctx context.Context, name string) error {
	p, ok := s.program(name)
	if !ok {
		return fmt.Errorf("%s has no login of its own", name)
	}
	return p.Visit(ctx, func(bridge.Peer) error { return nil })
}

// askModels returns a bridge's listing with the models that its program names.
func (s *Setup) askModels(ctx context.Context, list ModelList) (ModelList, error) {
	p, _ := s.program(list.Provider.Name)
	err := p.Visit(ctx, func(peer bridge.Peer) error {
		models, err := peer.Models(ctx)
		list.Models, list.Reachable = slices.Concat(list.Models, models), true
		return err
	})
	return list, err
}

// AppServer runs Codex's server on the given streams until it exits or ctx
// ends, and returns its exit code. It listens on those streams unless told where.
func (s *Setup) AppServer(ctx context.Context, listen string, stdin, stdout, stderr *os.File) (int, error) {
	host := bridge.Host{Workspace: s.Sources.Workspace, Env: s.CommandEnv()}
	return codex.Program(s.Config.Settings.Agent.CodexAppServer, host, cmp.Or(listen, codex.Stdio)).Attach(ctx, stdin, stdout, stderr)
}
