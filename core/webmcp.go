package core

import (
	"context"
	"errors"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/permit"
	"github.com/vtcode-go/vtcode/core/internal/feature/webmcp"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/tool"
)

const webMCPUsage = "[pair [--replace] ORIGIN|unpair]"

// pages is a session's side of WebMCP. The session's mu guards it.
type pages struct {
	// server is nil while nothing listens, and stop then is too.
	server *webmcp.Server
	stop   context.CancelFunc
	// waiting counts the commands that wait for the session to be idle.
	waiting int
	// opener is the last prompt of a page that began an episode, opened.
	opener string
	opened *episode
}

func webMCPCommands() []Command {
	return []Command{{"webmcp", webMCPUsage, "Let a web page read the workspace and propose edits", (*Session).webMCP}}
}

func (s *Session) webMCP(argument string) error {
	args := strings.Fields(argument)
	replace := len(args) == 3 && args[1] == "--replace"
	switch {
	case !s.rig.current().Options.Interactive || s.rig.permit == nil:
		return errors.New(`a page can pair only with an interactive session; otherwise use "vtcode webmcp serve"`)
	case len(args) == 0 && s.pages.server == nil:
		return s.say("Nothing listens for pages. /webmcp pair ORIGIN lets one pair.")
	case len(args) == 0:
		return s.say("%s", s.pages.server.Status())
	case argument == "unpair" && s.pages.server == nil:
		return errors.New("no page is paired")
	case argument == "unpair":
		s.whenIdle(func(ctx context.Context) { s.unpair(ctx) })
		return nil
	case args[0] != "pair" || len(args) != 2 && !replace:
		return errors.New("usage: /webmcp " + webMCPUsage)
	}
	origins, err := webmcp.ParseOrigins(args[len(args)-1])
	if err != nil {
		return err
	}
	s.whenIdle(func(ctx context.Context) {
		if !replace || s.unpair(ctx) {
			s.invite(origins[0])
		}
	})
	return nil
}

// whenIdle does work as an episode of its own, once the running one has ended.
// A turn would displace its question, or a code that the screen had not yet
// read. Pages get no more turns meanwhile, so none can put off its unpairing.
// The caller holds s.mu.
func (s *Session) whenIdle(work func(context.Context)) {
	running := s.episode
	if running == nil {
		s.pages.waiting++
		s.start(func(ctx context.Context) []event.Record {
			work(ctx)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.pages.waiting--
			return nil
		})
		return
	}
	_ = s.say("/webmcp waits until the session is idle; /stop cancels the turn.") // the turn meets the same error
	s.pages.waiting++
	go func() {
		defer crash.Recover(s.ctx)
		<-running.done
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.pages.waiting--; s.ctx.Err() == nil {
			s.whenIdle(work)
		}
	}()
}

// invite listens if need be, and shows a code for origin.
func (s *Session) invite(origin string) {
	s.Setup().findEveryKey()
	s.log.Hide(s.Setup().knownKeys())
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pages.server == nil {
		if err := s.listen(); err != nil {
			s.warn(err.Error())
			return
		}
	}
	// What is published is never saved, and neither the model nor a page reads it.
	s.log.Publish(event.Note{Text: s.pages.server.Invite(origin)})
}

// listen starts the server, and sends it the session's events from now on. The
// caller holds s.mu.
func (s *Session) listen() error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	c := s.rig.current()
	ctx, stop := context.WithCancel(s.ctx)
	server, err := webmcp.Listen(ctx, webmcp.Config{
		WebMCP: c.Config.Settings.WebMCP, Root: tool.Workspace(c.Sources.Workspace),
		Rules: s.rig.pageRules, Turns: pageTurns{s, ctx},
		OnPair: func(origin string) { _ = s.say("A page from %s has paired.", origin) }, // the next turn meets the same error
	})
	if err != nil {
		stop()
		return err
	}
	s.pages.server, s.pages.stop = server, stop
	entries := s.log.Follow(ctx, s.log.Seq())
	s.followers.Go(func() {
		defer crash.Recover(ctx)
		defer server.Close()
		server.Follow(s.id, entries)
	})
	return nil
}

// findEveryKey has the keys in the keyring masked too, which a session opens
// only for its own provider's.
func (s *Setup) findEveryKey() { s.Keys.Survey(s.keyVariables()) }

// pageRules returns the rules for a page. They are made afresh, so that nothing
// that the user has approved for the model carries over.
func (r *rig) pageRules() (*permit.Policy, secret.Mask, error) {
	c, confinement := r.current(), permit.Unenforced
	if r.launcher.Report().Enforced {
		confinement = permit.Enforced
	}
	config := r.permissions(c, confinement)
	config.Mask = secret.NewMask(c.knownKeys()...) // a server with no session has no tools to take it from
	rules, err := permit.New(config)
	return rules, config.Mask, err
}

// unpair revokes every code and token if the user confirms it, and reports
// whether none is left.
func (s *Session) unpair(ctx context.Context) bool {
	s.mu.Lock()
	p := s.pages
	s.mu.Unlock()
	if p.server == nil {
		return true
	}
	const revoke = "Revoke"
	choice := s.ask(ctx, event.Question{ID: "webmcp", Header: "WebMCP", Text: "Disconnect every paired page?", Closed: true, Options: []event.Option{
		{Label: revoke, Description: "Void their tokens and codes, and drop their waiting prompts"},
		{Label: "Cancel", Description: "Change nothing"},
	}})
	// An error from the log is kept, and the next turn meets it.
	if choice.Selected != revoke {
		_ = s.say("The pairing is unchanged.")
		return false
	}
	p.stop()
	p.server.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages.server, s.pages.stop = nil, nil
	for _, q := range s.queued() {
		if q.Message.Origin != "" {
			_ = s.log.Append(event.MessageWithdrawn{QueueID: q.Message.QueueID})
		}
	}
	_ = s.say("Every page is unpaired.")
	return true
}
