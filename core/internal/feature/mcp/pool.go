// Package mcp is the client for Model Context Protocol servers. It keeps the
// configured servers running, and presents their tools as vtcode's own.
package mcp

import (
	"context"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// Config is what a pool needs. Its functions are called from any goroutine.
type Config struct {
	// Launcher starts servers on the host in Dir, with Env and their own variables.
	Launcher proc.Launcher
	Dir      string
	Env      func() []string
	// Getenv supplies the variables that a server's settings name.
	Getenv func(string) string
	// Proxy returns the proxy for an address, or nil.
	Proxy   func(*url.URL) (*url.URL, error)
	Version string
	// Vault, if set, has the tokens of the servers that the user has signed in to.
	Vault Vault

	// Picture makes an image fit to send to the model, or says why it is not.
	Picture func(data []byte) ([]event.Image, error)
	// Ask puts a server's questions to the user. It is nil if nobody is there.
	Ask  func(context.Context, event.QuestionAsked) event.QuestionAnswered
	Warn func(string)
	// Changed is called when what [Catalog.Offer] returns may have changed.
	Changed func()

	login *login // set only while the user is signing in
}

// projectVariable names the workspace to a server that was set up for Claude Code.
const projectVariable = "CLAUDE_PROJECT_DIR"

// getenv adds the variables with which other programs name the workspace.
func (c *Config) getenv(name string) string {
	if name == projectVariable || name == "workspaceFolder" {
		return c.Dir
	}
	return c.Getenv(name)
}

// A Pool runs a set of servers. It is safe for concurrent use, and only Wait
// and Close wait for a server.
type Pool struct {
	Config
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex // also guards the servers' own state
	servers []*server
}

// NewPool returns a pool with no servers, which stops them all when ctx ends.
func NewPool(ctx context.Context, c Config) *Pool {
	p := &Pool{Config: c}
	p.ctx, p.stop = context.WithCancel(ctx)
	return p
}

// Use makes these the pool's servers. It leaves running those that are unchanged.
func (p *Pool) Use(wanted []config.MCPServer) {
	p.mu.Lock()
	gone := p.servers
	p.servers = nil
	for _, settings := range wanted {
		if i := slices.IndexFunc(gone, func(s *server) bool { return reflect.DeepEqual(s.MCPServer, settings) }); i >= 0 {
			p.servers, gone = append(p.servers, gone[i]), slices.Delete(gone, i, i+1)
			continue
		}
		s := &server{MCPServer: settings, pool: p}
		s.ctx, s.stop = context.WithCancel(p.ctx)
		s.start()
		p.servers = append(p.servers, s)
	}
	p.mu.Unlock()

	for _, s := range gone {
		s.stop()
		p.Changed()
	}
}

// named returns the server with a name, or nil.
func (p *Pool) named(name string) *server {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.servers, func(s *server) bool { return s.Name == name }); i >= 0 {
		return p.servers[i]
	}
	return nil
}

func noServer(name string) error {
	return fmt.Errorf("there is no MCP server %q; /mcp lists them", name)
}

// Restart starts a server afresh, whatever its state.
func (p *Pool) Restart(name string) error {
	s := p.named(name)
	if s == nil {
		return noServer(name)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s.link.end(context.Canceled)
	s.start()
	return nil
}

func (p *Pool) links() (links []*link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.servers {
		links = append(links, s.link)
	}
	return links
}

// WaitForExtras returns once each server has listed its prompts and resources,
// or has stopped.
func (p *Pool) WaitForExtras(ctx context.Context) {
	for _, l := range p.links() {
		select {
		case <-ctx.Done():
		case <-l.ctx.Done():
		case <-l.extrasListed:
		}
	}
}

// Wait gives each server that is starting until timeout after it began, and
// returns the names of those that need longer.
func (p *Pool) Wait(ctx context.Context, timeout time.Duration) (late []string) {
	for _, l := range p.links() {
		select {
		case <-ctx.Done():
			return nil
		case <-l.settled:
		case <-time.After(time.Until(l.began.Add(timeout))):
			if l.starting() {
				late = append(late, l.server.Name)
			}
		}
	}
	return late
}

// Status describes each server and names its tools. It is empty if there is none.
func (p *Pool) Status() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var lines []string
	for _, s := range p.servers {
		state := "ready"
		if s.link.ctx.Err() != nil {
			state = "stopped: " + oneLine(context.Cause(s.link.ctx).Error())
		} else if s.link.starting() {
			state = "starting"
		}
		lines = append(lines, fmt.Sprintf("%s (%s): %s", s.Name, s.Target(), state))
		if len(s.tools) > 0 {
			lines = append(lines, "  "+inventory(s.tools, 2000))
		}
		var commands []string
		for _, prompt := range s.prompts {
			commands = append(commands, prompt.Name)
		}
		if len(commands) > 0 {
			lines = append(lines, "  prompts: /"+oneLine(strings.Join(commands, " /")))
		}
		if len(s.resources) > 0 {
			lines = append(lines, "  resources: @"+oneLine(strings.Join(s.resources, " @")))
		}
	}
	return strings.Join(lines, "\n")
}

// tools returns the tools of each server that has any.
func (p *Pool) tools() (groups [][]*remote) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.servers {
		if len(s.tools) > 0 {
			groups = append(groups, s.tools)
		}
	}
	return groups
}

// Close stops the servers, and waits until they have gone.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	p.running.Wait()
	return nil
}

// oneLine fits a server's words into a message.
func oneLine(text string) string {
	return fmt.Sprintf("%.1200s", plain.Line(text))
}
