package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/environ"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// credentials are hidden from every command. A path that starts with an unset
// variable is left out, here and among the caches.
const credentials = `
$HOME/.ssh $HOME/.gnupg $GNUPGHOME $HOME/.password-store $XDG_DATA_HOME/keyrings $HOME/Library/Keychains
$HOME/.aws $AWS_SHARED_CREDENTIALS_FILE $HOME/.azure $AZURE_CONFIG_DIR $HOME/.oci $XDG_CONFIG_HOME/doctl
$HOME/.config/gcloud $XDG_CONFIG_HOME/gcloud $CLOUDSDK_CONFIG $GOOGLE_APPLICATION_CREDENTIALS
$HOME/.kube $KUBECONFIG $HOME/.docker/config.json $HOME/.vault-token $HOME/.terraform.d/credentials.tfrc.json
$HOME/.netrc $HOME/.git-credentials $XDG_CONFIG_HOME/git/credentials $XDG_CONFIG_HOME/gh $XDG_CONFIG_HOME/github-copilot
$HOME/.pypirc $XDG_CONFIG_HOME/pypoetry/auth.toml $CARGO_HOME/credentials $CARGO_HOME/credentials.toml $XDG_CACHE_HOME/huggingface/token
$HOME/.gem/credentials $XDG_DATA_HOME/gem/credentials $XDG_DATA_HOME/uv/credentials
$XDG_CONFIG_HOME/composer/auth.json $HOME/.composer/auth.json $XDG_CONFIG_HOME/containers/auth.json $XDG_RUNTIME_DIR/containers/auth.json
$XDG_CONFIG_HOME/glab-cli $XDG_CONFIG_HOME/hub $XDG_CONFIG_HOME/rclone $XDG_CONFIG_HOME/sops $HOME/.s3cfg $HOME/.boto
$HOME/.pgpass $HOME/.my.cnf $HOME/.m2/settings-security.xml $HOME/.bash_history $HOME/.zsh_history $XDG_DATA_HOME/fish/fish_history
$HOME/.mozilla $XDG_CONFIG_HOME/google-chrome $XDG_CONFIG_HOME/chromium $XDG_CONFIG_HOME/BraveSoftware $XDG_CONFIG_HOME/microsoft-edge
$HOME/Library/Safari $HOME/Library/Cookies $HOME/Library/Containers/com.apple.Safari $HOME/Library/Mail $HOME/Library/Messages
$APP_SUPPORT/Google/Chrome $APP_SUPPORT/Chromium $APP_SUPPORT/BraveSoftware $APP_SUPPORT/Firefox $APP_SUPPORT/Arc $EDGE_DATA
$APP_SUPPORT/pypoetry/auth.toml $APP_SUPPORT/doctl $APP_SUPPORT/sops $APP_SUPPORT/glab-cli
$HOME/_netrc $GH_DATA $APPDATA/gcloud $APPDATA/gnupg $APPDATA/rclone $APPDATA/postgresql $APPDATA/Mozilla $APPDATA/Microsoft/Protect
$APPDATA/Microsoft/Credentials $LOCALAPPDATA/Microsoft/Credentials $APPDATA/Microsoft/Windows/PowerShell/PSReadLine
$LOCALAPPDATA/Google/Chrome $LOCALAPPDATA/Microsoft/Edge $LOCALAPPDATA/BraveSoftware $LOCALAPPDATA/github-copilot
$HOME/.codex/auth.json $HOME/.claude/.credentials.json $HOME/.claude.json $HOME/.gemini/oauth_creds.json $XDG_DATA_HOME/opencode/auth.json`

// registrySettings may hold credentials beside what builds need, such as mirrors.
const registrySettings = `
$HOME/.npmrc $NPM_CONFIG_USERCONFIG $npm_config_userconfig $XDG_CONFIG_HOME/pnpm/rc $HOME/.yarnrc $HOME/.yarnrc.yml $HOME/.bunfig.toml
$XDG_CONFIG_HOME/pip/pip.conf $HOME/.pip/pip.conf $XDG_CONFIG_HOME/uv/uv.toml $CARGO_HOME/config.toml
$HOME/.m2/settings.xml $GRADLE_USER_HOME/gradle.properties $HOME/.nuget/NuGet/NuGet.Config
$HOME/Library/Preferences/pnpm/rc $APP_SUPPORT/pip/pip.conf`

// defaults are the values that programs assume for unset variables.
const defaults = `TMPDIR=/tmp XDG_CACHE_HOME=$HOME/.cache XDG_CONFIG_HOME=$HOME/.config XDG_DATA_HOME=$HOME/.local/share
GOPATH=$HOME/go CARGO_HOME=$HOME/.cargo GRADLE_USER_HOME=$HOME/.gradle`

// environment holds the commands' variables, with the defaults filled in.
type environment map[string]string

func newEnvironment(entries []string) environment {
	env := environment{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		env[environ.Key(name)] = value
	}
	if runtime.GOOS == "windows" {
		env["HOME"], env["GH_DATA"] = environ.Home(entries), env.path("$APPDATA/GitHub CLI")
	}
	config := cmp.Or(env.path("$XDG_CONFIG_HOME"), env.path("$HOME/.config"))
	if runtime.GOOS == "darwin" { // where these names, having spaces, cannot stand in a list
		config = env.path("$HOME/Library/Application Support")
		env["APP_SUPPORT"], env["EDGE_DATA"] = config, filepath.Join(config, "Microsoft Edge")
		env["MAC_LIBRARY"] = filepath.Dir(config) // so that no other system gets such a folder
	}
	fill := func(entry string, value func(string) string) {
		name, text, _ := strings.Cut(entry, "=")
		env[name] = cmp.Or(env[name], value(text))
	}
	// What "go env -w" has set comes between the environment and the defaults.
	for line := range strings.Lines(readSmall(cmp.Or(env["GOENV"], filepath.Join(config, "go", "env")))) {
		fill(line, strings.TrimSpace)
	}
	for entry := range strings.FieldsSeq(defaults) {
		fill(entry, env.path)
	}
	return env
}

// path expands the variable that starts a template, to its first entry if it is a
// list. It returns "" unless that makes an absolute path.
func (e environment) path(template string) string {
	variable, ok := strings.CutPrefix(template, "$")
	if !ok {
		return template
	}
	name, rest, _ := strings.Cut(variable, "/")
	value, _, _ := strings.Cut(e[name], string(filepath.ListSeparator))
	if !filepath.IsAbs(value) {
		return ""
	}
	return filepath.Join(value, rest)
}

func (e environment) paths(templates string) (paths []string) {
	for template := range strings.FieldsSeq(templates) {
		if path := e.path(template); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// installed reports whether a program that has a cache is on PATH.
func (e environment) installed(program string) bool {
	return program == "*" || slices.ContainsFunc(filepath.SplitList(e["PATH"]), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, program))
		return err == nil
	})
}

// spareHomes returns the variables for programs that the user has never run, and
// that could not set themselves up in a home folder that is read-only.
func (e environment) spareHomes() (variables []string) {
	for _, home := range toolchain.Homes() {
		if e[home.Variable] != "" || !e.installed(home.Program) {
			continue
		}
		if marks, _ := filepath.Glob(e.path(home.Mark)); marks == nil {
			variables = append(variables, home.Variable+"="+e.path(home.Spare))
		}
	}
	return variables
}
