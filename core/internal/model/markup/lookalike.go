package markup

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/repair"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// callShapes match text that tries to call a tool, and capture the name.
var callShapes = sync.OnceValue(func() []*regexp.Regexp {
	const name = `([A-Za-z][\w.-]*)`
	var shapes []*regexp.Regexp
	for _, shape := range []string{
		`\{\s*["']?(?:name|tool|tool_name|function|action)["']?\s*:\s*["']` + name + `["']\s*,\s*["']?(?:arg|param|input|action_input)`,
		`<(?:tool_call>\s*\[?|function=|(?:invoke|tool|function|tool_call) name=["'])` + name + `\s*["'>(<{\n]`,
		`(?im)^\W{0,3}(?:action|tool|tool[ _]call|calling tool|called tool): ?` + name + `(?:\s*[({\]]|\s+(?:action input|arg|with))`,
		// These are ordinary code and XML unless the name is just that of one of ours.
		`(?m)^\[?(?:functions\.)?([a-z]+_\w+)(?:\(\s*(?:\w+\s*[=:]|["'{])|:?\s*\{\s*")`,
		`(?m)^<([a-z]+_\w+)(?:>\s*[<{]| \w+=")`,
	} {
		shapes = append(shapes, regexp.MustCompile(shape))
	}
	return shapes
})

// closingCall matches a call with named arguments that ends a reply, even inside a sentence.
var closingCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b([a-z]+_\w+)\(\s*\w+\s*=.*\)\W*$`)
})

// looksLikeCall reports whether text tries to call a tool in none of the forms.
// What is quoted counts only if the reply is nothing else, or announces that
// the model is about to act.
func looksLikeCall(text string, tools []event.ToolSpec) bool {
	if !strings.ContainsAny(text, "{(<:") {
		return false
	}
	prose := unquoted(text)
	if strings.TrimSpace(prose) != "" && !announcesAction(prose) {
		text = prose
	}
	if strings.Contains("\n"+prose, "\n<tool_response>") {
		return true // The model has made up a result.
	}
	if !mentionsTool(text, tools) {
		return false // which spares most replies the compiling of the shapes
	}
	shapes := callShapes()
	if announcesAction(prose) {
		shapes = append(slices.Clip(shapes), closingCall())
	}
	for _, shape := range shapes {
		for _, match := range shape.FindAllStringSubmatch(text, maxMisses) {
			if _, ok := repair.Name(match[1], tools); ok {
				return true
			}
		}
	}
	return false
}

// mentionsTool reports whether text has a tool's name, or a key or tag that precedes one.
func mentionsTool(text string, tools []event.ToolSpec) bool {
	has := func(word string) bool { return strings.Contains(text, word) }
	return slices.ContainsFunc(tools, func(t event.ToolSpec) bool { return has(t.Name) }) ||
		slices.ContainsFunc([]string{`name"`, "name'", "name=", "<tool_call>", "<function="}, has)
}

// announcesAction reports whether prose says that its author is about to do something.
func announcesAction(prose string) bool {
	prose = " " + plain.Line(strings.ToLower(strings.ReplaceAll(prose, "’", "'")))
	prose = strings.ReplaceAll(prose, "let me know", "")
	has := func(phrase string) bool { return strings.Contains(prose, phrase) }
	return slices.ContainsFunc([]string{" i'll ", " i will ", " i need to ", " i'm going to ", " let me ", " let's "}, has) &&
		!slices.ContainsFunc([]string{"example", " show ", "explain", "looks like", "look like"}, has)
}

// quotesLine reports whether a line that starts like this is a quotation or indented code.
func quotesLine(start string) bool {
	start = start[:min(len(start), len("    "))]
	return start == "    " || strings.HasPrefix(start, "\t") || strings.HasPrefix(strings.TrimLeft(start, " "), ">")
}

// unquoted returns text without its code spans, fences and quotations.
func unquoted(text string) string {
	var c code
	var prose strings.Builder
	for line := range strings.Lines(text) {
		quoted := quotesLine(line)
		for i := range len(line) {
			if b := line[i]; b == '\n' || !quoted && b != '`' && b != '~' && !c.quotes(b) {
				prose.WriteByte(b)
			}
			c.read(line[i : i+1])
		}
	}
	return prose.String()
}
