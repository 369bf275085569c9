package core

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/tools/files"
	"github.com/vtcode-go/vtcode/core/tool"
)

// maxAttachments is how many files one message can carry.
const maxAttachments = 32

// mentions returns the files that a typed line names as @path or @"a path". A
// word that names no file, such as @Override, is only a word.
func (s *Session) mentions(line string) (paths []string) {
	ws := tool.Workspace(s.Status().Workspace)
	for rest := " " + line; len(paths) <= maxAttachments; {
		before, after, found := strings.Cut(rest, "@")
		if rest = after; !found {
			break
		}
		if before == "" || !strings.ContainsAny(before[len(before)-1:], " \t\n(") {
			continue
		}
		word, _, _ := strings.Cut(after[:min(len(after), 4096)], "\n")
		if quoted, ok := strings.CutPrefix(word, `"`); ok {
			word, _, _ = strings.Cut(quoted, `"`)
		} else {
			word, _, _ = strings.Cut(word, " ")
		}
		for _, path := range []string{word, strings.TrimRight(word, ".,:;!?)\r")} {
			if info, err := os.Stat(ws.Abs(path)); err == nil && info.Mode().IsRegular() && !slices.Contains(paths, path) {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths
}

// attach reads files into a message, as read_file would show them.
func (s *Session) attach(message *event.UserMessage, paths []string) error {
	if len(paths) > maxAttachments {
		return fmt.Errorf("a message can carry %d files at most; name their folder instead", maxAttachments)
	}
	c := s.rig.current()
	ws, reader := tool.Workspace(c.Sources.Workspace), files.New(c.fileConfig).Read
	for _, path := range paths {
		// A pasted text can hold an @ too, so it is no consent to send a secret.
		if s.rig.permit != nil && s.rig.permit.Hides(ws.Resolve(path)) {
			return fmt.Errorf("%s may hold secrets, so it is not attached; remove the @ before it", path)
		}
		action, err := reader.Prepare(arguments(struct {
			Path string `json:"path"`
		}{path}))
		if err != nil {
			return err
		}
		result := action.Run(s.ctx, func(string) {})
		if result.Failed() {
			return errors.New("cannot attach " + strings.TrimPrefix(cmp.Or(result.Output, path), "error: "))
		}
		message.Images = append(message.Images, result.Images...)
		message.Attachments = append(message.Attachments, event.Attachment{Path: ws.Show(ws.Abs(path)), Text: result.Text()})
	}
	return nil
}

// arguments encodes a struct of strings and numbers, which cannot fail.
func arguments(v any) json.RawMessage {
	encoded, _ := json.Marshal(v)
	return encoded
}

// Picture checks and scales an image as it would an attached file.
func (s *Session) Picture(data []byte) ([]event.Image, error) {
	result, err := s.rig.current().fileConfig().Image(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("cannot use the image: %w", err)
	}
	return result.Images, nil
}
