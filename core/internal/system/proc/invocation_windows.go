package proc

import (
	"errors"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"

	"github.com/vtcode-go/vtcode/core/internal/system/environ"
)

// An invocation is a spec as Windows takes it, with the arguments in one string.
type invocation struct {
	program, commandLine string
	env                  []string
}

// newInvocation has cmd.exe run a batch file, such as npx.cmd.
func newInvocation(spec Spec) (invocation, error) {
	if extension := strings.ToLower(filepath.Ext(spec.Argv[0])); extension != ".cmd" && extension != ".bat" {
		return invocation{spec.Argv[0], windows.ComposeCommandLine(spec.Argv), spec.Env}, nil
	}
	words := make([]string, len(spec.Argv))
	for i, arg := range spec.Argv {
		if strings.ContainsAny(arg, "\r\n") {
			return invocation{}, errors.New("a batch file cannot take an argument with a line break")
		}
		words[i] = quoteForCmd(arg)
	}
	return invocation{
		program:     filepath.Join(systemFolder(spec.Env), "cmd.exe"),
		commandLine: `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`,
		// Or a node.exe in the workspace would come before the one on PATH.
		env: environ.With(spec.Env, "NoDefaultCurrentDirectoryInExePath=1"),
	}, nil
}

// quoteForCmd quotes an argument so that cmd.exe neither splits nor expands it.
func quoteForCmd(arg string) string {
	if arg != "" && !strings.ContainsAny(arg, " \t\"%&|<>^(),;=!") {
		return arg
	}
	var quoted strings.Builder
	backslashes := 0 // those before a quote are doubled, for the program that gets them in the end
	for _, c := range arg {
		switch c {
		case '"':
			quoted.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			quoted.WriteString("%%cd:~,%") // an empty part of a variable, which ends any name
		default:
			quoted.WriteRune(c)
		}
		if backslashes++; c != '\\' {
			backslashes = 0
		}
	}
	return `"` + quoted.String() + strings.Repeat(`\`, backslashes) + `"`
}
