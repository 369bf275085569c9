package repair

import (
	"encoding/json"
	"fmt"
	"strings"
)

// arguments returns a call's arguments as a JSON object if they plainly are one,
// and otherwise as they came. It never completes arguments that were cut off.
func arguments(args string) string {
	text := strings.TrimSpace(args)
	if strings.HasPrefix(text, `"`) {
		_ = json.Unmarshal([]byte(text), &text) // a failure leaves the quote, which is refused below
		text = strings.TrimSpace(text)
	} else if json.Valid([]byte(text)) {
		return args
	}
	if object, rest, ok := CutJSON(text); ok && rest == "" && object[0] == '{' {
		return object
	}
	return args
}

// CutJSON reads the object or list that text starts with. It allows trailing
// commas, and raw line breaks and tabs in strings, and returns strict JSON.
// If the value never ends, rest is empty and ok is false.
func CutJSON(text string) (value, rest string, ok bool) {
	if strings.IndexAny(text, "{[") != 0 {
		return "", text, false
	}
	var strict []byte
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		b := text[i]
		switch {
		case inString && b == '\\' && i+1 < len(text):
			strict = append(strict, b)
			i++
			b = text[i]
		case inString && b < ' ':
			strict = fmt.Appendf(strict, `\u%04x`, b)
			continue
		case b == '"':
			inString = !inString
		case inString:
		case b == ',' && closes(text[i+1:]):
			continue
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		}
		strict = append(strict, b)
		if depth == 0 {
			return string(strict), text[i+1:], json.Valid(strict)
		}
	}
	return "", "", false
}

func closes(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return strings.HasPrefix(text, "}") || strings.HasPrefix(text, "]")
}

// Encode returns v as JSON, with <, > and & left as a model would write them.
func Encode[T string | map[string]json.RawMessage](v T) string {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // strings and valid JSON always encode
	return strings.TrimSpace(text.String())
}
