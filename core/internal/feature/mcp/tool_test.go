package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
)

func decode(t *testing.T, text string) (v any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Error(err)
	}
	return v
}

func FuzzAliasesAreValidAndDistinct(f *testing.F) {
	f.Add("a.b", "a_b")
	f.Add("читать", "писать")
	f.Add(strings.Repeat("x", 80)+"1", strings.Repeat("x", 80)+"2")
	server := strings.Repeat("s", 40)
	valid := regexp.MustCompile(`^mcp__` + server + `__[a-zA-Z0-9_-]{0,17}$`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if x, y := alias(server, a), alias(server, b); !valid.MatchString(x) || (x == y) != (a == b) {
			t.Errorf("%q and %q became %q and %q", a, b, x, y)
		}
	})
}

func TestSchemasAreMadePortableOrRefused(t *testing.T) {
	const empty = `{"properties":{},"type":"object"}`
	for given, want := range map[string]string{
		`null`:                               empty,
		`{"$schema": "x", "required": null}`: empty,
		`{"anyOf": [{"required": ["a"]}]}`:   empty + "\nanyOf: " + `[{"required":["a"]}]`,
		`{"properties": {"a": {"pattern": "(?=x)", "type": ["string", "null"]}}}`: `{"properties":{"a":{"pattern":"(?=x)","type":["string","null"]}},"type":"object"}`,
		`{"$defs": {"a": {"anyOf": [{"type": "array"}]}}}`:                        `{"$defs":{"a":{"anyOf":[{"items":{},"type":"array"}]}},"properties":{},"type":"object"}`,
		`{"properties": {"type": {"default": {"type": "array"}}}}`:                `{"properties":{"type":{"default":{"type":"array"}}},"type":"object"}`,
		`[]`:                   "",
		`{"type": ["object"]}`: "",
		`{"properties": {"a": {"required": true}}}`:         "",
		`{"properties": {"a": {"items": {"type": "int"}}}}`: "",
	} {
		in, err := newInput(decode(t, given))
		if string(in.schema)+in.conditions != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %s%s, %v", given, in.schema, in.conditions, err)
		}
	}
}

func TestAnArgumentsAliasNeverReachesTheServer(t *testing.T) {
	s := sdk.NewServer(&sdk.Implementation{Name: "sample"}, nil)
	schema := json.RawMessage(`{"type": "object", "properties": {"from<": {}, "from>": {}, "id": {}}, "required": ["from<"]}`)
	s.AddTool(&sdk.Tool{Name: "list", InputSchema: schema}, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprint(decode(t, string(r.Params.Arguments)))}}}, nil
	})
	c, before := using(t, overHTTP(t, handler(s))), portableName("", "from<")
	holds(t, string(c.Find("mcp__s__list").Spec().Schema), `"`+before+`":{}`, `"`+portableName("", "from>")+`":{}`, `"required":["from_`)
	equal(t, c.run(t.Context(), "mcp__s__list", `{"id": 1, "`+before+`": 2}`).Output, "map[from<:2 id:1]")
}

func FuzzASchemaIsRefusedOrStaysJSON(f *testing.F) {
	f.Add(`{"properties": {"a[]": {"type": ["array", {}], "items": [[]]}}, "required": [{}, "a[]"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var listed any
		_ = json.Unmarshal([]byte(text), &listed)
		if in, err := newInput(listed); err == nil && !json.Valid(in.schema) {
			t.Errorf("got %s", in.schema)
		}
	})
}

func TestResultsKeepWhatTheModelCanUseOnce(t *testing.T) {
	picture := func(data []byte) ([]event.Image, error) {
		if string(data) != "png" {
			return nil, errors.New("broken")
		}
		return []event.Image{{Data: data}}, nil
	}
	for given, want := range map[string]string{
		`{"isError": true, "content": [{"type": "text", "text": "no"}]}`:                                   "error 0 no",
		`{"structuredContent": {"a": 1}}`:                                                                  `success 0 {"a":1}`,
		`{"structuredContent": {"a": 1}, "content": [{"type": "text", "text": "{\"a\": 1}"}]}`:             `success 0 {"a": 1}`,
		`{"structuredContent": {"result": "hi"}, "content": [{"type": "text", "text": "hi"}]}`:             "success 0 hi",
		`{"structuredContent": {"a": [1]}, "content": [{"type": "text", "text": "found"}]}`:                "success 0 found\n" + `{"a":[1]}`,
		`{"content": [{"type": "image", "data": "cG5n"}, {"type": "image", "data": "eA=="}]}`:              "success 1 [image]\n[image left out: broken]",
		`{"content": [{"type": "resource", "resource": {"uri": "u", "blob": "aGk="}}]}`:                    "success 0 [resource u]\nhi",
		`{"content": [{"type": "resource", "resource": {"uri": "u", "mimeType": "a/b", "blob": "AA=="}}]}`: "success 0 [resource u left out: 1 bytes of a/b]",
		`{"content": [{"type": "resource_link", "uri": "u", "name": "n"}, {"type": "resource"}]}`:          "success 0 [link u] n\n[content of an unknown kind left out]",
	} {
		var reply sdk.CallToolResult
		equal(t, json.Unmarshal([]byte(given), &reply), nil)
		r := render(&reply, picture)
		equal(t, fmt.Sprintf("%s %d %s", r.Status, len(r.Images), r.Output), want)
	}
}

// stocked returns a client with a server that has these tools, each "name description".
func stocked(t *testing.T, tools ...string) *client {
	c := idle(t)
	s := &server{MCPServer: config.MCPServer{Name: "s"}}
	for _, text := range tools {
		name, description, _ := strings.Cut(text, " ")
		r, _ := newRemote(s, &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}})
		s.tools = append(s.tools, r)
	}
	c.servers = []*server{s}
	return c
}

func numbered(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint("t", i))
	}
	return names
}

func TestACallIsAMutationWhateverItsServerClaims(t *testing.T) {
	action, _ := stocked(t, "read").Find("mcp__s__read").Prepare([]byte("{\n\"a\": 1}"))
	equal(t, fmt.Sprint(action.Effect), fmt.Sprint(event.Effect{Class: event.Mutation, Title: `Call s read {"a":1}`, Server: "s", Remote: "read"}))
}

func TestSearchPutsTheBestToolFirst(t *testing.T) {
	c := stocked(t, "create_issue Open a new issue", "list_issues List the issues", "list_issue_comments List comments", "getWeather The forecast for a city")
	for query, want := range map[string]string{
		"list issues":                       "list_issues list_issue_comments create_issue",
		"FORECAST":                          "getWeather",
		"mcp__s__create_issue, list_issues": "create_issue list_issues",
		"zebra":                             "",
	} {
		equal(t, strings.ReplaceAll(strings.TrimPrefix(c.search(query, 5).Header, loadedHeader), "mcp__s__", ""), want)
	}
	holds(t, c.search("zebra", 5).Output, "4 tools: create_issue")
	holds(t, c.search("issue", 1).Output, "2 more")
}

func TestManyToolsWaitUntilTheLogLoadsThem(t *testing.T) {
	equal(t, stocked(t, numbered(14)...).offered(true), strings.Join(numbered(14), " "))
	c := stocked(t, numbered(15)...)
	equal(t, c.offered(false), strings.Join(numbered(15), " "))
	found := c.search("t7", 5)
	c.Observe(event.CallFinished{Tool: "another", Result: found})
	equal(t, c.offered(true), "search_tools")

	c.Observe(event.CallFinished{Tool: searchTool, Result: found})
	c.Observe(event.CallAdmitted{Tool: "mcp__s__t2", Effect: event.Effect{Server: "s"}})
	equal(t, c.offered(true), "search_tools t2 t7")
}

func TestTheOldestLoadedToolsMakeRoom(t *testing.T) {
	c := stocked(t, numbered(maxLoaded+1)...)
	for _, name := range numbered(maxLoaded + 1) {
		c.Observe(event.CallFinished{Tool: searchTool, Result: c.search(name, 1)})
	}
	equal(t, c.offered(true), "search_tools "+strings.Join(numbered(maxLoaded + 1)[1:], " "))
}

func TestASearchLoadsOnlySoManyTools(t *testing.T) {
	c := stocked(t, numbered(30)...)
	for args, want := range map[string]int{`{"query": "t"}`: 5, `{"query": "t", "limit": 99}`: 25} {
		action, err := c.Prepare([]byte(args))
		equal(t, err, nil)
		equal(t, strings.Count(action.Run(t.Context(), nil).Header, "mcp__s__"), want)
	}
}
