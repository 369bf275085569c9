package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

const (
	// maxListed bounds a server's prompts, and its resources.
	maxListed = 1000
	// maxInstructions is how many characters of a server's instructions reach the model.
	maxInstructions = 4000
)

// A Prompt is a message that a server offers, for use as a slash command.
type Prompt struct {
	// Name is mcp__SERVER__PROMPT in lower case, and Usage shows its arguments.
	Name, Usage, Description string

	server *server
	listed *sdk.Prompt
}

// Instructions returns the section of the system prompt in which the servers say
// how to use their tools, or "". It is for an agent that has certain tools.
func (p *Pool) Instructions(has func(tool string) bool) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var sections []string
	for _, s := range p.servers {
		if s.instructions != "" && slices.ContainsFunc(s.tools, func(r *remote) bool { return has(r.spec.Name) }) {
			sections = append(sections, prompts.Text("server_instructions", s.Name, s.instructions))
		}
	}
	return strings.Join(sections, "\n\n")
}

// Prompts returns those that the servers have listed so far.
func (p *Pool) Prompts() (all []Prompt) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.servers {
		all = append(all, s.prompts...)
	}
	return all
}

func newPrompt(s *server, listed *sdk.Prompt) Prompt {
	var usage []string
	for _, argument := range listed.Arguments {
		if name := oneLine(argument.Name); argument.Required {
			usage = append(usage, strings.ToUpper(name))
		} else {
			usage = append(usage, "["+strings.ToUpper(name)+"]")
		}
	}
	return Prompt{
		Name:  strings.ToLower("mcp__" + s.Name + "__" + config.ServerName(listed.Name)),
		Usage: strings.Join(usage, " "), Description: oneLine(cmp.Or(listed.Description, listed.Title)),
		server: s, listed: listed,
	}
}

// Get asks the server for the prompt's text and images. The words are its
// arguments in order, and the last argument takes all that are left.
func (p Prompt) Get(ctx context.Context, words []string) (event.Result, error) {
	arguments := map[string]string{}
	for i, argument := range p.listed.Arguments {
		switch {
		case i >= len(words) && argument.Required:
			return event.Result{}, fmt.Errorf("type /%s %s", p.Name, p.Usage)
		case i >= len(words):
		case i == len(p.listed.Arguments)-1:
			arguments[argument.Name] = strings.Join(words[i:], " ")
		default:
			arguments[argument.Name] = words[i]
		}
	}
	var contents []sdk.Content
	err := p.server.request(ctx, func(ctx context.Context, session *sdk.ClientSession) error {
		reply, err := session.GetPrompt(ctx, &sdk.GetPromptParams{Name: p.listed.Name, Arguments: arguments})
		if err == nil {
			for _, message := range slices.DeleteFunc(reply.Messages, isNil) {
				contents = append(contents, message.Content)
			}
		}
		return err
	})
	if len(p.listed.Arguments) == 0 && len(words) > 0 {
		contents = append(contents, &sdk.TextContent{Text: strings.Join(words, " ")})
	}
	return render(&sdk.CallToolResult{Content: contents}, p.server.pool.Picture), err
}

// request calls do with the server's session, within its time limit.
func (s *server) request(ctx context.Context, do func(context.Context, *sdk.ClientSession) error) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	if err := s.inSession(ctx, do); err != nil {
		return fmt.Errorf("the MCP server %s: %s", s.Name, oneLine(err.Error()))
	}
	return nil
}

func (s *server) timeout() time.Duration {
	return time.Duration(cmp.Or(s.TimeoutSecs, callSeconds)) * time.Second
}

// listExtras replaces the server's prompts and resources.
func (l *link) listExtras() {
	ctx, cancel := context.WithTimeout(l.ctx, startTimeout)
	defer cancel()
	s, can := l.server, cmp.Or(l.session.InitializeResult().Capabilities, &sdk.ServerCapabilities{})
	var offered []Prompt
	if can.Prompts != nil {
		for _, listed := range collect(ctx, l, "prompts", l.session.Prompts(ctx, nil)) {
			listed.Arguments = slices.DeleteFunc(listed.Arguments, isNil)
			offered = append(offered, newPrompt(s, listed))
		}
	}
	var resources []string
	if can.Resources != nil {
		for _, listed := range collect(ctx, l, "resources", l.session.Resources(ctx, nil)) {
			resources = append(resources, s.Name+":"+oneLine(listed.URI))
		}
	}
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.prompts, s.resources = offered, resources
}

func collect[T any](ctx context.Context, l *link, what string, items iter.Seq2[*T, error]) (all []*T) {
	for item, err := range items {
		if refused, ok := errors.AsType[*jsonrpc.Error](err); ok && refused.Code == jsonrpc.CodeMethodNotFound {
			break // many claim what they do not have
		}
		if err != nil && ctx.Err() == nil {
			l.server.warn("did not list its %s: %s", what, oneLine(err.Error()))
		}
		if err != nil || len(all) == maxListed {
			break
		}
		all = append(all, item)
	}
	return slices.DeleteFunc(all, isNil)
}

func isNil[T any](p *T) bool { return p == nil }
