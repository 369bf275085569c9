package webmcp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	pages "github.com/vtcode-go/vtcode/core/internal/feature/webmcp"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/tools/permit"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A server serves a folder to paired web pages, with no session behind it.
type server struct {
	*pages.Server
	// root is the folder, and acts says that pages may change it and run checks.
	root string
	acts bool
	host *feature.Host
}

// listen serves root, which is the workspace or a folder in it. Pages can act only
// under full-auto. The caller must close the server.
func listen(ctx context.Context, s *setup.Setup, root string, onPair func(origin string)) (*server, error) {
	root, err := setup.RealFolder(root)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot serve the root: %w", err)
	case !s.Workspace().Contains(root):
		return nil, fmt.Errorf("cannot serve %s, which is outside the workspace; make it the workspace", root)
	case s.Config.Settings.Automation.FullAuto.Enabled && !s.FullAuto():
		return nil, s.CheckAgent(event.AgentAuto)
	}
	s.FindEveryKey()

	h := feature.NewHost(ctx, feature.Place{Log: store.Memory()}, feature.Env{Setup: *s, Agent: event.AgentAuto}, nil)
	rules, _, err := pages.PageRules(h)
	if err != nil {
		return nil, err
	}
	limits := s.SandboxConfig()
	limits.Workspace, limits.Readable = root, nil
	limits.Hidden = slices.Concat(limits.Hidden, rules.DeniedPaths(), []string{s.Keys.Dotenv()})
	h.Launcher.Use(limits, s.FullAuto() && s.Sandboxed())

	c := pages.Config{
		WebMCP: s.Config.Settings.WebMCP,
		Root:   tool.Workspace(root),
		Rules:  func() (*permit.Policy, secret.Mask, error) { return pages.PageRules(h) },
		OnPair: onPair,
	}
	if s.FullAuto() {
		c.Run = pages.Shell(h.Launcher, root, s.CommandEnv())
	}
	listening, err := pages.Listen(ctx, c)
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return &server{Server: listening, root: root, acts: s.FullAuto(), host: h}, nil
}

// close disconnects the pages, and stops their checks.
func (s *server) close() error {
	s.Close()
	return s.host.Close()
}
