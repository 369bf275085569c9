package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A wordKind says how much of a word's value is known. A word has the highest
// kind of its pieces.
type wordKind int

const (
	literal  wordKind = iota
	pattern           // a glob or braces: any number of words with a known start
	status            // holds an exit code, such as $?
	variable          // holds $NAME or the like
	computed          // its expansion can run commands or assign
)

// A word is an argument before expansion.
type word struct {
	kind  wordKind
	text  string // without quotes, and with expansions as typed
	typed string
	fixed int // how much of a pattern's text precedes its first wildcard
}

// word reads w, and walks any commands within it.
func (a *analysis) word(w *syntax.Word) word {
	if text := w.Lit(); text != "" && !strings.ContainsAny(text, `\*?[{~`) {
		return word{text: text, typed: text}
	}
	s := speller{analysis: a, wildcard: -1}
	s.add(w.Parts, false)
	out := word{kind: s.kind, text: string(s.text), typed: a.typed(w), fixed: s.wildcard}
	if s.wildcard >= 0 && isPattern(out.text[s.wildcard:]) {
		out.kind = max(out.kind, pattern)
	}
	if user, _, _ := strings.Cut(out.text, "/"); strings.HasPrefix(out.typed, "~") && user != "~" {
		out.kind = max(out.kind, variable)
	}
	return out
}

// isPattern tells wildcards from the likes of [, {} and HEAD@{1}.
func isPattern(text string) bool {
	return strings.ContainsAny(text, "*?]") ||
		strings.Contains(text, "}") && (strings.Contains(text, ",") || strings.Contains(text, ".."))
}

// speller gathers the text of a word.
type speller struct {
	analysis *analysis
	text     []byte
	kind     wordKind
	wildcard int // where the first unquoted one is, or -1
}

func (s *speller) add(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			s.addText(p.Value, quoted)
		case *syntax.SglQuoted:
			s.text = append(s.text, p.Value...)
			if p.Dollar { // escapes can spell anything, and plain sh ends the string elsewhere
				s.kind = max(s.kind, variable)
			}
		case *syntax.DblQuoted:
			s.add(p.Parts, true)
			if p.Dollar {
				s.kind = max(s.kind, variable)
			}
		default:
			typed := s.analysis.typed(part)
			kind := expansionKind(part, typed)
			if kind == computed {
				s.analysis.opaque(part)
			}
			s.text, s.kind = append(s.text, typed...), max(s.kind, kind)
		}
	}
}

func (s *speller) addText(text string, quoted bool) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0):
			i++
		case !quoted && s.wildcard < 0 && strings.IndexByte("*?[{", c) >= 0:
			s.wildcard = len(s.text)
		}
		s.text = append(s.text, text[i])
	}
}

func expansionKind(part syntax.WordPart, typed string) wordKind {
	p, ok := part.(*syntax.ParamExp)
	switch {
	case listed("$? ${?} ${PIPESTATUS[0]} ${PIPESTATUS[@]}", typed):
		return status
	case ok && p.Param != nil && (p.Short || typed == "${"+p.Param.Value+"}"):
		return variable
	default:
		return computed
	}
}

func highestKind(words []word) wordKind {
	kind := literal
	for _, w := range words {
		kind = max(kind, w.kind)
	}
	return kind
}

func texts(words []word) []string {
	out := make([]string, len(words))
	for i, w := range words {
		out[i] = w.text
	}
	return out
}
