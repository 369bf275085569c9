package provider

import (
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/internal/model/wire/chat"
	"github.com/vtcode-go/vtcode/core/internal/model/wire/gemini"
	"github.com/vtcode-go/vtcode/core/internal/model/wire/messages"
	"github.com/vtcode-go/vtcode/core/internal/model/wire/responses"
)

const defaultClaude, defaultGPT, defaultGemini = "claude-sonnet-5-5", "gpt-6.1-sol", "gemini-4-argon"

// anthropicVersion is the version of the API that Anthropic's own SDK asks for.
const anthropicVersion = "2026-10-21"

// builtIn is in the order in which keys are looked for.
var builtIn = []Provider{{
	Name: "openai", KeyVariable: "OPENAI_API_KEY", BaseURL: "https://api.openai.com/v1",
	DefaultModel: defaultGPT, format: event.FormatResponses, images: true, searchesTools: true,
	quirks: wire.Quirks{Freeform: true, Compacts: true, Search: wire.WebSearch{Tool: `{"type":"web_search"}`, Price: 0.01}},
	variables: vendorVariables{
		address: "OPENAI_BASE_URL", headerLines: "OPENAI_CUSTOM_HEADERS",
		headers: map[string]string{"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"},
	},
}, {
	Name: "anthropic", KeyVariable: "ANTHROPIC_API_KEY", BaseURL: "https://api.anthropic.com/v1",
	DefaultModel: defaultClaude, format: event.FormatMessages, images: true, searchesTools: true,
	quirks: wire.Quirks{
		Version: anthropicVersion, Compacts: true,
		Search: wire.WebSearch{Tool: `{"type":"web_search_20250305","name":"web_search"}`, Price: 0.01},
	},
	variables: vendorVariables{
		address: "ANTHROPIC_BASE_URL", toBaseURL: under("/v1"), model: "ANTHROPIC_MODEL",
		otherKey: "ANTHROPIC_AUTH_TOKEN", otherKeyHeader: wire.BearerHeader,
		headerLines: "ANTHROPIC_CUSTOM_HEADERS", headers: map[string]string{"Anthropic-Workspace-Id": "ANTHROPIC_WORKSPACE_ID"},
	},
}, {
	Name: "gemini", KeyVariable: "GEMINI_API_KEY", BaseURL: "https://generativelanguage.googleapis.com/v1beta",
	DefaultModel: defaultGemini, format: event.FormatGemini, images: true,
	quirks:    wire.Quirks{FreeModel: "gemini-3.8-flash", Search: wire.WebSearch{Tool: `{"googleSearch":{}}`, Price: 0.014}},
	variables: vendorVariables{address: "GOOGLE_GEMINI_BASE_URL", toBaseURL: under("/v1beta"), otherKey: "GOOGLE_API_KEY"},
}, {
	Name: "deepseek", KeyVariable: "DEEPSEEK_API_KEY", BaseURL: "https://api.deepseek.com",
	DefaultModel: "deepseek-v4-pro", format: event.FormatChat,
	quirks: wire.Quirks{NeedsReasoning: true},
}, {
	Name: "mistral", KeyVariable: "MISTRAL_API_KEY", BaseURL: "https://api.mistral.ai/v1",
	DefaultModel: "mistral-large-latest", format: event.FormatChat,
	quirks: wire.Quirks{ShortIDs: true, Alternates: true, NoStreamOptions: true, CacheKey: true},
}, {
	Name: "moonshot", KeyVariable: "MOONSHOT_API_KEY", BaseURL: "https://api.moonshot.ai/v1",
	DefaultModel: "kimi-k3", format: event.FormatChat,
	quirks: wire.Quirks{NeedsReasoning: true, CompletionLimit: true, CacheKey: true},
}, {
	Name: "groq", KeyVariable: "GROQ_API_KEY", BaseURL: "https://api.groq.com/openai/v1",
	DefaultModel: "openai/gpt-oss-120b", format: event.FormatChat,
	// Left to validate calls, Groq fails the request where a result would correct the model.
	quirks: wire.Quirks{CompletionLimit: true, Extra: wire.Field{Name: "disable_tool_validation", JSON: "true"}},
}, {
	Name: "xai", KeyVariable: "XAI_API_KEY", BaseURL: "https://api.x.ai/v1",
	DefaultModel: "grok-4.5", format: event.FormatResponses, images: true, reportsCost: true,
}, {
	Name: "zai", KeyVariable: "ZAI_API_KEY", BaseURL: "https://api.z.ai/api/paas/v4",
	DefaultModel: "glm-5.3", format: event.FormatChat,
	quirks: wire.Quirks{IgnoresToolChoice: true, ToolStream: true},
}, {
	Name: "minimax", KeyVariable: "MINIMAX_API_KEY", BaseURL: "https://api.minimax.io/anthropic/v1",
	DefaultModel: "MiniMax-M2.7", format: event.FormatMessages, keyHeader: wire.BearerHeader,
}, {
	Name: "openrouter", KeyVariable: "OPENROUTER_API_KEY", BaseURL: "https://openrouter.ai/api/v1",
	DefaultModel: "anthropic/claude-sonnet-5.5", format: event.FormatChat, reportsCost: true,
	quirks:      wire.Quirks{NestedEffort: true, CacheKey: true, Search: wire.WebSearch{Tool: `{"type":"openrouter:web_search"}`}},
	claudeCache: wire.Field{Name: "cache_control", JSON: `{"type":"ephemeral"}`},
}, {
	Name: "vercel", KeyVariable: "AI_GATEWAY_API_KEY", BaseURL: "https://ai-gateway.vercel.sh/v1",
	DefaultModel: "anthropic/claude-sonnet-5.5", format: event.FormatChat,
	quirks: wire.Quirks{NestedEffort: true, Extra: wire.Field{Name: "providerOptions", JSON: `{"gateway":{"caching":"auto"}}`}},
}, {
	Name: "bedrock", KeyVariable: "AWS_BEARER_TOKEN_BEDROCK", BaseURL: "https://bedrock-runtime.REGION.amazonaws.com", cloud: &bedrock,
	DefaultModel: "global.anthropic." + defaultClaude, format: event.FormatResponses, images: true, keyHeader: wire.BearerHeader,
	quirks: wire.Quirks{Version: anthropicVersion}, variables: vendorVariables{model: "ANTHROPIC_MODEL"},
}, {
	Name: "vertex", BaseURL: "https://REGION-aiplatform.googleapis.com", cloud: &vertex,
	DefaultModel: defaultGemini, format: event.FormatGemini, images: true, keyHeader: wire.BearerHeader,
	quirks: wire.Quirks{Version: anthropicVersion, Vertex: true},
}, {
	Name: "azure", KeyVariable: azureKey, BaseURL: "https://RESOURCE.openai.azure.com", cloud: &azure,
	DefaultModel: defaultGPT, format: event.FormatResponses, images: true,
	quirks: wire.Quirks{Version: anthropicVersion, Freeform: true}, variables: vendorVariables{otherKey: foundryKey},
}, {
	Name: "ollama", BaseURL: "http://localhost:11434/v1", Local: true, format: event.FormatChat,
	quirks:    wire.Quirks{Alternates: true, IgnoresToolChoice: true},
	variables: vendorVariables{address: "OLLAMA_HOST", toBaseURL: ollamaURL},
	local:     localServer{probeOllama, `run "ollama serve"`, "restart Ollama with OLLAMA_CONTEXT_LENGTH=65536 or more"},
}, {
	Name: "lmstudio", BaseURL: "http://localhost:1234/v1", Local: true, format: event.FormatChat,
	quirks: wire.Quirks{Alternates: true},
	local:  localServer{probeLMStudio, `run "lms server start"`, `reload the model with "lms load --context-length 65536" or more`},
}, {
	Name: "llamacpp", BaseURL: "http://localhost:8080/v1", Local: true, format: event.FormatChat,
	quirks: wire.Quirks{Alternates: true},
	local:  localServer{probeLlamaCpp, `run "llama-server -m MODEL.gguf"`, "restart llama-server with -c 65536 or more"},
}}

// efforts are all the reasoning efforts, in rising order.
var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

type wireFormat struct {
	name event.Format
	open func(*wire.Config) wire.Format
	// keyHeader is the header that usually carries the key.
	keyHeader string
	// efforts are those that the format can spell.
	efforts []string
	// limit is the output limit of a model that has no known one, where the
	// format cannot do without.
	limit int
}

var formats = []wireFormat{
	{event.FormatChat, chat.New, wire.BearerHeader, efforts, 0},
	{event.FormatResponses, responses.New, wire.BearerHeader, efforts, 0},
	{event.FormatMessages, messages.New, "X-Api-Key", []string{"low", "medium", "high", "xhigh", "max"}, 32000},
	{event.FormatGemini, gemini.New, "X-Goog-Api-Key", []string{"minimal", "low", "medium", "high"}, 0},
}

// A family is a set of patterns for the last element of a model's ID.
type family []string

var (
	patchTrained = family{"gpt-[5-9]*", "*openai.gpt-*", "gpt-4.1*", "gpt-oss*", "o[34]*", "codex*"}
	readsPDFs    = family{"*claude*", "gpt-4[o.]*", "gpt-[5-9]*", "o[34]*", "gemini*"}
	customTools  = family{"gpt-[5-9]*"}
	compacting   = family{"gpt-[5-9]*"} // beside Claude from 4.6
	claude       = family{"*claude*"}
	// Claude before 4.6 takes a thinking budget and nothing else.
	budgetedClaude = family{"*claude-3*", "*claude-*-4", "*claude-*-4?[015]*", "*claude-*-4?2025*"}
	geminiModels   = family{"gemini-*"}
	// Gemini before 3 takes no images inside a result.
	oldGemini     = family{"gemini-[12]*", "gemma*"}
	toolSearching = family{"gpt-5.[4-9]*", "gpt-[6-9]*", "*claude-*-4-[5-9]*", "*claude-*-[5-9]*"}
	// These have chat templates that refuse a user message after a tool message.
	alternating = family{"*stral*", "*gemma*"}
)
