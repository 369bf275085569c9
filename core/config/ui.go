package config

// UI holds the settings of the terminal session.
type UI struct {
	StatusLine      StatusLine `toml:"status_line" doc:"The last row of the screen."`
	ToolDisplayMode string     `toml:"tool_display_mode" default:"compact" oneof:"compact expanded" workspace:"free" doc:"Whether a command's output is folded into one row."`
	DiffPreviewMode string     `toml:"diff_preview_mode" default:"inline" oneof:"inline side-by-side" workspace:"free" doc:"Whether a diff has one column, or two where there is room."`
	Notifications   string     `toml:"notifications" default:"bell" oneof:"off bell desktop" workspace:"free" doc:"How a window that is not in focus says that a turn has ended or needs an answer."`
	VimMode         bool       `toml:"vim_mode" workspace:"free" doc:"Whether the composer has Vim's normal and insert modes."`
	Mouse           bool       `toml:"mouse" default:"true" workspace:"free" doc:"Whether vtcode takes the mouse, to scroll and select. Otherwise the terminal keeps it."`
}

// StatusLine says what the last row of the terminal session shows.
type StatusLine struct {
	Mode              string `toml:"mode" default:"auto" oneof:"hidden auto command" workspace:"lower" doc:"With auto, the branch, model, effort and context used."`
	Command           string `toml:"command" workspace:"approve" doc:"In command mode, a shell command whose first line is shown. It gets JSON on stdin."`
	RefreshIntervalMS int    `toml:"refresh_interval_ms" default:"1000" min:"100" max:"86400000" workspace:"approve" doc:"How often the command runs."`
	CommandTimeoutMS  int    `toml:"command_timeout_ms" default:"200" min:"1" max:"60000" workspace:"approve" doc:"How long the command may take."`
}

// Editor chooses the program that opens files.
type Editor struct {
	PreferredEditor string `toml:"preferred_editor" doc:"The editor's command. Unset, $VISUAL and then $EDITOR."`
}

// IDEContext says whether a session reads the file that VT_IDE_CONTEXT_FILE names.
type IDEContext struct {
	Enabled bool `toml:"enabled" default:"true" workspace:"tighten" doc:"Whether messages carry the editor's active file and selection."`
}
