package sandbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
)

// The parts of a shape, in which ${ starts the name of a variable.
const (
	credentialName = `(?:token|pass|pwd|secret|_auth|authident|authorization|(?:^|[\w.-])key)(?:word|phrase)?`
	// userInfo is a URL's. A bare name is a token only over HTTP, and over SSH a user.
	userInfo = `(?:[^\s/"'<$]|\$[^\s/"'<{])+`
	opening  = `(?:[^\s"'<$]|\$[^{\s"'<])`
)

// The shapes of a credential. Groups 1 and 2 of each are what lies around it.
var (
	inURL       = shapeOf(`(https?://)` + userInfo + `(@)`)
	asPassword  = shapeOf(`(://[^\s/"'<:@]*:)` + userInfo + `(@)`)
	inElement   = shapeOf(`(<[\w.-]*` + credentialName + `>\s*|` + credentialName + `</name>\s*<value>\s*)(?:<!\[CDATA\[(?s:.*?)\]\]>|` + opening + `[^<]*)(\s*</)`)
	inAttribute = shapeOf(`(` + credentialName + `"\s+value=")[^"]+(")`)
	inQuotes    = shapeOf(`(` + credentialName + `["']?[ \t]*[=: ][ \t]*["'])` + opening + `[^\r\n"']*(["'])`)
	toLineEnd   = shapeOf(`(` + credentialName + `["']?[ \t]*[=:][ \t]*)` + opening + `[^\r\n]*()`)
)

// A shape is compiled once, when it is first needed.
type shape func() *regexp.Regexp

func shapeOf(pattern string) shape {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?im)" + pattern) })
}

// redact takes the credentials out of the text of the file at path.
func redact(path, text string) string {
	switch {
	case text == "":
		return ""
	case strings.HasPrefix(strings.TrimLeft(text, " \t\r\n\ufeff"), "<"):
		return without(text, inURL, asPassword, inElement, inAttribute)
	case filepath.Ext(path) == ".toml": // where a value with no quotes is a table or a number
		return without(text, inURL, asPassword, inQuotes)
	}
	return without(text, inURL, asPassword, inQuotes, toLineEnd)
}

func without(text string, shapes ...shape) string {
	for _, shape := range shapes {
		text = shape().ReplaceAllString(text, "${1}redacted${2}")
	}
	return text
}

// A settingsFile is hidden while it holds a credential.
type settingsFile struct {
	path string

	mu          sync.Mutex
	text, clean string // as last read, since redacting takes longer than a command
}

// redacted returns the file's text without its credentials, or "" if it has none.
func (f *settingsFile) redacted() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if text := readSmall(f.path); text != f.text {
		f.text, f.clean = text, redact(f.path, text)
	}
	if f.clean == f.text {
		return ""
	}
	return f.clean
}

// standIn returns a file that holds text, or "" if none can be made. Commands could
// swap one in a writable folder for a link.
func (l Limits) standIn(text string) string {
	if len(l.readable) == 0 {
		return ""
	}
	path := filepath.Join(l.readable[0], fmt.Sprintf("redacted-%.8x", sha256.Sum256([]byte(text))))
	if _, err := os.Lstat(path); err != nil && overwrite.File(path, []byte(text), 0o600) != nil {
		return ""
	}
	return path
}
