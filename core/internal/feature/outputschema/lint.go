package outputschema

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

var (
	typeNames = []string{"array", "boolean", "integer", "null", "number", "object", "string"}
	// The values of these keywords are data, and those of the next are schemas by name.
	dataKeywords  = []string{"const", "default", "enum", "examples"}
	namedKeywords = []string{"$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"}
	// These apply other schemas to the same value, not to a part of it.
	inPlaceKeywords = []string{"allOf", "anyOf", "dependencies", "dependentSchemas", "else", "if", "not", "oneOf", "then"}
)

// lint finds what the validator lets through: a misspelt type, which no answer
// could have, and a circle of references, on which it would overflow the stack.
func lint(root map[string]any) error {
	g := graph{next: map[string][]string{}, documents: map[string]string{}, done: map[string]bool{}}
	if err := g.add("#", "#", root); err != nil {
		return err
	}
	for _, r := range g.references {
		document, fragment, _ := strings.Cut(r.to, "#")
		if document != "" {
			r.base = g.documents[document]
			if r.base == "" {
				return fmt.Errorf(`the reference %.200q must start with "#", or be spelt as an "$id" is`, r.to)
			}
		}
		fragment, _ = url.PathUnescape(fragment) // resolving has refused a bad one
		if fragment != "" && fragment[0] != '/' {
			fragment = "#" + fragment
		}
		g.link(r.from, r.base+fragment)
	}
	for _, at := range slices.Sorted(maps.Keys(g.next)) {
		if g.circles(at) {
			return fmt.Errorf("the references at %.200s go round in a circle", at)
		}
	}
	return nil
}

// A graph leads from each schema to those that apply in its place. A schema is
// named by its JSON pointer, and an anchor by its document's pointer, "#" and itself.
type graph struct {
	next       map[string][]string
	documents  map[string]string // by "$id"
	references []reference
	done       map[string]bool // false while a name is being searched from
}

// A reference is in the document at base.
type reference struct{ from, base, to string }

func (g *graph) link(from, to string) { g.next[from] = append(g.next[from], to) }

func (g *graph) add(at, base string, node any) error {
	schema, _ := node.(map[string]any)
	id, _ := schema["$id"].(string)
	document, anchor, _ := strings.Cut(id, "#")
	if document != "" {
		g.documents[document], base = at, at
	}
	for keyword, value := range schema {
		switch text, _ := value.(string); {
		case text != "" && (keyword == "$ref" || keyword == "$dynamicRef"):
			g.references = append(g.references, reference{at, base, text})
		case keyword == "$anchor" || keyword == "$dynamicAnchor":
			g.link(base+"#"+text, at)
		case keyword == "$id":
			g.link(base+"#"+anchor, at)
		}
		for path, child := range children(at+"/"+token(keyword), keyword, value) {
			if name, ok := child.(string); ok && keyword == "type" && !slices.Contains(typeNames, name) {
				return fmt.Errorf("%.200s is %.40q: use one of %s", path, name, strings.Join(typeNames, ", "))
			}
			if slices.Contains(inPlaceKeywords, keyword) {
				g.link(at, path)
			}
			if err := g.add(path, base, child); err != nil {
				return err
			}
		}
	}
	return nil
}

// children returns the schemas in a keyword's value, by their JSON pointers.
func children(at, keyword string, value any) map[string]any {
	found := map[string]any{}
	switch list, isList := value.([]any); {
	case slices.Contains(dataKeywords, keyword):
	case slices.Contains(namedKeywords, keyword):
		named, _ := value.(map[string]any)
		for name, child := range named {
			found[at+"/"+token(name)] = child
		}
	case isList:
		for i, child := range list {
			found[at+"/"+strconv.Itoa(i)] = child
		}
	default:
		found[at] = value
	}
	return found
}

// token returns a name as a JSON pointer spells it.
func token(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
}

func (g *graph) circles(at string) bool {
	if done, seen := g.done[at]; seen {
		return !done
	}
	g.done[at] = false
	g.done[at] = !slices.ContainsFunc(g.next[at], g.circles)
	return !g.done[at]
}
