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
	DefaultPrimaryAgent string                      `toml:"default_primary_agent" default:"build" oneof:"plan build auto" workspace:"approve" doc:"The agent that a session starts with."`
	Agent               Agent                       `toml:"agent" doc:"The model and how it is driven."`
	CustomProviders     []CustomProvider            `toml:"custom_providers" doc:"Servers that are not built in."`
	ProviderOverrides   map[string]ProviderOverride `toml:"provider_overrides" doc:"Changes to the built-in provider of this name."`
	Permissions         Permissions                 `toml:"permissions" doc:"Rules for tool calls, tried in the order deny, ask, allow."`
	Sandbox             Sandbox                     `toml:"sandbox" doc:"How commands are confined."`
	Tools               Tools                       `toml:"tools" doc:"Limits on tool calls."`
	Automation          Automation                  `toml:"automation" doc:"Work that nobody watches."`
	Context             Context                     `toml:"context" doc:"What reaches the model."`
	Timeouts            Timeouts                    `toml:"timeouts" doc:"Limits on waiting."`
	History             History                     `toml:"history" workspace:"approve" doc:"Saved sessions."`
	UI                  UI                          `toml:"ui" doc:"The terminal session."`
	Update              Update                      `toml:"update" doc:"Where \"vtcode update\" looks for releases."`
	MCP                 MCP                         `toml:"mcp" workspace:"approve" doc:"MCP servers."`
	LanguageServers     LanguageServers             `toml:"language_servers" workspace:"approve" doc:"Programs that check edits and find symbols."`
	Hooks               Hooks                       `toml:"hooks" workspace:"approve" doc:"Commands that run at points in a session's life."`
	Subagents           Subagents                   `toml:"subagents" doc:"Limits on delegation."`
	Compat              Compat                      `toml:"compat" doc:"Files written for Claude Code and Codex."`
	WebMCP              WebMCP                      `toml:"webmcp" doc:"Pairing with a web page."`
	Auth                Auth                        `toml:"auth" doc:"Programs that bring a login of their own."`
	IDEContext          IDEContext                  `toml:"ide_context" doc:"What the user's editor tells a session."`
	Runtime             Runtime                     `toml:"runtime" doc:"The vtcode process itself."`
	Debug               Debug                       `toml:"debug" workspace:"approve" doc:"The diagnostic log."`
}

// Agent chooses the model and how it is driven.
type Agent struct {
	Provider              string           `toml:"provider" workspace:"approve" doc:"A built-in or custom provider. Unset, the first built-in one whose key is found."`
	DefaultModel          string           `toml:"default_model" workspace:"approve" doc:"The model's ID. Unset, the provider's default."`
	ReasoningEffort       string           `toml:"reasoning_effort" oneof:"none minimal low medium high xhigh max" workspace:"approve" doc:"How hard the model reasons. Unset, the level recommended for the model."`
	MaxTaskRetries        int              `toml:"max_task_retries" default:"5" min:"0" max:"100" workspace:"lower" doc:"How often a request is retried after a transient failure. With 0, an outage is not waited out either."`
	MaxOutageWaitSecs     int              `toml:"max_outage_wait_secs" default:"3600" min:"0" max:"604800" workspace:"lower" doc:"How long a request waits for a provider that is overloaded, rate limited or out of reach."`
	FallbackModel         string           `toml:"fallback_model" workspace:"approve" doc:"The model that takes over when the one in use cannot be had, as MODEL, PROVIDER or PROVIDER:MODEL."`
	CredentialStorageMode string           `toml:"credential_storage_mode" default:"auto" oneof:"auto keyring file" doc:"Where keys are saved. With auto, the system keyring if there is one, else a private file."`
	ResponseChaining      bool             `toml:"response_chaining" default:"false" doc:"Whether the Responses format stores replies at the provider and sends only what is new."`
	Checkpointing         Checkpointing    `toml:"checkpointing" workspace:"approve" doc:"Snapshots of the workspace, for rewinding."`
	PersistentMemory      PersistentMemory `toml:"persistent_memory" workspace:"approve" doc:"Facts that outlive a session."`
	Theme                 string           `toml:"theme" default:"auto" oneof:"auto dark light mono" workspace:"free" doc:"The colours of the terminal session. With auto, they follow the terminal's background."`
	CodexAppServer        CodexAppServer   `toml:"codex_app_server" doc:"How Codex is started, for the provider codex."`
	Harness               Harness          `toml:"harness" doc:"Limits of the loop."`
}

// Harness holds the limits of the loop.
type Harness struct {
	MaxBudgetUSD                  float64      `toml:"max_budget_usd" default:"0" min:"0" zero:"unlimited" workspace:"lower" doc:"The cost in US dollars at which a session stops. It needs the model's prices."`
	MaxParallelToolCalls          int          `toml:"max_parallel_tool_calls" default:"16" min:"1" max:"1024" workspace:"lower" doc:"How many read-only calls run at once."`
	MaxToolCallsPerTurn           int          `toml:"max_tool_calls_per_turn" default:"0" min:"0" zero:"unlimited" workspace:"lower" doc:"How many calls a turn may run, waits aside."`
	MaxToolWallClockSecs          int          `toml:"max_tool_wall_clock_secs" default:"0" min:"0" max:"31536000" zero:"unlimited" workspace:"lower" doc:"How long a turn's calls may take in all, waits aside. Unset, plan mode allows 600."`
	AutoCompactionEnabled         bool         `toml:"auto_compaction_enabled" default:"true" workspace:"approve" doc:"Whether history is compacted as it nears the window."`
	AutoCompactionThresholdTokens int          `toml:"auto_compaction_threshold_tokens" default:"0" min:"0" workspace:"approve" doc:"The size at which that happens; 0 is 90% of the window."`
	Verification                  Verification `toml:"verification" workspace:"approve" doc:"The rule that changes are checked before a task counts as done."`
	Continuation                  Continuation `toml:"continuation" doc:"Turns that vtcode starts by itself."`
	EventLogPath                  string       `toml:"event_log_path" path:"true" doc:"A file that gets a copy of the session's JSON events."`
}

// Verification tunes the final check.
type Verification struct {
	Enabled                 bool     `toml:"enabled" default:"true" doc:"Whether vtcode runs the project's suite after changes to code."`
	DefaultVerifierOverride string   `toml:"default_verifier_override" doc:"The project's suite, in place of the one that vtcode finds."`
	Required                string   `toml:"required" doc:"A suite that must pass even if nothing changed, as with --verify."`
	Accept                  []string `toml:"accept" merge:"add" oneof:"failed failed_before tests_changed unverified" doc:"Outcomes of the check that count as a success too, as with --accept."`
	MaxUnverifiedMutations  int      `toml:"max_unverified_mutations" default:"6" min:"1" doc:"How many batches of changes the model may make before it must try a test, build or lint run."`
	FixEdits                int      `toml:"fix_edits" default:"2" min:"1" doc:"How many more batches it may make after such a run fails."`
}

// Checkpointing bounds the snapshots that rewinding needs.
type Checkpointing struct {
	Enabled      bool `toml:"enabled" default:"true" doc:"Whether files are saved before a turn changes them."`
	MaxSnapshots int  `toml:"max_snapshots" default:"50" min:"1" doc:"How many turns' snapshots a workspace keeps."`
	MaxAgeDays   int  `toml:"max_age_days" default:"30" min:"1" max:"36500" doc:"How long a snapshot is kept."`
}

// PersistentMemory says whether facts are kept from one session to the next.
type PersistentMemory struct {
	Enabled   bool `toml:"enabled" default:"true" doc:"Whether saved facts join the prompt, and more can be saved."`
	AutoWrite bool `toml:"auto_write" default:"false" doc:"Whether a summary of each session is saved when it ends."`
}

// Continuation bounds the turns that open tracker steps start.
type Continuation struct {
	AutoContinueTracker bool `toml:"auto_continue_tracker" default:"true" workspace:"lower" doc:"Whether open tracker steps keep the model working."`
	CrossTurnTurns      int  `toml:"cross_turn_turns" default:"32" min:"0" max:"10000" workspace:"lower" doc:"How many turns vtcode starts without a newly completed step."`
}

// Tools bounds the calls of one turn.
type Tools struct {
	ClientToolSearch                      bool   `toml:"client_tool_search" default:"true" doc:"Whether MCP tools, once there are 15 or more, are left out of requests until the model searches for them."`
	HostedToolSearch                      bool   `toml:"hosted_tool_search" default:"true" doc:"Whether that search is the provider's own where it has one, which keeps the cache."`
	Editor                                Editor `toml:"editor" doc:"The editor that opens files and drafts."`
	MaxToolLoops                          int    `toml:"max_tool_loops" default:"1000" min:"0" max:"100000000" zero:"unlimited" workspace:"lower" doc:"How many batches of calls a turn may have."`
	MaxConsecutiveBlockedToolCallsPerTurn int    `toml:"max_consecutive_blocked_tool_calls_per_turn" default:"8" min:"0" max:"100000" zero:"unlimited" workspace:"lower" doc:"How many batches in a row may have calls that are refused or invalid."`
}

// Subagents bounds delegation.
type Subagents struct {
	MaxConcurrent int      `toml:"max_concurrent" default:"3" min:"1" max:"64" workspace:"lower" doc:"How many subagents run at once."`
	MaxDepth      int      `toml:"max_depth" default:"1" min:"0" max:"4" workspace:"lower" doc:"How deep delegation goes; 0 turns it off."`
	Disabled      []string `toml:"disabled" merge:"add" workspace:"free" doc:"Types of subagent that are not offered."`
}

// Compat says whether the set-up of other coding agents applies.
type Compat struct {
	Enabled bool `toml:"enabled" default:"true" doc:"Whether the instructions, rules, hooks, servers, skills, commands and agents of Claude Code and Codex are read."`
}

// Update says where releases come from.
type Update struct {
	Repository          string `toml:"repository" doc:"The GitHub repository, as owner/name. Unset, the one that the build names, if any."`
	Channel             string `toml:"channel" default:"stable" oneof:"stable beta" doc:"With beta, prereleases count too."`
	DownloadTimeoutSecs int    `toml:"download_timeout_secs" default:"300" min:"1" max:"86400" doc:"How long a download may take."`
	CheckIntervalHours  int    `toml:"check_interval_hours" default:"24" min:"0" max:"87600" doc:"How often an interactive start looks for a release; 0 is never."`
}

// Permissions holds the rules that are tried before an agent's default.
type Permissions struct {
	Deny  []string        `toml:"deny" merge:"add" workspace:"free" doc:"Calls that are always refused."`
	Ask   []string        `toml:"ask" merge:"add" workspace:"free" doc:"Calls that always need approval."`
	Allow []string        `toml:"allow" merge:"add" workspace:"approve" doc:"Calls that run unasked."`
	Auto  AutoPermissions `toml:"auto" doc:"Safeguards of the auto agent."`
}

// AutoPermissions holds the safeguards of the auto agent.
type AutoPermissions struct {
	ProbeModel string `toml:"probe_model" workspace:"approve" doc:"A model that screens tool output for prompt injection."`
}

// Sandbox says how commands are confined.
type Sandbox struct {
	Mode          string   `toml:"mode" default:"workspace-write" oneof:"read-only workspace-write off" workspace:"tighten" doc:"What commands may write to."`
	Network       bool     `toml:"network" default:"false" workspace:"tighten" doc:"Whether sandboxed commands may use the whole network, with no proxy."`
	AllowHosts    []string `toml:"allow_hosts" merge:"add" workspace:"approve" doc:"Hosts that sandboxed commands may connect to, as with --allow-host. Each is HOST or HOST:PORT, and may hold *."`
	WritableRoots []string `toml:"writable_roots" merge:"add" path:"true" doc:"More folders that commands and edits may write to, as with --add-dir."`
	PassEnv       []string `toml:"pass_env" merge:"add" doc:"Variables that sandboxed commands get although they hold a credential. A name may hold *."`
}

// Automation holds the settings for work that nobody watches.
type Automation struct {
	FullAuto FullAuto `toml:"full_auto" doc:"The auto agent and unattended runs."`
}

// FullAuto selects the auto agent and bounds unattended runs.
type FullAuto struct {
	Enabled  bool `toml:"enabled" default:"false" doc:"Whether sessions start with the auto agent, as with --full-auto."`
	MaxTurns int  `toml:"max_turns" default:"100" min:"1" workspace:"lower" doc:"How many turns an unattended run may take."`
}

// Context bounds what reaches the model.
type Context struct {
	MaxContextTokens    int            `toml:"max_context_tokens" default:"0" min:"0" workspace:"approve" doc:"A smaller window to keep history within; 0 is the model's own."`
	StartingFacts       bool           `toml:"starting_facts" default:"true" workspace:"free" doc:"Whether the first message carries the date, the branch, the top of the tree and what is uncommitted."`
	ExcludeInstructions []string       `toml:"exclude_instructions" merge:"add" workspace:"free" doc:"Globs for the absolute paths of instruction files to leave out."`
	Dynamic             DynamicContext `toml:"dynamic" doc:"Limits on tool output."`
}

// DynamicContext bounds tool output.
type DynamicContext struct {
	RetainedUserMessages int `toml:"retained_user_messages" default:"4" min:"1" max:"1000" workspace:"approve" doc:"How many of the user's last messages a compaction keeps word for word."`
	ToolOutputThreshold  int `toml:"tool_output_threshold" default:"8192" min:"1024" workspace:"lower" doc:"The bytes of a command's output past which the model gets a preview and a file. An inspection gets at least 40000."`
}

// Timeouts bounds waits.
type Timeouts struct {
	LongRunningCommandCeilingSeconds int `toml:"long_running_command_ceiling_seconds" default:"3600" min:"1" max:"604800" workspace:"lower" doc:"The longest single wait for a running command."`
}

// History says whether sessions are saved.
type History struct {
	Persistence string `toml:"persistence" default:"file" oneof:"file none" doc:"Whether sessions are saved. With none they cannot be resumed."`
}

// Debug controls the diagnostic log.
type Debug struct {
	TraceLevel string `toml:"trace_level" default:"error" oneof:"error warn info debug" doc:"The least severe messages that are logged."`
}

// WebMCP says which web pages may pair with vtcode.
type WebMCP struct {
	Port           int      `toml:"port" default:"0" min:"0" max:"65535" doc:"The loopback port that pages connect to. With 0, any free one."`
	AllowedOrigins []string `toml:"allowed_origins" doc:"Origins, such as http://localhost:5173, that may connect. A page still needs a code to pair."`
}

// Runtime tunes the process. Only the vtcode command acts on it: a program that
// embeds core keeps its own settings.
type Runtime struct {
	MemoryProfile string `toml:"memory_profile" default:"scavenge" oneof:"standard tight scavenge" doc:"With standard, Go's own settings; tight collects garbage more often; scavenge returns free memory to the system when work ends. Ignored if GOGC or GOMEMLIMIT is set."`
}
