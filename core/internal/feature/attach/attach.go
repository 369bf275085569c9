// Package attach makes a message of what the user typed, with the files that it
// names and what their editor shows.
package attach

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/filetools"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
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

// attachFiles reads files into a message, as read_file would show them.
func attachFiles(h *feature.Host, message *event.UserMessage, paths []string) error {
	if len(paths) > maxAttachments {
		return fmt.Errorf("a message can carry %d files at most; name their folder instead", maxAttachments)
	}
	env := h.Env()
	ws := env.Workspace()
	config := filetools.Config(env)
	config.Hidden = h.Hides
	reader := files.New(func() files.Config { return config }).Read
	for _, path := range paths {
		at, _ := locate(env, path) // reading says what is wrong with one that is missing
		// A pasted text can hold an @ too, so it is no consent to send a secret.
		if h.Hides(ws.Resolve(at.Path)) {
			return fmt.Errorf("%s may hold secrets, so it is not attached; remove the @ before it", path)
		}
		name := ws.Show(ws.Abs(at.Path))
		if at.folder {
			message.Attachments = append(message.Attachments, event.Attachment{Path: name + "/", Text: listFolder(h, ws.Resolve(at.Path))})
			continue
		}
		args, _ := json.Marshal(at) // strings and numbers always encode
		action, err := reader.Prepare(args)
		if err != nil {
			return err
		}
		result := action.Run(h.Context(), func(string) {})
		if result.Failed() {
			return errors.New("cannot attach " + strings.TrimPrefix(cmp.Or(result.Output, path), "error: "))
		}
		message.Images = append(message.Images, result.Images...)
		message.Attachments = append(message.Attachments, event.Attachment{Path: name + at.lines(), Text: result.Text()})
	}
	return nil
}

// listFolder names the files under a folder that are neither ignored nor hidden, the nearest first.
func listFolder(h *feature.Host, dir string) string {
	const listed, searched = 200, 20_000
	ws := h.Env().Workspace()
	var mu sync.Mutex
	var names []string
	_, _ = ignore.Walk(h.Context(), ws, dir, func(path string, entry fs.DirEntry) bool { // what cannot be read is left out
		mu.Lock()
		defer mu.Unlock()
		if len(names) >= searched || h.Hides(path) {
			return false
		}
		if !entry.IsDir() {
			names = append(names, ws.Show(path))
		}
		return true
	})
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	if len(names) > listed {
		names = append(names[:listed], "…")
	}
	return prompts.Text("attached_folder", strings.Join(names, "\n"))
}

// Picture checks and scales an image as it would an attached file.
func Picture(h *feature.Host, data []byte) ([]event.Image, error) {
	result, err := filetools.Config(h.Env()).Image(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("cannot use the image: %w", err)
	}
	return result.Images, nil
}
