package search

import "bytes"

// A rank says how likely a line is to be what was sought. The lowest comes first.
type rank int

const (
	definition rank = iota // it declares a name that matches
	signature              // it declares some other name, or a variable
	mention
)

// maxHead is how far into a line a declared name is looked for.
const maxHead = 200

// rank judges a matching line, which has a needle at the offset at if the query
// has needles, by the keywords that start declarations in common languages.
func (q *query) rank(line []byte, at int) rank {
	rest, best := bytes.TrimLeft(line[:min(len(line), maxHead)], " \t"), mention
	indented := len(rest) < min(len(line), maxHead)
	for {
		word, after := cutWord(rest)
		switch string(word) {
		case "func", "fn", "def", "function", "fun", "sub", "class", "struct", "enum", "interface", "trait", "type",
			"typedef", "union", "record", "object", "module", "namespace", "protocol", "macro_rules", "#define", "impl":
			best = definition
		case "const", "var", "let", "val", "static", "public", "private", "protected":
			best = min(best, signature)
			if !indented {
				best = definition
			}
		case "export", "default", "pub", "async", "abstract", "final", "extern", "unsafe", "inline", "internal", "override", "data", "mut":
		default:
			return q.judge(best, line[:min(len(line), maxHead)], rest, at)
		}
		// Go's receiver, or Rust's pub(crate).
		after = bytes.TrimLeft(after, " \t*!")
		if bytes.HasPrefix(after, []byte("(")) {
			_, after, _ = bytes.Cut(after, []byte(")"))
		} else if name, _ := cutWord(after); len(name) == 0 {
			return mention // the keyword is itself a name, as in "type: x"
		}
		rest = bytes.TrimLeft(after, " \t")
	}
}

// judge ranks a line whose keywords suggest best, and leave rest of head.
func (q *query) judge(best rank, head, rest []byte, at int) rank {
	if best != definition {
		return best
	}
	name, _ := cutWord(rest)
	end := len(head) - len(rest) + len(name)
	// A receiver is not the name, but "func Name" and "Name(" are queries for it.
	receiver := bytes.IndexByte(head[:len(head)-len(rest)], ')')
	if at < end && (at > receiver || q.re.Match(name)) || at <= end && !q.certain && q.re.Match(head[:min(end+1, len(head))]) {
		return definition
	}
	return signature
}

func cutWord(text []byte) (word, rest []byte) {
	n := 0
	for n < len(text) && (text[n] >= 0x80 || text[n] == '_' || text[n] == '#' || text[n] == '$' ||
		'0' <= text[n] && text[n] <= '9' || 'a' <= text[n]|0x20 && text[n]|0x20 <= 'z') {
		n++
	}
	return text[:n], text[n:]
}
