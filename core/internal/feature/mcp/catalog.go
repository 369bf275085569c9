package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	searchTool = "search_tools"
	// loadedHeader starts the header of a search's result, where the log keeps what it found.
	loadedHeader = "loaded: "

	// deferFrom is the number of tools from which they wait to be searched for.
	deferFrom = 15
	// maxLoaded keeps a request within the 128 tools that some providers allow.
	maxLoaded = 100
	// overviewBytes is how much of the prompt goes to the names of deferred tools.
	overviewBytes = 1000
	maxFound      = 25
)

// A Catalog decides which of a pool's tools the model is told of, and is the
// search_tools tool. Which are loaded follows from the log alone.
type Catalog struct {
	*Pool
	loaded []string // the most recent last
}

// Find returns the tool with this name, loaded or not, or nil.
func (c *Catalog) Find(name string) tool.Tool {
	for _, r := range slices.Concat(c.tools()...) {
		if r.spec.Name == name {
			return r
		}
	}
	return nil
}

// Offer returns the tools for the next request. If mayDefer is set and there
// are many, those are search_tools and the loaded ones, and a section for the
// prompt tells of the rest.
func (c *Catalog) Offer(mayDefer bool) (specs []event.ToolSpec, section string) {
	groups := c.tools()
	all := slices.Concat(groups...)
	if mayDefer && len(all) >= deferFrom {
		specs, section = append(specs, c.Spec()), prompts.Text("deferred_tools", overview(groups))
	}
	for _, r := range all {
		if section == "" || slices.Contains(c.loaded, r.spec.Name) {
			specs = append(specs, r.spec)
		}
	}
	return specs, section
}

// OfferDeferred is [Catalog.Offer] for a provider that searches tools itself. It
// is sent them all, so finding one changes no request's prefix.
func (c *Catalog) OfferDeferred() (specs []event.ToolSpec, section string) {
	specs, _ = c.Offer(false)
	if len(specs) < deferFrom {
		return specs, ""
	}
	for i := range specs {
		specs[i].Deferred = true
	}
	return specs, prompts.Text("hosted_tools", overview(c.tools()))
}

func overview(groups [][]*remote) string {
	var lines []string
	for _, tools := range groups {
		lines = append(lines, "- "+tools[0].server.Name+", "+inventory(tools, overviewBytes/len(groups)))
	}
	return strings.Join(lines, "\n")
}

// inventory counts a server's tools, and names as many as fit in size bytes.
func inventory(tools []*remote, size int) string {
	text := fmt.Sprintf("%d tools:", len(tools))
	if len(tools) == 1 {
		text = "1 tool:"
	}
	for _, r := range tools {
		name := strings.TrimPrefix(r.spec.Name, alias(r.server.Name, ""))
		if len(text)+len(name) > size {
			return text + " ..."
		}
		text += " " + name
	}
	return text
}

// Observe implements [event.Observer]. A tool that is called counts as loaded,
// so it stays on offer if a later server makes the tools many.
func (c *Catalog) Observe(record event.Record) {
	var names []string
	switch r := record.(type) {
	case event.CallAdmitted:
		if r.Effect.Server != "" {
			names = []string{r.Tool}
		}
	case event.CallFinished:
		header, _, _ := strings.Cut(r.Result.Header, "\n")
		if found, ok := strings.CutPrefix(header, loadedHeader); ok && r.Tool == searchTool {
			names = strings.Fields(found)
		}
	}
	fresh := slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(c.loaded, name) })
	c.loaded = append(slices.DeleteFunc(c.loaded, func(name string) bool { return slices.Contains(names, name) }), names...)
	c.loaded = c.loaded[max(len(c.loaded)-maxLoaded, 0):]
	if fresh {
		c.Changed()
	}
}

// Spec implements [tool.Tool].
func (*Catalog) Spec() event.ToolSpec { return prompts.Tool(searchTool) }

// Prepare implements [tool.Tool].
func (c *Catalog) Prepare(args json.RawMessage) (tool.Action, error) {
	call := struct {
		Query string `json:"query" required:"true"`
		Limit int    `json:"limit"`
	}{Limit: 5}
	if err := tool.Decode(args, &call); err != nil {
		return tool.Action{}, err
	}
	return tool.Action{
		Effect: event.Effect{Class: event.Inspection, Title: "Find tools for " + oneLine(call.Query)},
		Run: func(context.Context, func(string)) event.Result {
			return c.search(call.Query, min(max(call.Limit, 1), maxFound))
		},
	}, nil
}

func (c *Catalog) search(query string, limit int) event.Result {
	groups := c.tools()
	found := rank(slices.Concat(groups...), query)
	if len(found) == 0 {
		return tool.Success(prompts.Text("no_tool_matches", overview(groups)))
	}
	var names, lines []string
	for _, r := range found[:min(limit, len(found))] {
		names, lines = append(names, r.spec.Name), append(lines, fmt.Sprintf("%s: %.160s", r.spec.Name, oneLine(r.spec.Description)))
	}
	if more := len(found) - limit; more > 0 {
		lines = append(lines, fmt.Sprintf("(%d more match)", more))
	}
	return event.Result{Status: event.StatusSuccess, Header: loadedHeader + strings.Join(names, " "), Output: strings.Join(lines, "\n")}
}
