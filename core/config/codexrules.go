package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// maxPrefixes bounds the commands that one rule's alternatives multiply into.
const maxPrefixes = 1000

// codexLists gives the list of rules for each of Codex's decisions.
var codexLists = map[string]string{"": "allow", "allow": "allow", "prompt": "ask", "forbidden": "deny"}

// codexRules reads the calls of prefix_rule in a .rules file. The file is a
// Starlark program, of which only calls with literal arguments are understood.
func (r *foreignReader) codexRules() {
	data, err := smallfile.Read(r.path)
	if err != nil {
		r.Warnings = append(r.Warnings, err.Error())
		return
	}
	for _, statement := range statements(strings.ReplaceAll(string(smallfile.Text(data)), "\r", "\n")) {
		rule, err := parsePrefixRule(statement)
		if err != nil {
			r.warn(r.path, fmt.Sprintf("%s does not apply: %v", shorten(quote(strings.Join(statement, " "))), err))
			continue
		}
		var own []string
		for _, prefix := range rule.prefixes {
			own = append(own, "exec_command("+prefix+"*)")
		}
		r.addRules(rule.list, strings.TrimSpace(rule.prefixes[0]), own, r.sources.checkEach(own))
	}
}

// statements splits Starlark into statements, and those into tokens. A string
// keeps its quotes.
func statements(text string) (all [][]string) {
	var tokens []string
	depth := 0
	for text += "\n"; text != ""; {
		token := text[:tokenLength(text)]
		text = text[len(token):]
		switch {
		case token == "\n" && depth <= 0 && len(tokens) > 0:
			all, tokens, depth = append(all, tokens), nil, 0
		case token[0] == '#' || strings.TrimSpace(token) == "":
		default:
			tokens = append(tokens, token)
			switch token {
			case "(", "[", "{":
				depth++
			case ")", "]", "}":
				depth--
			}
		}
	}
	if len(tokens) > 0 {
		all = append(all, tokens)
	}
	return all
}

// tokenLength measures the first token of text, which ends in a newline.
func tokenLength(text string) int {
	switch first := text[0]; first {
	case '#':
		return strings.IndexByte(text, '\n')
	case '"', '\'':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case first:
				return i + 1
			}
		}
		return len(text)
	}
	return max(1, strings.IndexFunc(text, func(r rune) bool { return !isAlphanumeric(r) && r != '_' }))
}

// A prefixRule is a decision on the commands that start in certain ways. Each
// prefix is quoted for a shell, and ends in a space.
type prefixRule struct {
	list     string
	prefixes []string
}

var errNotLiteral = errors.New("vtcode reads only calls of prefix_rule with literal arguments")

func parsePrefixRule(tokens []string) (rule prefixRule, err error) {
	if len(tokens) < 3 || tokens[0] != "prefix_rule" || tokens[1] != "(" || tokens[len(tokens)-1] != ")" {
		return rule, errNotLiteral
	}
	decision := ""
	for _, argument := range splitAtCommas(tokens[2 : len(tokens)-1]) {
		if len(argument) < 3 || argument[1] != "=" {
			return rule, errNotLiteral
		}
		switch argument[0] {
		case "pattern":
			rule.prefixes, err = prefixes(argument[2:])
		case "decision":
			decision, err = stringLiteral(argument[2:])
		}
		if err != nil {
			return rule, err
		}
	}
	rule.list = codexLists[decision]
	if rule.list == "" || len(rule.prefixes) == 0 {
		return rule, errors.New("it needs a pattern, and a decision of allow, prompt or forbidden")
	}
	return rule, nil
}

// prefixes spells out a list whose items are words, or lists of alternatives.
func prefixes(pattern []string) ([]string, error) {
	places, ok := listItems(pattern)
	if !ok || len(places) == 0 {
		return nil, errNotLiteral
	}
	all := []string{""}
	for _, place := range places {
		choices, ok := listItems(place)
		if !ok {
			choices = [][]string{place}
		}
		if len(all)*len(choices) > maxPrefixes {
			return nil, fmt.Errorf("it stands for over %d commands", maxPrefixes)
		}
		var longer []string
		for _, choice := range choices {
			word, err := stringLiteral(choice)
			if err != nil {
				return nil, err
			}
			for _, start := range all {
				longer = append(longer, start+shellWord(word)+" ")
			}
		}
		all = longer
	}
	return all, nil
}

func listItems(tokens []string) (items [][]string, ok bool) {
	if len(tokens) < 2 || tokens[0] != "[" || tokens[len(tokens)-1] != "]" {
		return nil, false
	}
	return splitAtCommas(tokens[1 : len(tokens)-1]), true
}

// splitAtCommas leaves alone the commas in brackets.
func splitAtCommas(tokens []string) (parts [][]string) {
	start, depth := 0, 0
	for i, token := range tokens {
		switch {
		case token == "[" || token == "(":
			depth++
		case token == "]" || token == ")":
			depth--
		case token == "," && depth == 0:
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	if start < len(tokens) {
		parts = append(parts, tokens[start:])
	}
	return parts
}

func stringLiteral(tokens []string) (string, error) {
	if len(tokens) != 1 {
		return "", errNotLiteral
	}
	literal := tokens[0]
	if len(literal) > 1 && literal[0] == '\'' {
		literal = `"` + strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`).Replace(literal[1:len(literal)-1]) + `"`
	}
	text, err := strconv.Unquote(literal)
	if err != nil {
		return "", errNotLiteral
	}
	return text, nil
}

func shellWord(word string) string {
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("-_./:=@+,", r) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
