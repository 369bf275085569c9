package config

// UI holds the settings of the terminal session.
type UI struct {
	StatusLine      StatusLine `toml:"status_line" doc:"The last row of the screen."`
	ToolDisplayMode string     `toml:"tool_display_mode" default:"compact" oneof:"compact expanded" workspace:"free" doc:"compact folds a command's output into one row."`
	DiffPreviewMode string     `toml:"diff_preview_mode" default:"inline" oneof:"inline side-by-side" workspace:"free" doc:"Whether a diff has one column, or two where there is room."`
	Notifications   string     `toml:"notifications" default:"bell" oneof:"off bell desktop" workspace:"free" doc:"How an unfocused window signals a finished turn or a question."`
	VimMode         bool       `toml:"vim_mode" workspace:"free" doc:"Edit messages with Vim keys."`
	Mouse           bool       `toml:"mouse" default:"true" workspace:"free" doc:"Let vtcode handle scrolling and selection."`
}

// StatusLine says what the last row of the terminal session shows.
type StatusLine struct {
	Mode              string `toml:"mode" default:"auto" oneof:"hidden auto command" workspace:"lower" doc:"auto shows the branch, model, effort and context used."`
	Command           string `toml:"command" workspace:"approve" doc:"A shell command whose first line is shown if mode is command. It gets JSON on stdin."`
	RefreshIntervalMS int    `toml:"refresh_interval_ms" default:"1000" min:"100" max:"86400000" workspace:"approve" doc:"How often the command runs."`
	CommandTimeoutMS  int    `toml:"command_timeout_ms" default:"200" min:"1" max:"60000" workspace:"approve" doc:"How long the command may take."`
}

// Editor chooses the program that opens files.
type Editor struct {
	PreferredEditor string `toml:"preferred_editor" doc:"The editor's command. By default, $VISUAL or $EDITOR."`
}

// IDEContext says whether a session reads the file that VT_IDE_CONTEXT_FILE names.
type IDEContext struct {
	Enabled bool `toml:"enabled" default:"true" workspace:"tighten" doc:"Send the editor's active file and selection."`
}
