package claude

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// A Rule is a permission rule in Claude Code's form, Tool or Tool(pattern).
type Rule struct {
	// Pattern is empty if the rule covers every call.
	Tool, Pattern string
}

// ParseRule splits a rule. Text that is not well formed becomes a tool's name.
func ParseRule(text string) Rule {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\u00a0", " ")) // as copied from a web page
	tool, rest, open := strings.Cut(text, "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	if !open || !closed {
		return Rule{Tool: text}
	}
	pattern = strings.TrimSpace(pattern)
	if pattern == "*" {
		pattern = ""
	}
	return Rule{strings.TrimSpace(tool), pattern}
}

// A List is the list of rules that a rule stands in.
type List int

// The lists. Claude Code reads a path more widely in those that restrict.
const (
	Allow List = iota
	Ask
	Deny
)

// ErrNoSuchTool says that a rule is about something that vtcode does not have.
var ErrNoSuchTool = errors.New("vtcode has no such tool")

// Translate returns the rules of vtcode that say the same. A path that starts
// with one slash is taken from the folder anchor, or if that is empty from the
// workspace.
func (r Rule) Translate(list List, anchor string) ([]string, error) {
	switch r.Tool {
	case "Bash":
		return []string{withPattern("exec_command", commandPattern(r.Pattern))}, nil
	case "Read", "Grep", "Glob", "LS", "Edit", "MultiEdit", "Write", "NotebookEdit":
		return r.translateFile(list, anchor)
	case "WebFetch":
		host := strings.TrimSpace(strings.TrimPrefix(r.Pattern, "domain:"))
		if host == "*" {
			host = ""
		}
		return []string{withPattern("web_fetch", host)}, nil
	}
	own := OwnTools(r.Tool)
	server, isMCP := strings.CutPrefix(r.Tool, "mcp__")
	switch {
	case own == nil && !isMCP && r.Tool != "*":
		return nil, ErrNoSuchTool
	case r.Pattern != "":
		return nil, errors.New("vtcode cannot match this tool's arguments")
	case own != nil:
		return own, nil
	}
	server, _, namesTool := strings.Cut(server, "__")
	switch {
	case list == Allow && strings.Contains(server, "*"):
		return nil, errors.New("an allow rule must name its tool or server")
	case isMCP && !namesTool && !strings.HasSuffix(server, "*"):
		return []string{r.Tool + "__*"}, nil
	}
	return []string{r.Tool}, nil
}

func withPattern(tool, pattern string) string {
	if pattern == "" {
		return tool
	}
	return tool + "(" + pattern + ")"
}

func commandPattern(pattern string) string {
	pattern = strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(pattern)
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		return strings.TrimSpace(prefix) + " *"
	}
	return pattern
}

func (r Rule) translateFile(list List, anchor string) ([]string, error) {
	if strings.HasPrefix(r.Pattern, "!") {
		return nil, errors.New("vtcode has no exceptions to a rule")
	}
	path := pathPattern(r.Pattern, list, anchor)
	read, edit := withPattern("read_file", path), withPattern("edit_file", path)
	switch r.Tool {
	case "Read":
		if list == Deny && path != "" { // what cannot be read cannot be changed either
			return []string{read, edit}, nil
		}
		return []string{read}, nil
	case "Grep", "Glob", "LS":
		if path == "" {
			return []string{"code_search"}, nil
		}
		return []string{read}, nil
	case "NotebookEdit":
		if path == "" {
			return []string{"edit_file(*.ipynb)"}, nil
		}
	case "MultiEdit":
		if path == "" && list != Allow { // it leaves the model its other ways to edit
			return nil, ErrNoSuchTool
		}
	}
	return []string{edit}, nil
}

func pathPattern(pattern string, list List, anchor string) string {
	switch {
	case pattern == "~" || strings.HasPrefix(pattern, "~/") || strings.HasPrefix(pattern, "//"):
		return pattern
	case strings.HasPrefix(pattern, "/") && anchor != "":
		return fromRoot(anchor) + pattern
	}
	// A lone name is found at any depth, and so is a lone folder that is restricted.
	pattern = strings.TrimPrefix(pattern, "./")
	if folder, ok := strings.CutSuffix(pattern, "/**"); ok && list != Allow && !strings.Contains(folder, "/") && strings.Trim(folder, ".*") != "" {
		return "**/" + pattern
	}
	return pattern
}

// fromRoot spells a folder as the start of a pattern.
func fromRoot(dir string) string {
	dir = strings.TrimPrefix(dir, filepath.VolumeName(dir))
	return "/" + strings.TrimSuffix(filepath.ToSlash(fspath.Pattern{Base: dir, Glob: "*"}.String()), "/*")
}
