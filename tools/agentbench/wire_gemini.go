package main

import "encoding/json"

// A generation is a whole Gemini response, or one chunk of it.
type generation struct {
	ID         string      `json:"responseId"`
	Candidates []candidate `json:"candidates"`
	Usage      geminiUsage `json:"usageMetadata,omitzero"`
}

type candidate struct {
	Content      geminiContent `json:"content"`
	FinishReason string        `json:"finishReason,omitzero"`
}

type geminiContent struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text *string    `json:"text,omitzero"`
	Call geminiCall `json:"functionCall,omitzero"`
	// Result is only in requests.
	Result geminiResult `json:"functionResponse,omitzero"`
}

type geminiCall struct {
	ID   string          `json:"id"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

type geminiResult struct {
	ID       string
	Response struct{ Output, Error string }
}

type geminiUsage struct {
	Prompt     int `json:"promptTokenCount"`
	Candidates int `json:"candidatesTokenCount"`
	Total      int `json:"totalTokenCount"`
}

func writeCandidate(s *stream) json.RawMessage {
	chunk := func(parts ...geminiPart) generation {
		return generation{ID: s.id, Candidates: []candidate{{Content: geminiContent{"model", parts}}}}
	}
	last := func(text string) []byte {
		var parts []geminiPart
		for _, c := range s.calls {
			parts = append(parts, geminiPart{Call: geminiCall{c.id, c.name, []byte(c.arguments)}})
		}
		if parts == nil {
			parts = []geminiPart{{Text: &text}}
		}
		g := chunk(parts...)
		g.Candidates[0].FinishReason, g.Usage = "STOP", geminiUsage{inputTokens, outputTokens, inputTokens + outputTokens}
		return encode(g)
	}
	text := s.text(func(delta string) { s.send("", encode(chunk(geminiPart{Text: &delta}))) })
	s.send("", last(""))
	return last(text)
}
