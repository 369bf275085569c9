package langserver

import (
	"encoding/json"
	"net/url"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// These are the parts of the Language Server Protocol that vtcode uses.
type (
	position struct {
		Line      int `json:"line"`
		Character int `json:"character"` // in UTF-16 units
	}
	span struct {
		Start position `json:"start"`
	}
	location struct {
		URI   string `json:"uri"`
		Range span   `json:"range"`
	}
	diagnostic struct {
		Range    span   `json:"range"`
		Severity int    `json:"severity"`
		Message  string `json:"message"`
	}
	published struct {
		URI         string       `json:"uri"`
		Version     int          `json:"version"`
		Diagnostics []diagnostic `json:"diagnostics"`
	}
	progress struct {
		Token json.RawMessage `json:"token"`
		Value struct {
			Kind string `json:"kind"`
		} `json:"value"`
	}
	documentItem struct {
		URI        string  `json:"uri"`
		LanguageID string  `json:"languageId,omitempty"`
		Version    int     `json:"version,omitempty"`
		Text       *string `json:"text,omitempty"`
	}
	documentParams struct {
		Document documentItem      `json:"textDocument"`
		Changes  []contentChange   `json:"contentChanges,omitempty"`
		Position *position         `json:"position,omitempty"`
		Context  *referenceContext `json:"context,omitempty"`
	}
	contentChange struct {
		Text string `json:"text"`
	}
	referenceContext struct {
		IncludeDeclaration bool `json:"includeDeclaration"`
	}
	fileEvent struct {
		URI  string `json:"uri"`
		Type int    `json:"type"`
	}
	fileEvents struct {
		Changes []fileEvent `json:"changes"`
	}
	folder struct {
		URI  string `json:"uri"`
		Name string `json:"name"`
	}
	initializeParams struct {
		// ProcessID stays null, since a sandboxed server cannot see vtcode's process.
		ProcessID    *int            `json:"processId"`
		RootURI      string          `json:"rootUri"`
		Folders      []folder        `json:"workspaceFolders"`
		Capabilities json.RawMessage `json:"capabilities"`
		Options      json.RawMessage `json:"initializationOptions,omitempty"`
	}
)

const (
	severityError = 1

	fileCreated, fileChanged, fileDeleted = 1, 2, 3

	capabilities = `{"textDocument": {"publishDiagnostics": {"versionSupport": true}, "synchronization": {"didSave": true}},
		"window": {"workDoneProgress": true}}`
)

// pathOf returns the file that a URI names, or "".
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	return fspath.FromURI(parsed)
}
