package webmcp

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/permissions"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/tools/permit"
)

const usage = "[pair [--replace] ORIGIN|unpair]"

// pages is a session's side of WebMCP.
type pages struct {
	host *feature.Host

	mu sync.Mutex
	// server is nil while nothing listens, and stop then is too.
	server *Server
	stop   context.CancelFunc
	// changing counts the changes to the pairing that are waiting or under way.
	changing int
}

// Feature adds /webmcp, with which the user pairs web pages with the session.
func Feature(h *feature.Host) (feature.Feature, error) {
	p := &pages{host: h}
	return feature.Feature{Commands: feature.Commands(feature.Command{
		Name: "webmcp", Usage: usage, Summary: "Let a web page read the workspace and propose edits",
		Run: p.command,
	})}, nil
}

func (p *pages) listening() *Server {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.server
}

func (p *pages) command(_ context.Context, argument string) error {
	h, server := p.host, p.listening()
	args := strings.Fields(argument)
	replace := len(args) == 3 && args[1] == "--replace"
	switch {
	case !h.Attended():
		return errors.New(`a page can pair only with an interactive session; otherwise use "vtcode webmcp serve"`)
	case len(args) == 0 && server == nil:
		return h.Say("Nothing listens for pages. /webmcp pair ORIGIN lets one pair.")
	case len(args) == 0:
		return h.Say("%s", server.Status())
	case argument == "unpair" && server == nil:
		return errors.New("no page is paired")
	case argument == "unpair":
		return p.changePairing(func(ctx context.Context) { p.unpair(ctx) })
	case args[0] != "pair" || len(args) != 2 && !replace:
		return errors.New("usage: /webmcp " + usage)
	}
	origins, err := ParseOrigins(args[len(args)-1])
	if err != nil {
		return err
	}
	return p.changePairing(func(ctx context.Context) {
		if !replace || p.unpair(ctx) {
			p.invite(origins[0])
		}
	})
}

// changePairing has change made once the session is idle. A turn would displace its
// question, or a code that the screen had not yet read. Pages get no more turns
// meanwhile, so none can put off its unpairing.
func (p *pages) changePairing(change func(context.Context)) error {
	h := p.host
	p.countChange(1)
	if h.Working() {
		h.Record(event.Note{Text: "/webmcp waits until the session is idle; /stop cancels the turn."})
	}
	var work feature.Work
	work = func(ctx context.Context) []event.Record {
		if ctx.Err() != nil { // what the user cancelled was the turn before it
			_ = h.Enqueue(work) // this fails only if the session has closed
			return nil
		}
		defer p.countChange(-1)
		change(ctx)
		return nil
	}
	return h.Enqueue(work)
}

func (p *pages) countChange(by int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.changing += by
}

// invite listens if need be, and shows a code for origin.
func (p *pages) invite(origin string) {
	h := p.host
	h.Env().FindEveryKey()
	h.Refresh()
	if p.listening() == nil {
		if err := p.listen(); err != nil {
			h.Warn(err.Error())
			return
		}
	}
	// What is published is never saved, and neither the model nor a page reads it.
	h.Log.Publish(event.Note{Text: p.listening().Invite(origin)})
}

// listen starts the server, and sends it the session's events from now on.
func (p *pages) listen() error {
	h := p.host
	ctx, stop := context.WithCancel(h.Context())
	server, err := Listen(ctx, Config{
		WebMCP: h.Env().Config.Settings.WebMCP,
		Root:   h.Env().Workspace(),
		Rules:  func() (*permit.Policy, secret.Mask, error) { return PageRules(h) },
		Turns:  pageTurns{p, ctx},
		OnPair: func(origin string) { h.Record(event.Note{Text: "A page from " + origin + " has paired."}) },
	})
	if err != nil {
		stop()
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.server, p.stop = server, stop
	entries := h.Log.Follow(ctx, h.Log.Seq())
	h.Go(func() {
		defer server.Close()
		server.Follow(h.ID, entries)
	})
	return nil
}

// PageRules returns the rules for a page. They are made afresh, so that nothing
// that the user has approved for the model carries over.
func PageRules(h *feature.Host) (*permit.Policy, secret.Mask, error) {
	h.Refresh() // a key may have been saved since the last turn
	confinement := permit.Unenforced
	if h.Launcher.Report().Enforced {
		confinement = permit.Enforced
	}
	rules, err := permit.New(permissions.Rules(h, h.Env(), confinement))
	return rules, h.Env().Mask, err
}

// unpair revokes every code and token if the user confirms it, and reports
// whether none is left.
func (p *pages) unpair(ctx context.Context) bool {
	h, server := p.host, p.listening()
	if server == nil {
		return true
	}
	const revoke = "Revoke"
	choice := h.AskOne(ctx, event.Question{ID: "webmcp", Header: "WebMCP", Text: "Disconnect every paired page?", Closed: true, Options: []event.Option{
		{Label: revoke, Description: "Void their tokens and codes, and drop their waiting prompts"},
		{Label: "Cancel", Description: "Change nothing"},
	}})
	if choice.Selected != revoke {
		h.Record(event.Note{Text: "The pairing is unchanged."})
		return false
	}
	p.mu.Lock()
	p.stop()
	p.server, p.stop = nil, nil
	p.mu.Unlock()
	server.Close()
	for _, queued := range h.State().Queue {
		if queued.Message.Origin != "" {
			h.TakeBack(queued.Message.QueueID)
		}
	}
	h.Record(event.Note{Text: "Every page is unpaired."})
	return true
}
