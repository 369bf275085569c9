package wire

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// The bounds on one search: its output tokens, and how often a paused one is carried on.
const maxSearchOutput, maxSearchPauses = 4000, 3

// WebSearch describes a provider's own search tool. The zero WebSearch is none.
type WebSearch struct {
	// Tool is its JSON in a request.
	Tool string
	// Price is in US dollars for one search, which is billed apart from tokens.
	Price float64
}

// Findings are what a search found.
type Findings struct {
	Text  string
	Links []Link
	// Spent is set even if the search then failed.
	Spent event.Spent
}

// A Link is a page that a search drew on.
type Link struct{ Title, URL string }

type searchMessage struct {
	Role    llm.Role `json:"role"`
	Content any      `json:"content"` // text, or the blocks of a paused reply
}

// searchRequest has the fields of every format.
type searchRequest struct {
	Model           string            `json:"model,omitempty"`
	Tools           []json.RawMessage `json:"tools"`
	Messages        []searchMessage   `json:"messages,omitempty"`
	MaxTokens       int               `json:"max_tokens,omitempty"`
	Input           string            `json:"input,omitempty"`
	MaxOutputTokens int               `json:"max_output_tokens,omitempty"`
	Store           *bool             `json:"store,omitempty"`
	Contents        []geminiContent   `json:"contents,omitempty"`
}

type geminiContent struct {
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text    string `json:"text"`
	Thought bool   `json:"thought,omitempty"`
}

// Search asks a question in a request of its own, whose only tool is the provider's search.
func (m *Model) Search(ctx context.Context, question string) (f Findings, err error) {
	if m.config.Search.Tool == "" {
		return f, errors.ErrUnsupported
	}
	ctx, cancel := context.WithTimeout(ctx, m.idle)
	defer cancel()
	path, header := m.format.Route(Request{})
	req := searchRequest{Model: m.config.Model, Tools: []json.RawMessage{json.RawMessage(m.config.Search.Tool)}}
	switch m.config.Format {
	case event.FormatResponses:
		req.Input, req.MaxOutputTokens, req.Store = question, maxSearchOutput, new(false)
	case event.FormatGemini:
		path = "models/" + url.PathEscape(strings.TrimPrefix(req.Model, "models/")) + ":generateContent"
		req.Model, req.Contents = "", []geminiContent{{[]geminiPart{{Text: question}}}}
	default:
		req.Messages, req.MaxTokens = []searchMessage{{llm.User, question}}, maxSearchOutput
	}
	for range maxSearchPauses + 1 {
		encoded, err := appendJSON(nil, req)
		if err != nil {
			return f, err
		}
		resp, err := m.server.send(ctx, path, header, body{encoded})
		if err != nil {
			return f, err
		}
		var reply searchReply
		err = m.server.decode(resp, &reply)
		resp.Body.Close()
		if err != nil {
			return f, err
		}
		reply.addTo(&f, m.config)
		if reply.StopReason != "pause_turn" {
			break
		}
		req.Messages = append(req.Messages, searchMessage{llm.Assistant, reply.Content})
	}
	if strings.TrimSpace(f.Text) == "" && len(f.Links) == 0 {
		return f, errors.New("the provider's search gave no answer")
	}
	return f, nil
}

// searchReply has the fields of every format, which do not clash.
type searchReply struct {
	Usage struct {
		Usage
		CacheRead    int64 `json:"cache_read_input_tokens"`
		CacheWritten int64 `json:"cache_creation_input_tokens"`
		ServerTools  struct {
			Searches int `json:"web_search_requests"`
		} `json:"server_tool_use"`
	}
	// Messages
	StopReason string `json:"stop_reason"`
	Content    []json.RawMessage
	// Responses
	Output []struct {
		Type    string
		Content []struct {
			Type, Text  string
			Annotations []Link
		}
	}
	// Chat Completions
	Choices []struct {
		Message struct {
			Content     string
			Annotations []struct {
				Link Link `json:"url_citation"`
			}
		}
	}
	// Gemini
	Candidates []struct {
		Content           geminiContent
		GroundingMetadata struct {
			WebSearchQueries []string
			GroundingChunks  []struct{ Web struct{ URI, Title string } }
		}
	}
	UsageMetadata struct{ PromptTokenCount, CandidatesTokenCount, ThoughtsTokenCount int64 }
}

func (r *searchReply) addTo(f *Findings, c *Config) {
	searches := r.Usage.ServerTools.Searches
	for _, raw := range r.Content {
		var block struct {
			Text               string
			Citations, Content []Link
		}
		_ = json.Unmarshal(raw, &block) // a failed search has an object as its content
		f.add(block.Text, slices.Concat(block.Citations, block.Content)...)
	}
	for _, item := range r.Output {
		if item.Type == "web_search_call" {
			searches++
		}
		for _, part := range item.Content {
			if part.Type == "output_text" {
				f.add(part.Text, part.Annotations...)
			}
		}
	}
	for _, choice := range r.Choices {
		f.add(choice.Message.Content)
		for _, note := range choice.Message.Annotations {
			f.add("", note.Link)
		}
	}
	for _, candidate := range r.Candidates {
		searches += len(candidate.GroundingMetadata.WebSearchQueries)
		for _, part := range candidate.Content.Parts {
			if !part.Thought {
				f.add(part.Text)
			}
		}
		for _, chunk := range candidate.GroundingMetadata.GroundingChunks {
			f.add("", Link{chunk.Web.Title, chunk.Web.URI})
		}
	}
	usage, cost := r.spending()
	if cost == 0 {
		cost = c.Price.Cost(usage) + float64(searches)*c.Search.Price
	}
	f.Spent = event.Spent{Purpose: "web_search", Usage: f.Spent.Usage.Add(usage), Cost: f.Spent.Cost + cost}
}

// spending returns the tokens, and the cost if the provider gave it.
func (r *searchReply) spending() (event.Usage, float64) {
	var d Draft
	r.Usage.Record(&d)
	read, written, gemini := r.Usage.CacheRead, r.Usage.CacheWritten, r.UsageMetadata
	return d.Usage.Add(event.Usage{
		Input: read + written + gemini.PromptTokenCount, CachedInput: read, CacheCreation: written,
		Output: gemini.CandidatesTokenCount + gemini.ThoughtsTokenCount, Reasoning: gemini.ThoughtsTokenCount,
	}), d.Cost
}

func (f *Findings) add(text string, links ...Link) {
	f.Text += text
	for _, link := range links {
		if link.URL != "" && !slices.ContainsFunc(f.Links, func(known Link) bool { return known.URL == link.URL }) {
			f.Links = append(f.Links, link)
		}
	}
}
