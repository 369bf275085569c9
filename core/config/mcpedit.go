package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// AddServer adds a server to the file that [Set] would write, in the same
// manner, and returns that file's path.
func AddServer(s Sources, local bool, server MCPServer) (path string, err error) {
	refuse := func(err error) error {
		return fmt.Errorf("cannot add the MCP server %s: %w", shorten(quote(server.Name)), err)
	}
	if len(server.Args) == 0 {
		server.Args = nil // as the file will read
	}
	if err := server.check(); err != nil {
		return "", refuse(err)
	}
	if user := newLoaded(); local && user.loadUser(s) == nil && slices.ContainsFunc(user.Settings.MCP.Providers, named(server.Name)) {
		return "", refuse(errTaken)
	}
	return editServers(s, local, func(file string, text []byte, servers []MCPServer) ([]MCPServer, []byte, error) {
		if slices.ContainsFunc(servers, named(server.Name)) {
			return nil, nil, refuse(fmt.Errorf("%s already has one; remove that first", file))
		}
		return append(servers, server), appendSection(text, server), nil
	})
}

// RemoveServer undoes [AddServer].
func RemoveServer(s Sources, local bool, name string) (path string, err error) {
	return editServers(s, local, func(file string, text []byte, servers []MCPServer) ([]MCPServer, []byte, error) {
		i := slices.IndexFunc(servers, named(name))
		if i < 0 {
			return nil, nil, fmt.Errorf("%s has no MCP server %s; --local edits the workspace's %s, and %s is edited by hand", file, shorten(quote(name)), fileName, serversFileName)
		}
		return slices.Delete(servers, i, i+1), cutSection(text, i), nil
	})
}

// editServers has change give the file's new list of servers, and its new text
// on the assumption that each server is a section.
func editServers(s Sources, local bool, change func(file string, text []byte, servers []MCPServer) ([]MCPServer, []byte, error)) (string, error) {
	return revise(s, local, func(file string, text []byte) ([]byte, error) {
		var d decoder
		old, rest, err := splitServers(&d, file, text)
		if err != nil {
			return nil, err
		}
		want, edited, err := change(file, text, old)
		if err != nil {
			return nil, err
		}
		list := setting{serversPath(), serversKey(), reflect.ValueOf(want)}
		got, gotRest, err := splitServers(new(decoder), file, edited)
		if err == nil && reflect.DeepEqual(gotRest, rest) && list.key.format(reflect.ValueOf(got)) == list.key.format(list.value) {
			return edited, nil
		}
		// The servers are one inline list, which is rewritten whole.
		if len(d.unknown) > 0 {
			return nil, errors.New(file + ": " + unknownKey(d.unknown[0]))
		}
		return edit(file, text, list)
	})
}

// splitServers returns a file's servers, and all that it holds apart from them.
func splitServers(d *decoder, file string, text []byte) (servers []MCPServer, rest map[string]any, err error) {
	if rest, err = parseFile(file, text); err != nil {
		return nil, nil, err
	}
	table, _ := rest["mcp"].(map[string]any)
	raw, ok := table["providers"]
	delete(table, "providers")
	if len(table) == 0 {
		delete(rest, "mcp")
	}
	if !ok {
		return nil, rest, nil
	}
	v, err := d.value(serversKey(), serversPath(), raw)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	return v.Interface().([]MCPServer), rest, nil
}

func appendSection(text []byte, server MCPServer) []byte {
	e := editor{text: text}
	lines := []string{e.gap() + "[[" + formatPath(serversPath()) + "]]"}
	for _, field := range serversKey().Elem.leaves(nil, reflect.ValueOf(server)) {
		if !field.unset() {
			lines = append(lines, field.String())
		}
	}
	return slices.Concat(text, e.withLineEnds(strings.Join(lines, "\n")+"\n"))
}

// cutSection removes the nth server's section, with its own tables and the
// blank line above it. Comments above and below it stay.
func cutSection(text []byte, nth int) []byte {
	e := editor{text: text}
	var kept []byte
	var p unstable.Parser
	from, index, inside := 0, -1, false
	for p.Reset(text); p.NextExpression(); {
		n := p.Expression()
		if n.Kind == unstable.KeyValue {
			if inside {
				from = e.lineEnd(int(n.Raw.Offset + n.Raw.Length))
			}
			continue
		}
		header := formatPath(keyOf(n)) + "."
		if header == "mcp.providers." {
			index++
		}
		inside = index == nth && strings.HasPrefix(header, "mcp.providers.")
		if inside {
			above := text[from : bytes.LastIndexByte(text[:keyEnd(n)], '\n')+1]
			if blank := e.withLineEnds("\n"); bytes.HasSuffix(append([]byte("\n"), above...), append([]byte("\n"), blank...)) {
				above = bytes.TrimSuffix(above, blank)
			}
			kept, from = append(kept, above...), e.lineEnd(keyEnd(n))
		}
	}
	return append(kept, text[from:]...)
}
