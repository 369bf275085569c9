package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

const imageNote = "[An image was left out because this model cannot see images.]"

// wrote reports whether the model can take back reasoning that src wrote.
// Signatures are bound to a model, except that Claude's carry across the family.
func (c *Config) wrote(src event.Source) bool {
	claude := strings.Contains(src.Model, "claude") && strings.Contains(c.Model, "claude")
	return src.Provider == c.Provider && src.Format == c.Format && (src.Model == c.Model || claude)
}

// fit returns a copy of m that the model accepts. own says that the model wrote
// m, or the calls that m answers.
func (c *Config) fit(m *llm.Message, own bool) *llm.Message {
	fitted := &llm.Message{Role: m.Role, Results: slices.Clone(m.Results)}
	for i := range fitted.Results {
		r := &fitted.Results[i]
		r.Call.ID = c.callID(r.Call.ID, own)
		if len(r.Images) > 0 && !c.Images {
			r.Text, r.Images = r.Text+"\n"+imageNote, nil
		}
	}
	for _, p := range m.Parts {
		if !own {
			p.Wire = nil
		}
		switch {
		case p.Kind == event.PartCall:
			p.Call.ID = c.callID(p.Call.ID, own)
		case p.Kind == event.PartImage:
			if !c.Images {
				p = event.Part{Kind: event.PartText, Text: imageNote}
			}
		case p.Wire == nil && (p.Kind != event.PartText || strings.TrimSpace(p.Text) == ""):
			continue
		}
		fitted.Parts = append(fitted.Parts, p)
	}
	return fitted
}

const (
	alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	shortIDLen   = 9
	maxIDLen     = 40
)

// callID returns id if the provider takes it, and else a stand-in that depends
// on nothing but id. A model's own IDs are kept, since some models rely on their
// shape.
func (c *Config) callID(id string, own bool) string {
	valid, length := own || len(id) <= maxIDLen && strings.Trim(id, alphanumeric+"_-") == "", 24
	if c.ShortIDs {
		valid, length = len(id) == shortIDLen && strings.Trim(id, alphanumeric) == "", shortIDLen
	}
	if valid {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:])[:length]
}

// ResultImages returns a result's images as labelled parts of a user message,
// for the formats whose results hold only text.
func ResultImages(r llm.Result) []event.Part {
	var parts []event.Part
	for _, image := range r.Images {
		parts = append(parts,
			event.Part{Kind: event.PartText, Text: "Image from " + r.Call.Name + " call " + r.Call.ID + ":"},
			event.Part{Kind: event.PartImage, Image: &image})
	}
	return parts
}
