package core

import (
	"context"
	"fmt"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/permit"
	"github.com/vtcode-go/vtcode/core/internal/feature/webmcp"
	"github.com/vtcode-go/vtcode/core/internal/system/confine"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A PageServer serves a folder to paired web pages, with no session behind it.
type PageServer struct {
	// Root is the folder, and Acts says that pages may change it and run checks.
	Root string
	Acts bool

	server *webmcp.Server
	rig    *rig
}

// ServePages listens for pages, which see root, the workspace or a folder in
// it. They can act only under full-auto. The caller must close the server.
func (s *Setup) ServePages(ctx context.Context, root string, onPair func(origin string)) (_ *PageServer, err error) {
	c := choices{Setup: *s, agent: event.AgentAuto}
	if root, err = realFolder(root); err != nil {
		return nil, fmt.Errorf("cannot serve the root: %w", err)
	} else if !tool.Workspace(s.Sources.Workspace).Contains(root) {
		return nil, fmt.Errorf("cannot serve %s, which is outside the workspace; make it the workspace", root)
	}
	if s.Config.Settings.Automation.FullAuto.Enabled && !c.fullAuto() {
		return nil, c.allow(event.AgentAuto)
	}
	s.findEveryKey()

	p := &PageServer{Root: root, Acts: c.fullAuto(), rig: &rig{wanted: c, launcher: confine.New()}}
	rules, err := permit.New(p.rig.permissions(c, permit.Unenforced))
	if err != nil {
		return nil, err
	}
	limits := c.SandboxConfig()
	limits.Workspace, limits.Readable = root, nil
	limits.Hidden = slices.Concat(limits.Hidden, rules.DeniedPaths(), []string{s.Keys.Dotenv()})
	p.rig.launcher.Use(limits, p.Acts && s.Config.Settings.Sandbox.Mode != sandboxOff)

	served := webmcp.Config{WebMCP: s.Config.Settings.WebMCP, Root: tool.Workspace(root), Rules: p.rig.pageRules, OnPair: onPair}
	if p.Acts {
		served.Run = webmcp.Shell(p.rig.launcher, root, c.commandEnv())
	}
	if p.server, err = webmcp.Listen(ctx, served); err != nil {
		_ = p.rig.launcher.Close() // it has run nothing
		return nil, err
	}
	return p, nil
}

// Invite lets a page from origin pair once. It returns what to show the user,
// which holds the code and so must not be stored.
func (p *PageServer) Invite(origin string) (string, error) {
	origins, err := webmcp.ParseOrigins(origin)
	if err != nil {
		return "", err
	}
	return p.server.Invite(origins[0]), nil
}

// Close disconnects the pages, and stops their checks.
func (p *PageServer) Close() error {
	p.server.Close()
	return p.rig.launcher.Close()
}
