package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	maxName        = 64 // at every provider
	maxDescription = 8000
	maxTitle       = 1000
	callSeconds    = 300
)

// A remote is one tool of a server.
type remote struct {
	server *server
	name   string // the server's own
	spec   event.ToolSpec
	input  input
}

func newRemote(s *server, t *sdk.Tool) (*remote, error) {
	in, err := newInput(t.InputSchema)
	description := fmt.Sprintf("%.*s", maxDescription, cmp.Or(t.Description, t.Title, t.Name)+in.conditions)
	return &remote{s, t.Name, event.ToolSpec{Name: alias(s.Name, t.Name), Description: description, Schema: in.schema}, in}, err
}

func alias(server, name string) string { return portableName("mcp__"+server+"__", name) }

// portableName returns a name that providers take. It depends on no other, so
// saved rules and resumed sessions keep their meaning.
func portableName(prefix, name string) string {
	whole := prefix + name
	safe := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, whole)
	if safe == whole && whole != "" && len(whole) <= maxName {
		return whole
	}
	hash := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s_%x", maxName-9, safe, hash[:4])
}

func (r *remote) Spec() event.ToolSpec { return r.spec }

// Prepare takes every call for a mutation. A server's claim that a tool only
// reads cannot be checked, and an inspection is let past plan mode.
func (r *remote) Prepare(args json.RawMessage) (tool.Action, error) {
	args = r.input.restore(args)
	var compact bytes.Buffer
	if err := json.Compact(&compact, args); err != nil {
		return tool.Action{}, err
	}
	title := fmt.Sprintf("Call %s %s %.*s", r.server.Name, oneLine(r.name), maxTitle, &compact)
	if !strings.HasSuffix(title, compact.String()) {
		title += fmt.Sprintf("... (%d bytes in all)", compact.Len())
	}
	return tool.Action{
		Effect: event.Effect{Class: event.Mutation, Title: strings.TrimSuffix(title, " {}"), Server: r.server.Name, Remote: r.name},
		Run:    func(ctx context.Context, _ func(string)) event.Result { return r.run(ctx, args) },
	}, nil
}

func (r *remote) run(ctx context.Context, args json.RawMessage) event.Result {
	limit := r.server.timeout()
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var reply *sdk.CallToolResult
	err := r.server.inSession(limited, func(ctx context.Context, session *sdk.ClientSession) (err error) {
		reply, err = session.CallTool(ctx, &sdk.CallToolParams{Name: r.name, Arguments: args})
		return err
	})
	switch {
	case err == nil:
		return render(reply, r.server.pool.Picture)
	case ctx.Err() != nil:
		return event.Result{Status: event.StatusCancelled, Output: "cancelled; the server may still have acted"}
	case limited.Err() != nil:
		err = fmt.Errorf("no answer in %v, though it may have acted; its timeout_secs sets that limit", limit)
	}
	return tool.Failure(fmt.Errorf("the MCP server %s: %w", r.server.Name, err))
}
