package wire

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// maxPages ends a list whose pages go round in a circle.
const maxPages = 10

// modelPage is one page of any format's list of models.
type modelPage struct {
	Data []struct{ ID string }
	// Anthropic's pages.
	HasMore bool   `json:"has_more"`
	LastID  string `json:"last_id"`
	// Gemini's.
	Models []struct {
		Name    string
		Methods []string `json:"supportedGenerationMethods"`
	}
	NextPageToken string
}

// List returns the IDs of the models that the server lists beside this one.
func (m *Model) List(ctx context.Context) (ids []string, err error) {
	_, header := m.format.Route(Request{})
	query, cursor := "", ""
	switch m.config.Format {
	case event.FormatMessages:
		query, cursor = "limit=1000", "&after_id="
	case event.FormatGemini:
		query, cursor = "pageSize=1000", "&pageToken="
	}
	after := ""
	for range maxPages {
		var page modelPage
		resp, err := m.server.send(ctx, "models?"+query+after, header, nil)
		if err == nil {
			err = m.server.decode(resp, &page)
		}
		if err != nil {
			return nil, err
		}
		for _, entry := range page.Data {
			ids = append(ids, entry.ID)
		}
		for _, entry := range page.Models {
			if slices.Contains(entry.Methods, "generateContent") {
				ids = append(ids, strings.TrimPrefix(entry.Name, "models/"))
			}
		}
		next := page.NextPageToken
		if page.HasMore {
			next = page.LastID
		}
		after = cursor + url.QueryEscape(next)
		if next == "" || cursor == "" {
			break
		}
	}
	return ids, nil
}

// Limits returns the model's window and output limit as Anthropic's list of models
// has them. They are 0 if the server does not say.
func (m *Model) Limits(ctx context.Context) (window, output int) {
	var entry struct {
		Window int `json:"max_input_tokens"`
		Output int `json:"max_tokens"`
	}
	_, header := m.format.Route(Request{})
	if resp, err := m.server.send(ctx, "models/"+url.PathEscape(m.config.Model), header, nil); err == nil {
		_ = m.server.decode(resp, &entry) // a gateway may answer anything
	}
	return entry.Window, entry.Output
}
