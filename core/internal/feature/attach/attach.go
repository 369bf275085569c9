// Package attach makes a message of what the user typed, with the files that it
// names and what their editor shows.
package attach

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
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/filetools"
	"github.com/vtcode-go/vtcode/core/internal/tools/files"
)

// The limits on one message.
const (
	// MaxText is its size in bytes.
	MaxText        = 16 << 20
	maxAttachments = 32
)

// Compose checks a message, and attaches files to it. Unless a web page sent it, it
// also gets what the user's editor shows.
func Compose(h *feature.Host, message event.UserMessage, files []string) (event.UserMessage, error) {
	switch {
	case strings.TrimSpace(message.Text) == "" && len(message.Images) == 0:
		return message, errors.New("the message is empty")
	case len(message.Text) > MaxText:
		return message, fmt.Errorf("the message is over %d MiB; save it in a file and name that", MaxText>>20)
	}
	if err := attachFiles(h, &message, files); err != nil {
		return message, err
	}
	if editor := editorContext(h); editor.Path != "" && message.Origin == "" {
		message.Attachments = append(message.Attachments, editor)
	}
	message.Text = h.Screen(message.Text)
	for i, attachment := range message.Attachments {
		h.Screen(attachment.Path) // which may name a file of secrets
		message.Attachments[i].Text = h.Screen(attachment.Text)
	}
	return message, nil
}

// Mentions returns the files that a typed line names as @path or @"a path". A
// word that names no file, such as @Override, is only a word.
func Mentions(h *feature.Host, line string) (paths []string) {
	ws := h.Env().Workspace()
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

// attachFiles reads files into a message, as read_file would show them.
func attachFiles(h *feature.Host, message *event.UserMessage, paths []string) error {
	if len(paths) > maxAttachments {
		return fmt.Errorf("a message can carry %d files at most; name their folder instead", maxAttachments)
	}
	env := h.Env()
	ws := env.Workspace()
	reader := files.New(func() files.Config { return filetools.Config(env) }).Read
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		// A pasted text can hold an @ too, so it is no consent to send a secret.
		if h.Hides(ws.Resolve(path)) {
			return fmt.Errorf("%s may hold secrets, so it is not attached; remove the @ before it", path)
		}
		args, _ := json.Marshal(map[string]string{"path": path}) // strings always encode
		action, err := reader.Prepare(args)
		if err != nil {
			return err
		}
		result := action.Run(h.Context(), func(string) {})
		if result.Failed() {
			return errors.New("cannot attach " + strings.TrimPrefix(cmp.Or(result.Output, path), "error: "))
		}
		message.Images = append(message.Images, result.Images...)
		message.Attachments = append(message.Attachments, event.Attachment{Path: ws.Show(ws.Abs(path)), Text: result.Text()})
	}
	return nil
}

// Picture checks and scales an image as it would an attached file.
func Picture(h *feature.Host, data []byte) ([]event.Image, error) {
	result, err := filetools.Config(h.Env()).Image(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("cannot use the image: %w", err)
	}
	return result.Images, nil
}
