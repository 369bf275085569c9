package app

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/tool"
)

// locate splits a place such as "cart.go:12:5" into an absolute path and a line, or 0.
func (u *ui) locate(place string) (path string, line int) {
	for path = place; ; {
		colon := strings.LastIndexByte(path, ':')
		n, err := strconv.Atoi(path[colon+1:])
		if colon <= 0 || err != nil {
			break
		}
		path, line = path[:colon], n
	}
	return tool.Workspace(u.status.Workspace).Abs(path), line
}

// editorArgs returns the command that opens a file, at a line if the editor is
// known to take one.
func editorArgs(editor, path string, line int) []string {
	words := strings.Fields(editor)
	args, place := []string{path}, fmt.Sprintf("%s:%d", path, line)
	is := func(names ...string) bool { return line > 0 && slices.Contains(names, filepath.Base(words[0])) }
	switch {
	case is("vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak"):
		args = []string{"+" + strconv.Itoa(line), path}
	case is("code", "codium", "cursor"):
		args = []string{"--goto", place}
	case is("hx", "subl", "zed"):
		args = []string{place}
	}
	if runtime.GOOS == "windows" {
		return append(words, args...)
	}
	// As for Git, the setting is shell code and the path never is.
	return append([]string{"sh", "-c", editor + ` "$@"`, words[0]}, args...)
}

// editor returns a function that runs the user's editor, from any goroutine.
func (u *ui) editor() func(path string, line int) error {
	editor := strings.TrimSpace(cmp.Or(u.settings.Tools.Editor.PreferredEditor, u.term.Getenv("VISUAL"), u.term.Getenv("EDITOR")))
	dir := u.status.Workspace
	return func(path string, line int) error {
		if editor == "" {
			return errors.New("no editor is set; set EDITOR, or tools.editor.preferred_editor in /config")
		}
		if err := u.term.Exec(u.ctx, dir, editorArgs(editor, path, line)); err != nil {
			return fmt.Errorf("the editor %q failed: %w", editor, err)
		}
		return nil
	}
}

func (u *ui) openFile(place string) {
	edit := u.editor()
	path, line := u.locate(place)
	u.background(func() error { return edit(path, line) }, u.feed.poke)
}

// editText opens what write writes in a private file, and passes that file to
// read before it is removed.
func (u *ui) editText(write func(io.Writer), read func(path string) error, done func()) {
	edit := u.editor()
	u.background(func() error {
		file, err := os.CreateTemp("", "vtcode-*.md")
		if err != nil {
			return err
		}
		defer os.Remove(file.Name())
		buffered := bufio.NewWriter(file)
		write(buffered)
		if err := cmp.Or(buffered.Flush(), file.Close()); err != nil {
			return err
		}
		if err := edit(file.Name(), 0); err != nil {
			return err
		}
		return read(file.Name())
	}, done)
}

func (u *ui) editDraft() {
	text := u.draft.Text()
	u.editText(func(w io.Writer) { _, _ = io.WriteString(w, text) }, // flushing reports the error
		func(path string) error {
			if info, err := os.Stat(path); err == nil && info.Size() > core.MaxPrompt {
				return fmt.Errorf("the edited draft is over %d MiB; save it in a file and name that", core.MaxPrompt>>20)
			}
			data, err := os.ReadFile(path)
			text = strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n"), "\n")
			return err
		},
		func() { u.draft.Set(text) })
}
