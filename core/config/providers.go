package config

import "maps"

// CustomProvider is a server that vtcode has no built-in row for.
type CustomProvider struct {
	Name      string   `toml:"name" doc:"The name to give as the provider."`
	BaseURL   string   `toml:"base_url" doc:"The API's address, such as https://llm.example.com/v1."`
	APIKeyEnv string   `toml:"api_key_env" doc:"The name of the variable that holds the key. Unset, no key is sent."`
	Model     string   `toml:"model" doc:"The default model."`
	Models    []string `toml:"models" doc:"More models that can be chosen."`
	Access
	Profile
	Profiles map[string]Profile `toml:"profiles" doc:"What differs for the model with this ID."`
}

// Profile says what a custom model can do. An unset field falls back to the
// provider's, then to the default.
type Profile struct {
	APIFormat               string `toml:"api_format" oneof:"openai-chat openai-responses anthropic-messages gemini" doc:"The wire format; openai-chat unless set."`
	ContextWindow           int    `toml:"context_window" min:"1" doc:"The context window in tokens. Unset, that of the model's family, or 128000."`
	SupportsTools           *bool  `toml:"supports_tools" doc:"Whether the model calls tools; true unless set."`
	SupportsImages          *bool  `toml:"supports_images" doc:"Whether the model reads images."`
	SupportsReasoning       *bool  `toml:"supports_reasoning" doc:"Whether the model reasons."`
	SupportsReasoningEffort *bool  `toml:"supports_reasoning_effort" doc:"Whether the model takes a reasoning effort."`
	Prices
}

// ProviderOverride changes a built-in provider.
type ProviderOverride struct {
	BaseURL       string   `toml:"base_url" doc:"The address that requests, and the key, go to."`
	APIKeyEnv     string   `toml:"api_key_env" doc:"The name of the variable that holds the key."`
	APIFormat     string   `toml:"api_format" oneof:"openai-chat openai-responses anthropic-messages gemini" doc:"The wire format, for a gateway that lacks the provider's own."`
	ContextWindow int      `toml:"context_window" min:"1" doc:"The context window in tokens."`
	Models        []string `toml:"models" doc:"More models to list."`
	Access
	Prices
}

// Access is what a provider wants of a request beside a fixed key.
type Access struct {
	APIKeyCommand string            `toml:"api_key_command" doc:"A shell command that prints a short-lived key. It runs again after five minutes, or when the key is refused."`
	APIKeyHeader  string            `toml:"api_key_header" doc:"The header that carries the key, if not the format's own. With Authorization, it is a bearer token."`
	Headers       map[string]string `toml:"headers" doc:"Headers for every request. A value may hold ${VAR} or ${VAR:-default}."`
}

// Prices replace those of the catalog.
type Prices struct {
	InputPrice       float64 `toml:"input_price" min:"0" doc:"US dollars for a million tokens of input."`
	CachedInputPrice float64 `toml:"cached_input_price" min:"0" doc:"The same for input that is read from the cache."`
	OutputPrice      float64 `toml:"output_price" min:"0" doc:"US dollars for a million tokens of output."`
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
