package proc

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/environ"
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
)

// These stand before and after each script that PowerShell runs.
var (
	//go:embed before.ps1
	beforeScript string
	//go:embed after.ps1
	afterScript string
)

// findShell returns the path of Git Bash, or else of the newest PowerShell.
func findShell(env []string) string {
	if bash := findGitBash(env); bash != "" {
		return bash
	}
	folders := environ.Get(env, "PATH")
	builtIn := filepath.Join(systemFolder(env), "WindowsPowerShell", "v1.0", "powershell.exe")
	return cmp.Or(environ.FindProgram("pwsh.exe", folders), builtIn)
}

func systemFolder(env []string) string {
	return filepath.Join(cmp.Or(environ.Get(env, "SystemRoot"), `C:\Windows`), "System32")
}

// findGitBash returns the bash of Git for Windows or of MSYS2, or "". A bare search
// of PATH could find the bash.exe that starts WSL, which is another system.
func findGitBash(env []string) string {
	folders := environ.Get(env, "PATH")
	var installations []string
	if git := environ.FindProgram("git.exe", folders); git != "" {
		above := filepath.Dir(filepath.Dir(git)) // it lies in cmd, bin or mingw64\bin
		installations = append(installations, above, filepath.Dir(above))
	}
	installations = append(installations,
		environ.Get(env, "GIT_INSTALL_ROOT"), // set by Scoop
		environ.Get(env, "ProgramFiles")+`\Git`,
		environ.Get(env, "LocalAppData")+`\Programs\Git`)
	// Git's bin\bash.exe puts the Unix tools on PATH, and then starts the real bash.
	for _, top := range installations {
		if bash := filepath.Join(top, "bin", "bash.exe"); isFile(bash) && isFile(filepath.Join(top, "usr", "bin", msysLibrary)) {
			return bash
		}
	}
	for _, folder := range filepath.SplitList(folders) {
		if bash := filepath.Join(folder, "bash.exe"); isFile(bash) && isFile(filepath.Join(folder, msysLibrary)) {
			return bash
		}
	}
	return ""
}

const msysLibrary = "msys-2.0.dll"

// isFile is false for a relative path, through which a repository could supply the shell.
func isFile(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// Dialect returns the language of the [Shell] for an environment.
func Dialect(env []string) shell.Dialect {
	if findGitBash(env) == "" {
		return shell.PowerShell
	}
	return shell.Bash
}

// withScript makes spec run a script in the shell at path.
func withScript(spec Spec, path, script string) Spec {
	if filepath.Base(path) == "bash.exe" {
		// From its command line, this bash would drop backslashes and cut a long script short.
		spec.Argv = []string{path, "--norc", "-c", `eval "unset VTCODE_SCRIPT; ${VTCODE_SCRIPT?}"`}
		spec.Env = environ.With(spec.Env, "VTCODE_SCRIPT="+script)
		return spec
	}
	// By default Windows PowerShell runs no script file, and npm is one.
	spec.Argv = []string{path, "-NoLogo", "-NoProfile", "-ExecutionPolicy", "RemoteSigned"}
	if !spec.TTY {
		spec.Argv = append(spec.Argv, "-NonInteractive")
	}
	spec.Argv = append(spec.Argv, "-Command", beforeScript+script+"\n\n"+afterScript)
	return spec
}

// UserCommand describes a run of a command from the user's settings, such as a hook.
func UserCommand(command, dir string, env []string) Spec {
	return withScript(Spec{Dir: dir, Env: env}, findShell(env), command)
}

// POSIXScript describes a run of a script for sh, with arguments.
func POSIXScript(script string, args []string, dir string, env []string) (Spec, error) {
	bash := findGitBash(env)
	if bash == "" {
		return Spec{}, errors.New("this needs Git Bash: install Git for Windows")
	}
	words := []string{"set", "--"}
	for _, arg := range args {
		words = append(words, "'"+strings.ReplaceAll(arg, "'", `'\''`)+"'")
	}
	// Bash would take an argument such as HEAD:./file for a list of paths, and respell it.
	env = environ.With(env, "MSYS2_ARG_CONV_EXCL=*")
	return withScript(Spec{Dir: dir, Env: env}, bash, strings.Join(words, " ")+"\n"+script), nil
}

// Program describes a run of argv, whose program is looked up in the PATH of env.
func Program(argv []string, dir string, env []string) (Spec, error) {
	name := argv[0]
	if strings.ContainsAny(name, `/\`) {
		name = filepath.Clean(fspath.From(dir, name))
	}
	file := environ.FindProgram(name, environ.Get(env, "PATH"))
	if file == "" {
		return Spec{}, fmt.Errorf("cannot find the program %q: install it, or give its whole path", argv[0])
	}
	return Spec{Argv: append([]string{file}, argv[1:]...), Dir: dir, Env: env}, nil
}

// WithoutErrors returns argv. With no sandbox, [Spec.Errors] is always heeded.
func WithoutErrors(argv []string) []string { return argv }
