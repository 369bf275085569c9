package webmcp

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

// A call is a request of a paired page, with the rules that hold for it.
type call struct {
	request
	workspace
	server *Server
	origin string
}

// handle carries out a request, and returns its payload.
func (c *conn) handle(ctx context.Context, r request) (any, error) {
	kind, ok := map[string]struct {
		run  func(call, context.Context) (any, error)
		acts bool
	}{
		"status":               {run: call.status},
		"workspace.list_files": {run: call.listFiles},
		"workspace.read_file":  {run: call.readFile},
		"patch.propose":        {run: call.propose},
		"patch.apply":          {run: call.apply, acts: true},
		"patch.revert":         {run: call.revert, acts: true},
		"checks.run":           {run: call.check, acts: true},
		"turn.request":         {run: call.requestTurn},
	}[r.Type]
	switch {
	case !ok:
		return nil, unsupported.errorf("there is no request of the type %.40q", r.Type)
	case kind.acts && c.config.Turns != nil:
		return nil, denied.errorf("a page cannot use %s in a session; ask for a turn instead", r.Type)
	case kind.acts && c.config.Run == nil:
		return nil, denied.errorf("%s needs a server started with --full-auto", r.Type)
	}
	permit, mask, err := c.config.Rules()
	if err != nil {
		return nil, err
	}
	return kind.run(call{r, workspace{c.config.Root, permit, mask}, c.Server, c.origin}, ctx)
}

func (c call) status(context.Context) (any, error) {
	_, latest := c.server.feed.span()
	return struct {
		Origin string `json:"authenticated_origin"`
		Turns  bool   `json:"turns_available"`
		Acts   bool   `json:"actions_available"`
		Latest int64  `json:"latest_sequence"`
	}{c.origin, c.server.config.Turns != nil, c.server.config.Turns == nil && c.server.config.Run != nil, latest}, nil
}

func (c call) listFiles(ctx context.Context) (any, error) {
	files, truncated, err := c.list(ctx)
	return struct {
		Files     []string `json:"files"`
		Truncated bool     `json:"truncated"`
	}{files, truncated}, err
}

func (c call) readFile(context.Context) (any, error) {
	f, err := c.load(c.Path)
	if err != nil {
		return nil, err
	}
	text, err := f.text()
	return struct {
		Content string `json:"content"`
		Digest  string `json:"digest"`
	}{c.mask.Hide(text), f.digest}, err
}

func (c call) requestTurn(context.Context) (any, error) {
	turns := c.server.config.Turns
	switch {
	case turns == nil:
		return nil, unsupported.errorf("this server has no session; pair with /webmcp pair in one")
	case strings.TrimSpace(c.Prompt) == "":
		return nil, invalid.errorf("the prompt is empty")
	}
	text := prompts.Text("page_prompt", c.origin, c.Prompt)
	if c.ProposalID != "" {
		p, err := c.proposed()
		if err != nil {
			return nil, err
		}
		text += "\n\n" + prompts.Text("page_proposal", rand.Text(), p.diff())
	}
	id, err := turns.Request(c.origin, text)
	return struct {
		TurnID string `json:"turn_id"`
	}{id}, err
}
