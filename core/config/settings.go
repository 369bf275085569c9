// Package config owns vtcode's settings: their keys, layers and files.
package config

// Settings holds every key. Each is declared here and nowhere else: loading,
// checking, editing, the reference page and the JSON schema all read these tags.
//
//	toml       the key's name
//	doc        one line for the user
//	default    its value when no layer sets it
//	oneof      the allowed words, strictest first
//	min, max   the range of a number
//	zero       "unlimited" if 0 lifts a limit
//	merge      "add" if a list adds up across layers
//	path       "true" if the text is a path, to be made absolute
//	workspace  a [Rule]; without one, that of the enclosing table, or [Never]
type Settings struct {
	DefaultPrimaryAgent string                      `toml:"default_primary_agent" default:"build" oneof:"plan build auto" workspace:"approve" doc:"The mode that a session starts in."`
	Agent               Agent                       `toml:"agent" doc:"The provider and model."`
	CustomProviders     []CustomProvider            `toml:"custom_providers" doc:"Servers that are not built in."`
	ProviderOverrides   map[string]ProviderOverride `toml:"provider_overrides" doc:"Changes to a built-in provider."`
	Permissions         Permissions                 `toml:"permissions" doc:"Rules for tool calls, tried in the order deny, ask, allow."`
	Sandbox             Sandbox                     `toml:"sandbox" doc:"The sandbox for commands."`
	Tools               Tools                       `toml:"tools" doc:"Limits on tool calls."`
	Automation          Automation                  `toml:"automation" doc:"Unattended runs."`
	Context             Context                     `toml:"context" doc:"What reaches the model."`
	Timeouts            Timeouts                    `toml:"timeouts" doc:"Limits on waiting."`
	History             History                     `toml:"history" workspace:"approve" doc:"Saved sessions."`
	UI                  UI                          `toml:"ui" doc:"The terminal session."`
	Update              Update                      `toml:"update" doc:"Where \"vtcode update\" looks for releases."`
	MCP                 MCP                         `toml:"mcp" workspace:"approve" doc:"MCP servers."`
	LanguageServers     LanguageServers             `toml:"language_servers" workspace:"approve" doc:"Programs that check edits and find symbols."`
	Hooks               Hooks                       `toml:"hooks" workspace:"approve" doc:"Commands that run at a session's events."`
	Subagents           Subagents                   `toml:"subagents" doc:"Limits on subagents."`
	Compat              Compat                      `toml:"compat" doc:"Files written for Claude Code and Codex."`
	WebMCP              WebMCP                      `toml:"webmcp" doc:"Pairing with a web page."`
	Auth                Auth                        `toml:"auth" doc:"Providers with their own login."`
	IDEContext          IDEContext                  `toml:"ide_context" doc:"Context from your editor."`
	Runtime             Runtime                     `toml:"runtime" doc:"The vtcode process itself."`
	Debug               Debug                       `toml:"debug" workspace:"approve" doc:"The diagnostic log."`
}

// Agent chooses the model and how it is driven.
type Agent struct {
	Provider              string           `toml:"provider" workspace:"approve" doc:"The provider. By default, the first whose key is found."`
	DefaultModel          string           `toml:"default_model" workspace:"approve" doc:"The model, if not the provider's default."`
	ReasoningEffort       string           `toml:"reasoning_effort" oneof:"none minimal low medium high xhigh max" workspace:"approve" doc:"The reasoning effort, if not the model's recommended one."`
	MaxTaskRetries        int              `toml:"max_task_retries" default:"5" min:"0" max:"100" workspace:"lower" doc:"Retries of a failed request. 0 also turns off waiting for outages."`
	MaxOutageWaitSecs     int              `toml:"max_outage_wait_secs" default:"3600" min:"0" max:"604800" workspace:"lower" doc:"How long to wait for an outage to end."`
	FallbackModel         string           `toml:"fallback_model" workspace:"approve" doc:"The model to switch to in an outage: MODEL, PROVIDER or PROVIDER:MODEL."`
	CredentialStorageMode string           `toml:"credential_storage_mode" default:"auto" oneof:"auto keyring file" doc:"Where keys are saved. auto prefers the keyring."`
	ResponseChaining      bool             `toml:"response_chaining" default:"false" doc:"Store the conversation at a Responses provider, and send only what is new."`
	Checkpointing         Checkpointing    `toml:"checkpointing" workspace:"approve" doc:"Snapshots of the workspace, for rewinding."`
	PersistentMemory      PersistentMemory `toml:"persistent_memory" workspace:"approve" doc:"Facts that outlive a session."`
	Theme                 string           `toml:"theme" default:"auto" oneof:"auto dark light mono" workspace:"free" doc:"The colours. auto follows the terminal's background."`
	CodexAppServer        CodexAppServer   `toml:"codex_app_server" doc:"The program behind the provider codex."`
	Harness               Harness          `toml:"harness" doc:"Limits on a session's work."`
}

// Harness holds the limits of the loop.
type Harness struct {
	MaxBudgetUSD                  float64      `toml:"max_budget_usd" default:"0" min:"0" zero:"unlimited" workspace:"lower" doc:"A session's budget in US dollars."`
	MaxParallelToolCalls          int          `toml:"max_parallel_tool_calls" default:"16" min:"1" max:"1024" workspace:"lower" doc:"Read-only calls that run at once."`
	MaxToolCallsPerTurn           int          `toml:"max_tool_calls_per_turn" default:"0" min:"0" zero:"unlimited" workspace:"lower" doc:"Calls in a turn, not counting waits."`
	MaxToolWallClockSecs          int          `toml:"max_tool_wall_clock_secs" default:"0" min:"0" max:"31536000" zero:"unlimited" workspace:"lower" doc:"Total time for a turn's calls, not counting waits. Plan mode defaults to 600."`
	AutoCompactionEnabled         bool         `toml:"auto_compaction_enabled" default:"true" workspace:"approve" doc:"Compact the conversation as it fills the window."`
	AutoCompactionThresholdTokens int          `toml:"auto_compaction_threshold_tokens" default:"0" min:"0" workspace:"approve" doc:"The size that starts a compaction. 0 is 90% of the window."`
	Verification                  Verification `toml:"verification" workspace:"approve" doc:"The final check."`
	Continuation                  Continuation `toml:"continuation" doc:"Turns that vtcode starts by itself."`
	EventLogPath                  string       `toml:"event_log_path" path:"true" doc:"A file to append JSON events to."`
}

// Verification tunes the final check.
type Verification struct {
	Enabled                 bool     `toml:"enabled" default:"true" doc:"Run the test suite after changes to code."`
	DefaultVerifierOverride string   `toml:"default_verifier_override" doc:"The test suite, in place of the one that vtcode finds."`
	Required                string   `toml:"required" doc:"A test suite that must pass even if nothing changed, like --verify."`
	Accept                  []string `toml:"accept" merge:"add" oneof:"failed failed_before tests_changed unverified" doc:"Other outcomes that count as success, like --accept."`
	MaxUnverifiedMutations  int      `toml:"max_unverified_mutations" default:"6" min:"1" doc:"Batches of edits before the model must run a test, build or linter."`
	FixEdits                int      `toml:"fix_edits" default:"2" min:"1" doc:"Further batches of edits after such a run fails."`
}

// Checkpointing bounds the snapshots that rewinding needs.
type Checkpointing struct {
	Enabled      bool `toml:"enabled" default:"true" doc:"Save files before a turn changes them."`
	MaxSnapshots int  `toml:"max_snapshots" default:"50" min:"1" doc:"Snapshots kept for a workspace."`
	MaxAgeDays   int  `toml:"max_age_days" default:"30" min:"1" max:"36500" doc:"How long a snapshot is kept."`
}

// PersistentMemory says whether facts are kept from one session to the next.
type PersistentMemory struct {
	Enabled   bool `toml:"enabled" default:"true" doc:"Save facts, and add them to the prompt."`
	AutoWrite bool `toml:"auto_write" default:"false" doc:"Save a summary of each session."`
}

// Continuation bounds the turns that open tracker steps start.
type Continuation struct {
	AutoContinueTracker bool `toml:"auto_continue_tracker" default:"true" workspace:"lower" doc:"Keep the model working while its task list has open steps."`
	CrossTurnTurns      int  `toml:"cross_turn_turns" default:"32" min:"0" max:"10000" workspace:"lower" doc:"Turns that vtcode starts without a step being completed."`
}

// Tools bounds the calls of one turn.
type Tools struct {
	ClientToolSearch                      bool   `toml:"client_tool_search" default:"true" doc:"With 15 or more MCP tools, send only those that the model searches for."`
	HostedToolSearch                      bool   `toml:"hosted_tool_search" default:"true" doc:"Use the provider's own tool search, if it has one."`
	Editor                                Editor `toml:"editor" doc:"The editor that opens files and drafts."`
	MaxToolLoops                          int    `toml:"max_tool_loops" default:"1000" min:"0" max:"100000000" zero:"unlimited" workspace:"lower" doc:"Batches of calls in a turn."`
	MaxConsecutiveBlockedToolCallsPerTurn int    `toml:"max_consecutive_blocked_tool_calls_per_turn" default:"8" min:"0" max:"100000" zero:"unlimited" workspace:"lower" doc:"Batches in a row with refused or invalid calls."`
}

// Subagents bounds delegation.
type Subagents struct {
	MaxConcurrent int      `toml:"max_concurrent" default:"3" min:"1" max:"64" workspace:"lower" doc:"Subagents that run at once."`
	MaxDepth      int      `toml:"max_depth" default:"1" min:"0" max:"4" workspace:"lower" doc:"How deep subagents nest. 0 turns them off."`
	Disabled      []string `toml:"disabled" merge:"add" workspace:"free" doc:"Types of subagent to leave out."`
}

// Compat says whether the set-up of other coding agents applies.
type Compat struct {
	Enabled bool `toml:"enabled" default:"true" doc:"Read Claude Code's and Codex's files."`
}

// Update says where releases come from.
type Update struct {
	Repository          string `toml:"repository" doc:"The GitHub owner/name, if not the one built in."`
	Channel             string `toml:"channel" default:"stable" oneof:"stable beta" doc:"beta includes prereleases."`
	DownloadTimeoutSecs int    `toml:"download_timeout_secs" default:"300" min:"1" max:"86400" doc:"How long a download may take."`
	CheckIntervalHours  int    `toml:"check_interval_hours" default:"24" min:"0" max:"87600" doc:"How often to look for a release. 0 is never."`
}

// Permissions holds the rules that are tried before a mode's default.
type Permissions struct {
	Deny  []string        `toml:"deny" merge:"add" workspace:"free" doc:"Calls that are always refused."`
	Ask   []string        `toml:"ask" merge:"add" workspace:"free" doc:"Calls that always need approval."`
	Allow []string        `toml:"allow" merge:"add" workspace:"approve" doc:"Calls that need no approval."`
	Auto  AutoPermissions `toml:"auto" doc:"Safeguards in auto mode."`
}

// AutoPermissions holds the safeguards of auto mode.
type AutoPermissions struct {
	ProbeModel string `toml:"probe_model" workspace:"approve" doc:"A model that screens tool output for prompt injection."`
}

// Sandbox says how commands are confined.
type Sandbox struct {
	Mode          string   `toml:"mode" default:"workspace-write" oneof:"read-only workspace-write off" workspace:"tighten" doc:"What commands may write to."`
	Network       bool     `toml:"network" default:"false" workspace:"tighten" doc:"Let commands use the whole network."`
	AllowHosts    []string `toml:"allow_hosts" merge:"add" workspace:"approve" doc:"Hosts that commands may reach: HOST or HOST:PORT, with * as a wildcard."`
	WritableRoots []string `toml:"writable_roots" merge:"add" path:"true" doc:"More writable folders, like --add-dir."`
	PassEnv       []string `toml:"pass_env" merge:"add" doc:"Credential variables that commands still get, with * as a wildcard."`
}

// Automation holds the settings for work that nobody watches.
type Automation struct {
	FullAuto FullAuto `toml:"full_auto" doc:"Auto mode and unattended runs."`
}

// FullAuto selects auto mode and bounds unattended runs.
type FullAuto struct {
	Enabled  bool `toml:"enabled" default:"false" doc:"Start in auto mode, like --full-auto."`
	MaxTurns int  `toml:"max_turns" default:"100" min:"1" workspace:"lower" doc:"Turns in an unattended run."`
}

// Context bounds what reaches the model.
type Context struct {
	MaxContextTokens    int            `toml:"max_context_tokens" default:"0" min:"0" workspace:"approve" doc:"A smaller context window. 0 is the model's own."`
	StartingFacts       bool           `toml:"starting_facts" default:"true" workspace:"free" doc:"Tell the model the date, branch, top-level files and uncommitted changes."`
	ExcludeInstructions []string       `toml:"exclude_instructions" merge:"add" workspace:"free" doc:"Globs for the absolute paths of instruction files to leave out."`
	Dynamic             DynamicContext `toml:"dynamic" doc:"Limits on what stays in the conversation."`
}

// DynamicContext bounds tool output.
type DynamicContext struct {
	RetainedUserMessages int `toml:"retained_user_messages" default:"4" min:"1" max:"1000" workspace:"approve" doc:"Your last messages that a compaction keeps unchanged."`
	ToolOutputThreshold  int `toml:"tool_output_threshold" default:"8192" min:"1024" workspace:"lower" doc:"Bytes of output before the model gets a preview instead. Read-only commands get at least 40000."`
}

// Timeouts bounds waits.
type Timeouts struct {
	LongRunningCommandCeilingSeconds int `toml:"long_running_command_ceiling_seconds" default:"3600" min:"1" max:"604800" workspace:"lower" doc:"The longest single wait for a running command."`
}

// History says whether sessions are saved.
type History struct {
	Persistence string `toml:"persistence" default:"file" oneof:"file none" doc:"With none, sessions are not saved."`
}

// Debug controls the diagnostic log.
type Debug struct {
	TraceLevel string `toml:"trace_level" default:"error" oneof:"error warn info debug" doc:"The log level."`
}

// WebMCP says which web pages may pair with vtcode.
type WebMCP struct {
	Port           int      `toml:"port" default:"0" min:"0" max:"65535" doc:"The loopback port. 0 is any free one."`
	AllowedOrigins []string `toml:"allowed_origins" doc:"Origins that may connect and pair."`
}

// Runtime tunes the process. Only the vtcode command acts on it: a program that
// embeds core keeps its own settings.
type Runtime struct {
	MemoryProfile string `toml:"memory_profile" default:"scavenge" oneof:"standard tight scavenge" doc:"tight collects garbage more often, and scavenge frees memory when idle. GOGC or GOMEMLIMIT overrides this."`
}
