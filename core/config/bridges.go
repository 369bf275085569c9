package config

// CodexAppServer says how Codex is started, for the provider codex.
type CodexAppServer struct {
	Command            string   `toml:"command" default:"codex" doc:"A name on PATH, or an absolute path."`
	Args               []string `toml:"args" default:"[\"app-server\"]" doc:"Arguments before --listen."`
	StartupTimeoutSecs int      `toml:"startup_timeout_secs" default:"10" min:"1" max:"3600" doc:"Time to answer at the start, or after a silence."`
}

// Auth holds the programs that bring a login of their own.
type Auth struct {
	Copilot Copilot `toml:"copilot" doc:"The program behind the provider copilot."`
}

// Copilot says how the Copilot CLI is started, and which tools its model has.
type Copilot struct {
	Command             string   `toml:"command" default:"copilot" doc:"A name on PATH, or an absolute path."`
	AvailableTools      []string `toml:"available_tools" default:"[\"view\", \"glob\"]" doc:"Copilot's own tools to enable. They run outside the sandbox, and its grep reads hidden files."`
	VtcodeToolAllowlist []string `toml:"vtcode_tool_allowlist" default:"[\"exec_command\", \"write_stdin\", \"apply_patch\", \"code_search\", \"task_tracker\"]" doc:"vtcode's tools to offer Copilot."`
	StartupTimeoutSecs  int      `toml:"startup_timeout_secs" default:"20" min:"1" max:"3600" doc:"Time to answer at the start, or after a silence."`
}
