package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The kinds of [Entry].
const (
	RuleEntry   = "rule"
	HookEntry   = "hook"
	ServerEntry = "server"
)

// An Entry is a permission rule, a hook or an MCP server, with the file or the
// flag that set it. Its texts are safe for a terminal.
type Entry struct{ Kind, Text, Source string }

// InForce lists the rules, then the hooks, then the servers.
func (l Loaded) InForce(s Sources) []Entry {
	var entries []Entry
	for _, kind := range []string{RuleEntry, HookEntry} {
		for _, added := range l.added {
			for _, text := range added.describe(kind) {
				entries = append(entries, Entry{kind, text, added.from.source(s)})
			}
		}
	}
	for _, server := range l.Settings.MCP.Providers {
		entries = append(entries, Entry{ServerEntry, server.Name + ": " + server.Target(), l.serverSource(s, server.Name)})
	}
	return entries
}

// An addition is what one layer added to a list.
type addition struct {
	setting
	from layer
}

func (from layer) source(s Sources) string {
	if from.file == "" {
		return from.name
	}
	return s.show(from.file)
}

func (l Loaded) serverSource(s Sources, name string) string {
	for _, added := range slices.Backward(l.added) {
		if servers, _ := added.value.Interface().([]MCPServer); !slices.ContainsFunc(servers, named(name)) {
			continue
		}
		if added.from.file == s.workspaceFile() && l.inServersFile[name] {
			return serversFileName
		}
		return added.from.source(s)
	}
	return ""
}

// describe returns a line for each item of a kind that the setting adds.
func (s setting) describe(kind string) (lines []string) {
	list := s.path[len(s.path)-1]
	switch items := s.value.Interface().(type) {
	case []string:
		if _, isRule := ruleLists[list]; isRule && kind == RuleEntry {
			for _, rule := range items {
				lines = append(lines, list+" "+escape(rule))
			}
		}
	case []HookGroup:
		for _, group := range items {
			for _, hook := range group.Hooks {
				when := strings.TrimSpace(list + " " + cmp.Or(hook.If, group.Matcher))
				if kind == HookEntry {
					lines = append(lines, escape(fmt.Sprintf("%s: %s", when, hook.Command)))
				}
			}
		}
	}
	return lines
}
