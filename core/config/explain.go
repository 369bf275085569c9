package config

import (
	"fmt"
	"reflect"
	"strings"
)

// A wish is one thing that a file's held settings would do, in words.
type wish struct{ file, words string }

// Explain says in words what the held settings would do, under the name of each file.
// It is safe for a terminal.
func (h Held) Explain() string {
	var text strings.Builder
	for i, w := range h.wishes {
		if i == 0 || w.file != h.wishes[i-1].file {
			fmt.Fprintf(&text, "\n%s wants to:\n", escape(w.file))
		}
		fmt.Fprintf(&text, "• %s\n", w.words)
	}
	return strings.TrimSpace(text.String())
}

// Key identifies all that waits, so that a refusal can be remembered.
func (h Held) Key() string { return digestOf(h.Digest + strings.Join(h.Lines, "\n")) }

// wishes describes a setting of a file, and each item of a list that adds up.
func (s setting) wishes(file string) (wishes []wish) {
	add := func(format string, args ...any) { wishes = append(wishes, wish{file, fmt.Sprintf(format, args...)}) }
	if !s.key.Adds {
		add("Set %s to %s. %s", formatPath(s.path), s.key.format(s.value), s.key.Doc)
		return wishes
	}
	for _, item := range s.value.Seq2() {
		switch value := item.Interface().(type) {
		case MCPServer:
			add("%s", value.explain())
		case HookGroup:
			when := strings.ReplaceAll(s.path[len(s.path)-1], "_", " ")
			if value.Matcher != "" {
				when += " of " + escape(value.Matcher)
			}
			for _, hook := range value.Hooks {
				add("Run a command outside the sandbox, on %s: %s", when, escape(hook.Command))
			}
		default:
			switch name := formatPath(s.path); name {
			case "permissions.allow":
				add("Allow this without asking: %s", s.key.Elem.format(item))
			case "sandbox.allow_hosts":
				add("Let sandboxed commands connect to %s", s.key.Elem.format(item))
			default:
				add("Add %s to %s. %s", s.key.Elem.format(item), name, s.key.Doc)
			}
		}
	}
	return wishes
}

func (s MCPServer) explain() string {
	shown := s.masked(namesCredential)
	words := fmt.Sprintf("Start the MCP server %s outside the sandbox: %s", escape(s.Name), shown.Target())
	if s.Command == "" {
		words = fmt.Sprintf("Connect to the MCP server %s at %s", escape(s.Name), escape(shown.Endpoint))
	}
	rest := shown
	rest.Name, rest.Command, rest.Args, rest.Endpoint = "", "", nil, ""
	if others := strings.Trim(serversKey().Elem.format(reflect.ValueOf(rest)), "{ }"); others != "" {
		words += ", with " + others
	}
	if names := s.variables(); len(names) > 0 {
		words += ". It is given your $" + escape(strings.Join(names, ", $"))
	}
	return words
}
