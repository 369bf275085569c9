package main

import (
	"embed"
	"slices"
)

// settings holds each agent's own configuration files. In them and in an agent's
// env, {url}, {home}, {repo}, {model} and {api} are filled in.
//
//go:embed settings
var settings embed.FS

// An agent is all that the benchmark knows of one program.
type agent struct {
	name string
	// bin is a glob under the peers' folder, or empty for vtcode. It names the
	// native program where there is one, so that npm's launcher is not timed.
	bin       string
	sandboxed bool
	// format is the wire format of a vtcode that does not take it from -vtcode-api.
	format string
	// headless and tui are arguments. The prompt follows headless.
	headless, tui []string
	env           []string
	// files maps a path from the home folder to its text.
	files map[string]string
}

func (a agent) String() string { return a.name }

func (a agent) ours() bool { return a.bin == "" }

func agents() []agent {
	// Claude Code does not let root skip its permission checks, so it gets a rule.
	allowBash := []string{"--allowedTools", "Bash,Edit", "--permission-mode", "dontAsk"}
	return []agent{
		vtcode("vtcode", "off", ""), vtcode("vtcode-sandbox", "workspace-write", ""),
		vtcode("vtcode-chat", "off", "openai-chat"), vtcode("vtcode-messages", "off", "anthropic-messages"), vtcode("vtcode-gemini", "off", "gemini"),
		codex("codex", "danger-full-access"), codex("codex-sandbox", "workspace-write"),
		{
			name: "claude", bin: "node_modules/@anthropic-ai/claude-code-linux-*/claude",
			headless: slices.Concat(allowBash, []string{"-p"}), tui: allowBash,
			env: []string{
				"ANTHROPIC_BASE_URL={url}", "ANTHROPIC_AUTH_TOKEN=dummy", "CLAUDE_CODE_TMPDIR={home}/../tmp",
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1",
			},
			files: map[string]string{".claude.json": setting("claude.json")},
		}, {
			name: "crush", bin: "conda/bin/crush",
			headless: []string{"run", "--quiet"}, tui: []string{"--yolo"},
			env:   []string{"CRUSH_DISABLE_METRICS=1", "CRUSH_DISABLE_PROVIDER_AUTO_UPDATE=1"},
			files: map[string]string{".config/crush/crush.json": setting("crush.json"), "../repo/.crush/init": ""},
		}, {
			name: "pi", bin: "node_modules/.bin/pi",
			headless: []string{"-p"},
			env:      []string{"PI_OFFLINE=1", "PI_TELEMETRY=0"},
			files:    map[string]string{".pi/agent/settings.json": setting("pi.json"), ".pi/agent/models.json": setting("pi-models.json")},
		}, {
			name: "opencode", bin: "node_modules/opencode-linux-*/bin/opencode",
			headless: []string{"run"},
			env: []string{
				"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
				"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			},
			files: map[string]string{".config/opencode/opencode.json": setting("opencode.json")},
		}, {
			name: "gemini", bin: "node_modules/.bin/gemini",
			headless: []string{"--yolo", "-p"}, tui: []string{"--yolo"},
			env:   []string{"GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"},
			files: map[string]string{".gemini/settings.json": setting("gemini.json")},
		}, {
			name: "zerostack", bin: "cargo/bin/zerostack",
			headless: []string{"--yolo", "-p"}, tui: []string{"--yolo"},
			files: map[string]string{".config/zerostack/config.toml": setting("zerostack.toml")},
		},
	}
}

const vtcodeSettings = ".config/vtcode/vtcode.toml"

func vtcode(name, sandbox, format string) agent {
	return agent{
		name: name, sandboxed: sandbox != "off", format: format,
		headless: []string{"exec", "--sandbox", sandbox}, tui: []string{"--full-auto", "--sandbox", sandbox},
		env:   []string{"VTCODE_TRUST_WORKSPACE=full-auto"},
		files: map[string]string{vtcodeSettings: setting("vtcode.toml")},
	}
}

// codex does not know the model's name, so it offers its shell tool directly and
// not through the JavaScript host that its newest models get.
func codex(name, sandbox string) agent {
	return agent{
		name: name, bin: "node_modules/@openai/codex-linux-*/vendor/*/bin/codex", sandboxed: sandbox != "danger-full-access",
		headless: []string{"exec"},
		files:    map[string]string{".codex/config.toml": `sandbox_mode = "` + sandbox + "\"\n" + setting("codex.toml")},
	}
}

func setting(name string) string {
	text, err := settings.ReadFile("settings/" + name)
	if err != nil {
		panic(err) // the names are constants
	}
	return string(text)
}
