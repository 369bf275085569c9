package config

// LanguageServers says which programs check the model's edits.
type LanguageServers struct {
	Enabled bool             `toml:"enabled" default:"true" doc:"Have installed language servers report the errors that an edit causes."`
	Servers []LanguageServer `toml:"servers" merge:"add" doc:"A server to prefer to the built-in ones."`
}

// A LanguageServer says how to start one server, and for which files.
type LanguageServer struct {
	Command    []string `toml:"command" doc:"The program and its arguments. It runs in the sandbox, over stdio."`
	Extensions []string `toml:"extensions" doc:"The extensions of its files, such as .rb."`
}
