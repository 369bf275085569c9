// Package websearch lets the model search the web through its provider's own search.
//
// Each search is a request of its own, so the conversation holds only text, and
// permissions and hooks apply as to any call.
package websearch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
	"github.com/vtcode-go/vtcode/core/provider"
	"github.com/vtcode-go/vtcode/core/tool"
)

const maxQuery, maxLinks = 2000, 15

// Feature adds web_search, which is offered if the provider has a search.
func Feature(h *feature.Host) (feature.Feature, error) {
	return feature.Feature{Tools: func(env *feature.Env) []feature.Tool {
		if model, ok := env.Model.(provider.Model); ok && model.Search != nil {
			return feature.Offer(search{h, model})
		}
		return nil
	}}, nil
}

type search struct {
	host  *feature.Host
	model provider.Model
}

type searchArgs struct {
	Query string `json:"query" required:"true" alias:"q,search_query"`
}

func (search) Spec() event.ToolSpec { return prompts.Tool("web_search") }

func (s search) Prepare(raw json.RawMessage) (tool.Action, error) {
	return tool.WithArgs(raw, searchArgs{}, func(args searchArgs) (tool.Action, error) {
		query := s.host.Env().Mask.Hide(plain.Line(args.Query))
		if query == "" || len(query) > maxQuery {
			return tool.Action{}, fmt.Errorf(`the argument "query" must have from 1 to %d bytes`, maxQuery)
		}
		return tool.Action{
			Effect:  event.Effect{Class: event.Inspection, Title: "Search the web for " + query, Host: s.model.Host, Search: true},
			Ordered: true, // a model takes one request at a time
			Run:     func(ctx context.Context, _ func(string)) event.Result { return s.run(ctx, query) },
		}, nil
	})
}

func (s search) run(ctx context.Context, query string) event.Result {
	if !s.host.Affords() {
		return tool.Failure(errors.New("the session's budget is spent"))
	}
	found, err := s.model.Search(ctx, prompts.Text("web_search_question", query))
	if found.Spent != (event.Spent{}) {
		s.host.Record(found.Spent)
	}
	switch {
	case ctx.Err() != nil:
		return event.Result{Status: event.StatusCancelled, Output: "The search was cancelled."}
	case err != nil:
		return tool.Failure(fmt.Errorf("the search failed: %w", err))
	}
	lines := []string{strings.TrimSpace(found.Text)}
	for _, link := range found.Links[:min(len(found.Links), maxLinks)] {
		lines = append(lines, fmt.Sprintf("- %.200s: %.2000s", link.Title, link.URL))
	}
	return tool.Success(strings.Join(lines, "\n"))
}
