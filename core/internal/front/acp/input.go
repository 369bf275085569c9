package acp

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/attach"
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/tool"
)

// input turns a prompt into what the session takes. The editor has already
// resolved its own mentions, so only a slash command counts as typed.
func (s *session) input(blocks []acp.ContentBlock) (core.Input, error) {
	var message event.UserMessage
	for _, block := range blocks {
		if err := s.add(&message, block); err != nil {
			return nil, err
		}
	}
	prompt := core.Prompt{Text: message.Full(), Images: message.Images}
	if len(blocks) == 0 || blocks[0].Text == nil || !strings.HasPrefix(blocks[0].Text.Text, "/") {
		return prompt, nil
	}
	if name := strings.ToLower(strings.Fields(prompt.Text)[0][1:]); slices.Contains(editorsOwn, name) {
		return nil, fmt.Errorf("/%s is not offered here; use the editor's own control for it", name)
	}
	return core.Typed(prompt), nil
}

func (s *session) add(message *event.UserMessage, block acp.ContentBlock) error {
	var resource acp.EmbeddedResourceResource
	if block.Resource != nil {
		resource = block.Resource.Resource
	}
	switch text, blob := resource.TextResourceContents, resource.BlobResourceContents; {
	case block.Text != nil:
		message.Text = join(message.Text, block.Text.Text)
	case block.ResourceLink != nil: // the model reads it if the rules allow
		message.Text = join(message.Text, s.name(block.ResourceLink.Uri))
	case text != nil:
		message.Text = join(message.Text, s.name(text.Uri))
		message.Attachments = append(message.Attachments, event.Attachment{Path: s.name(text.Uri), Text: text.Text})
	case block.Image != nil:
		return s.addImage(message, block.Image.Data)
	case blob != nil && blob.MimeType != nil && strings.HasPrefix(*blob.MimeType, "image/"):
		return s.addImage(message, blob.Blob)
	default:
		return errors.New("a prompt can hold only text, links and images")
	}
	return nil
}

func (s *session) addImage(message *event.UserMessage, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("an image is not in base64: %w", err)
	}
	images, err := attach.Picture(s.Host(), data)
	message.Images = append(message.Images, images...)
	return err
}

// join keeps two blocks from running into one word.
func join(text, next string) string {
	if text == "" || next == "" || strings.ContainsAny(text[len(text)-1:]+next[:1], " \t\n") {
		return text + next
	}
	return text + " " + next
}

// name returns the path in a file URI as the tools take it, or any other URI whole.
func (s *session) name(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	path := tool.Workspace(s.view.workspace).Show(fspath.FromURI(u))
	if u.Fragment != "" {
		path += "#" + u.Fragment
	}
	return path
}
