package shell

import (
	"regexp"
	"strings"
	"sync"
)

// printingScript matches sed scripts that select, substitute and print, and so
// have no w, e or r.
var printingScript = sync.OnceValue(func() *regexp.Regexp {
	// Versions of sed differ on a delimiter between brackets, so none may be there.
	field := func(delimiter string) string {
		bracket := `\[\^?(?:[^][\\\n^` + delimiter + `]|\\[a-z]|\[:[a-z]+:\])+\]`
		return `(?:[^[\\\n` + delimiter + `]|\\[^c\n]|` + bracket + `)*` + delimiter
	}
	substitute := func(delimiter string) string {
		return `s` + delimiter + field(delimiter) + field(delimiter) + `[gpI0-9]*`
	}
	address := `(?:[0-9]+(?:~[0-9]+)?|\+[0-9]+|\$|/` + field(`/`) + `I?)`
	selection := `(?:` + address + `(?: *, *` + address + `)?)? *!? *`
	action := `(?:[pPdqnNl=]|` + substitute(`/`) + `|` + substitute(`\|`) + `|` + substitute(`#`) + `)`
	command := ` *(?:` + selection + `\{ *)*(?:` + selection + action + `)?[ }]*`
	return regexp.MustCompile(`^` + command + `(?:[;\n]` + command + `)*$`)
})

// safeSed allows a few flags, and printing scripts as the first operand and after each -e.
func safeSed(c call) bool {
	first, expected := true, false
	for _, w := range c.words[1:] {
		switch {
		case expected || first && !isFlag(w.text):
			if w.kind != literal || !isLineRange(w.text) && !printingScript().MatchString(w.text) {
				return false
			}
			first, expected = false, false
		case isFlag(w.text) && !listed("--quiet --silent --regexp-extended", w.text):
			letters := strings.TrimLeft(w.text[1:], "nErsuz")
			expected = letters == "e"
			if letters != "" && !expected {
				return false
			}
		}
	}
	return !first
}

// isLineRange recognises the usual script, such as 10,20p, without compiling anything.
func isLineRange(script string) bool { return strings.TrimLeft(script, digits+",$") == "p" }
