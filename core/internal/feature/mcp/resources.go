package mcp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/event"
)

// Resources returns those that the servers have listed so far, each as SERVER:URI.
func (p *Pool) Resources() (all []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.servers {
		all = append(all, s.resources...)
	}
	return all
}

// Mentions returns the resources that a message names as @SERVER:URI. A server
// need not have listed them.
func (p *Pool) Mentions(message string) (names []string) {
	for word := range strings.FieldsSeq(message) {
		name, ok := strings.CutPrefix(strings.TrimLeft(word, "("), "@")
		name = strings.Trim(strings.TrimRight(name, ".,;!?)"), `"`)
		if server, uri, _ := strings.Cut(name, ":"); ok && uri != "" && p.named(server) != nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Read returns the text and images of a resource from [Pool.Mentions].
func (p *Pool) Read(ctx context.Context, name string) (event.Result, error) {
	serverName, uri, _ := strings.Cut(name, ":")
	s := p.named(serverName)
	if s == nil {
		return event.Result{}, noServer(serverName)
	}
	var contents []sdk.Content
	err := s.request(ctx, func(ctx context.Context, session *sdk.ClientSession) error {
		reply, err := session.ReadResource(ctx, &sdk.ReadResourceParams{URI: uri})
		if err == nil {
			for _, part := range reply.Contents {
				contents = append(contents, &sdk.EmbeddedResource{Resource: part})
			}
		}
		return err
	})
	return render(&sdk.CallToolResult{Content: contents}, p.Picture), err
}
