package config

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// Held is the settings that wait for the user's approval: a workspace's own, and
// those of other programs' files. It has no lines when nothing waits.
type Held struct {
	Lines []string // in full but for credentials, and safe for a terminal
	// Digest, as [Sources.Approved], lets exactly the workspace's own lines apply.
	// It is empty if none of them waits. [Loaded.ApproveForeign] is for the others.
	Digest string

	own    int        // how many of the lines are the workspace's own
	files  []heldFile // whose lines follow those
	wishes []wish
}

type heldFile struct {
	name   string
	counts map[string]int // by the first part of the key
}

// add holds an item from another program's file.
func (h *Held) add(file string, set setting) {
	if len(h.files) == 0 || h.files[len(h.files)-1].name != file {
		h.files = append(h.files, heldFile{file, map[string]int{}})
	}
	h.files[len(h.files)-1].counts[set.path[0]]++
	h.wishes = append(h.wishes, set.wishes(file)...)
	h.Lines = append(h.Lines, set.lines()[0]+" # from "+file)
}

// Summary says in one line what waits. It only counts what other programs'
// files hold, which can be hundreds of rules.
func (h Held) Summary() string {
	parts := slices.Clone(h.Lines[:h.own])
	for _, file := range h.files {
		var counts []string
		for _, kind := range [][2]string{{"hooks", "hook"}, {"mcp", "MCP server"}, {"permissions", "allow rule"}} {
			if n := file.counts[kind[0]]; n == 1 {
				counts = append(counts, "1 "+kind[1])
			} else if n > 1 {
				counts = append(counts, fmt.Sprintf("%d %ss", n, kind[1]))
			}
		}
		parts = append(parts, strings.Join(counts, ", ")+" in "+file.name)
	}
	return strings.Join(parts, "; ")
}

// screen returns those of a workspace's settings that may apply, and holds or
// warns of the rest.
func (l *Loaded) screen(s Sources, settings []setting) []setting {
	var free, held []setting
	var lines, exact []string
	for _, set := range settings {
		switch rule := set.key.Workspace; {
		case rule == Free, (rule == Tighten || rule == Lower) && !l.loosens(set):
			free = append(free, set)
		case rule == Approve, rule == Lower:
			held = append(held, set)
			lines, exact = append(lines, set.lines()...), append(exact, set.String())
		default:
			l.warn(s.workspaceFile(), "ignored: "+refusal("loosen", set.path))
		}
	}
	digest := digestOf(strings.Join(exact, "\n"))
	if digest == s.Approved {
		return append(free, held...)
	}
	if slices.ContainsFunc(held, l.changes) {
		l.Held = Held{Lines: lines, Digest: digest, own: len(lines)}
		for _, set := range held {
			l.Held.wishes = append(l.Held.wishes, set.wishes(s.workspaceFile())...)
		}
	}
	for _, set := range held {
		if servers, ok := set.value.Interface().([]MCPServer); ok {
			l.heldServers = servers
		}
	}
	return free
}

func refusal(verb string, path []string) string {
	return fmt.Sprintf("a workspace cannot %s %s; set it in your user config or with -c", verb, formatPath(path))
}

// lines shows a setting for approval, a list that adds up one item to a line.
func (s setting) lines() (lines []string) {
	if !s.key.Adds {
		return []string{s.String()}
	}
	for _, item := range s.value.Seq2() {
		line := formatPath(s.path) + " += " + s.key.Elem.format(item)
		if server, ok := item.Interface().(MCPServer); ok {
			line = server.approvalLine()
		}
		lines = append(lines, line)
	}
	return lines
}

func (l *Loaded) changes(s setting) bool {
	if s.key.Adds {
		return s.value.Len() > 0
	}
	return !reflect.DeepEqual(s.value.Interface(), schema().get(l.root(), s.path).Interface())
}

func (l *Loaded) loosens(s setting) bool {
	return s.key.looseness(s.value) > s.key.looseness(schema().get(l.root(), s.path))
}

// looseness orders the values of a limit, a switch or a choice of words.
func (k *Key) looseness(v reflect.Value) float64 {
	switch {
	case k.Kind == String:
		return float64(slices.Index(k.OneOf, v.String()))
	case k.Unlimited && v.IsZero():
		return math.Inf(1)
	case v.IsZero():
		return 0
	case k.Kind == Boolean:
		return 1
	}
	return v.Convert(reflect.TypeFor[float64]()).Float()
}
