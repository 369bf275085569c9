package langserver

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/environ"
)

// A program is a language server that may be installed.
type program struct {
	config.LanguageServer
	// options are its initializationOptions.
	options json.RawMessage
	// checksAll says that it also checks files that are not open.
	checksAll bool
	// tsserver says that its errors are asked for. It publishes a file's errors in
	// parts, with no sign of which is the last.
	tsserver bool
}

func (p program) name() string { return filepath.Base(p.Command[0]) }

func (p program) handles(path string) bool {
	return slices.ContainsFunc(p.Extensions, func(extension string) bool {
		return strings.EqualFold("."+strings.TrimPrefix(extension, "."), filepath.Ext(path))
	})
}

func serves(command, extensions string) config.LanguageServer {
	return config.LanguageServer{Command: strings.Fields(command), Extensions: strings.Fields(extensions)}
}

// programs lists the user's own servers, and then the built-in ones. Their options
// keep them from downloading, building or writing an index into the workspace.
func programs(own []config.LanguageServer) (all []program) {
	for _, server := range own {
		if len(server.Command) > 0 {
			all = append(all, program{LanguageServer: server})
		}
	}
	return append(all,
		program{LanguageServer: serves("gopls", ".go"), checksAll: true, options: json.RawMessage(`{"diagnosticsDelay": "0s"}`)},
		program{LanguageServer: serves("pyright-langserver --stdio", ".py .pyi")},
		program{LanguageServer: serves("basedpyright-langserver --stdio", ".py .pyi")},
		program{
			LanguageServer: serves("typescript-language-server --stdio", ".ts .tsx .mts .cts .js .jsx .mjs .cjs"), tsserver: true,
			options: json.RawMessage(`{"disableAutomaticTypingAcquisition": true, "tsserver": {"useSyntaxServer": "never"}}`),
		},
		program{LanguageServer: serves("rust-analyzer", ".rs"), options: json.RawMessage(`{"checkOnSave": false, "cargo": {"targetDir": true}}`)},
		program{LanguageServer: serves("clangd --background-index=false", ".c .h .cc .cpp .cxx .hh .hpp")},
	)
}

// find returns the program's file, or "".
func (p program) find(pathVariable string) string {
	return environ.FindProgram(p.Command[0], pathVariable)
}

// languageIDs has the protocol's name for each language that is not named for its extension.
var languageIDs = map[string]string{
	"py": "python", "pyi": "python", "rs": "rust", "rb": "ruby", "cs": "csharp", "kt": "kotlin", "sh": "shellscript",
	"ts": "typescript", "mts": "typescript", "cts": "typescript", "tsx": "typescriptreact",
	"js": "javascript", "mjs": "javascript", "cjs": "javascript", "jsx": "javascriptreact",
	"h": "c", "cc": "cpp", "cxx": "cpp", "hh": "cpp", "hpp": "cpp",
}

func languageID(path string) string {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if id, ok := languageIDs[extension]; ok {
		return id
	}
	return extension
}
