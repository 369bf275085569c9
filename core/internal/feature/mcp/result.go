package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const maxImages = 16

// render turns a server's result into one for the model, which is told of
// whatever had to be left out.
func render(reply *sdk.CallToolResult, picture func([]byte) ([]event.Image, error)) event.Result {
	result := event.Result{Status: event.StatusSuccess}
	if reply.IsError {
		result.Status = event.StatusError
	}
	image := func(data []byte) string {
		if len(result.Images) == maxImages {
			return fmt.Sprintf("[image left out: a result can have %d]", maxImages)
		}
		images, err := picture(data)
		if err != nil {
			return fmt.Sprintf("[image left out: %v]", err)
		}
		result.Images = append(result.Images, images...)
		return "[image]"
	}
	var parts []string
	for _, content := range reply.Content {
		parts = append(parts, describe(content, image))
	}
	if data := reply.StructuredContent; data != nil && !slices.ContainsFunc(parts, func(text string) bool { return repeats(text, data) }) {
		text, _ := json.Marshal(data) // it was decoded from JSON
		parts = append(parts, string(text))
	}
	result.Output = strings.Join(parts, "\n")
	return result
}

func describe(content sdk.Content, image func([]byte) string) string {
	switch c := content.(type) {
	case *sdk.TextContent:
		return c.Text
	case *sdk.ImageContent:
		return image(c.Data)
	case *sdk.AudioContent:
		return fmt.Sprintf("[audio left out: %s]", c.MIMEType)
	case *sdk.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("[link %s] %s %s", c.URI, c.Name, c.Description))
	case *sdk.EmbeddedResource:
		switch r := c.Resource; {
		case r == nil:
		case strings.HasPrefix(r.MIMEType, "image/") && len(r.Blob) > 0:
			return image(r.Blob)
		case textfile.Binary(r.Blob) || !utf8.Valid(r.Blob):
			return fmt.Sprintf("[resource %s left out: %d bytes of %s]", r.URI, len(r.Blob), r.MIMEType)
		default:
			return fmt.Sprintf("[resource %s]\n%s%s", r.URI, r.Text, r.Blob)
		}
	}
	return "[content of an unknown kind left out]"
}

// repeats reports whether a text says the same as the structured result, as
// servers send both: the text is that JSON, or the value of its only field.
func repeats(text string, structured any) bool {
	same := []any{structured}
	if fields, ok := structured.(map[string]any); ok && len(fields) == 1 {
		same = slices.AppendSeq(same, maps.Values(fields))
	}
	var decoded any
	isJSON := json.Unmarshal([]byte(text), &decoded) == nil
	return slices.ContainsFunc(same, func(v any) bool { return v == text || isJSON && reflect.DeepEqual(v, decoded) })
}
