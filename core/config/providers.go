package config

import "maps"

// CustomProvider is a server that vtcode has no built-in row for.
type CustomProvider struct {
	Name      string   `toml:"name" doc:"The provider's name."`
	BaseURL   string   `toml:"base_url" doc:"The API's address, such as https://llm.example.com/v1."`
	APIKeyEnv string   `toml:"api_key_env" doc:"The variable with the key, if one is needed."`
	Model     string   `toml:"model" doc:"The default model."`
	Models    []string `toml:"models" doc:"The other models that can be chosen."`
	Access
	Profile
	Profiles map[string]Profile `toml:"profiles" doc:"Settings for one model, which override its provider's."`
}

// Profile says what a custom model can do. An unset field falls back to the
// provider's, then to the default.
type Profile struct {
	APIFormat               string `toml:"api_format" oneof:"openai-chat openai-responses anthropic-messages gemini" doc:"The wire format, openai-chat by default."`
	ContextWindow           int    `toml:"context_window" min:"1" doc:"Tokens in the context window, if not the catalog's."`
	SupportsTools           *bool  `toml:"supports_tools" doc:"If false, no tools are offered."`
	SupportsImages          *bool  `toml:"supports_images" doc:"Unless true, a note replaces each image."`
	SupportsReasoning       *bool  `toml:"supports_reasoning" doc:"true requests readable reasoning. false disables efforts."`
	SupportsReasoningEffort *bool  `toml:"supports_reasoning_effort" doc:"Allow a reasoning effort."`
	Prices
}

// ProviderOverride changes a built-in provider.
type ProviderOverride struct {
	BaseURL       string   `toml:"base_url" doc:"Where requests and the key go."`
	APIKeyEnv     string   `toml:"api_key_env" doc:"The variable with the key."`
	APIFormat     string   `toml:"api_format" oneof:"openai-chat openai-responses anthropic-messages gemini" doc:"The gateway's wire format, if it differs."`
	ContextWindow int      `toml:"context_window" min:"1" doc:"Tokens in the context window."`
	Models        []string `toml:"models" doc:"More models to list."`
	Access
	Prices
}

// Access is what a provider wants of a request beside a fixed key.
type Access struct {
	APIKeyCommand string            `toml:"api_key_command" doc:"A command that prints the key. It reruns after five minutes or a refusal."`
	APIKeyHeader  string            `toml:"api_key_header" doc:"Another header for the key. Authorization sends a bearer token."`
	Headers       map[string]string `toml:"headers" doc:"Headers to set, with ${VAR} or ${VAR:-default}. Authorization makes a key optional."`
}

// Prices replace those of the catalog.
type Prices struct {
	InputPrice       float64 `toml:"input_price" min:"0" doc:"US dollars per million input tokens."`
	CachedInputPrice float64 `toml:"cached_input_price" min:"0" doc:"US dollars per million cached tokens."`
	OutputPrice      float64 `toml:"output_price" min:"0" doc:"US dollars per million output tokens."`
}

// ExpandHeaders returns the headers with their variables replaced, as
// [MCPServer.Expand] does.
func (a Access) ExpandHeaders(getenv func(string) string) (map[string]string, error) {
	expanded, err := MCPServer{Headers: a.Headers}.Expand(getenv)
	return expanded.Headers, err
}

// Secrets returns the credentials in the headers, as [MCP.Secrets] does.
func (a Access) Secrets(getenv func(string) string) []string {
	return MCP{Providers: []MCPServer{{Headers: a.Headers}}}.Secrets(getenv)
}

// ProviderSecrets returns the credentials in every provider's headers.
func (s Settings) ProviderSecrets(getenv func(string) string) (secrets []string) {
	for _, p := range s.CustomProviders {
		secrets = append(secrets, p.Secrets(getenv)...)
	}
	for _, o := range s.ProviderOverrides {
		secrets = append(secrets, o.Secrets(getenv)...)
	}
	return secrets
}

func (a Access) masked() Access {
	a.Headers = maps.Clone(a.Headers)
	for name := range a.Headers {
		a.Headers[name] = hidden
	}
	return a
}
