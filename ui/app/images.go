package app

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/ui/clipboard"
)

// mention returns what attaches a path to a message.
func mention(path string) string {
	if strings.Contains(path, " ") {
		return `@"` + path + `" `
	}
	return "@" + path + " "
}

// insertMentions types the mention of each path, as words of their own.
func (u *ui) insertMentions(paths ...string) {
	if word, _ := u.draft.Word(); word != "" {
		u.draft.Insert(" ")
	}
	for _, path := range paths {
		u.draft.Insert(mention(path))
	}
}

// droppedImages returns the images that a paste names, if it is nothing else. Terminals
// paste the path of a file that is dropped on them. In a command a path stays a path.
func (u *ui) droppedImages(paste string) []string {
	const longest = 32 << 10
	if len(paste) > longest || u.draft.HasPrefix("!") || u.draft.HasPrefix("/") {
		return nil
	}
	for _, words := range [][]string{{strings.TrimSpace(paste)}, shellWords(paste)} {
		var paths []string
		for _, word := range words {
			if path := u.imageAt(word); path != "" {
				paths = append(paths, path)
			}
		}
		if len(paths) == len(words) {
			return paths
		}
	}
	return nil
}

// imageAt returns the path of the image that a path or a file URL names, or "".
func (u *ui) imageAt(path string) string {
	if address, err := url.Parse(path); err == nil && address.Scheme == "file" {
		path = address.Path
	}
	isImage := slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(path)))
	if !isImage || strings.ContainsAny(path, "\"\n") {
		return ""
	}
	absolute, _ := u.locate(u.session.Setup().ExpandHome(path))
	if info, err := os.Stat(absolute); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return path
}

// shellWords splits text as a shell would, by its quotes and backslashes alone.
func shellWords(text string) (words []string) {
	var word strings.Builder
	var quote rune
	escaped := false
	for _, r := range text + " " {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote == 0 && runtime.GOOS != "windows":
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote != 0 || r != ' ' && r != '\n':
			word.WriteRune(r)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	return words
}

// pasteImage saves the clipboard's image in a file, which lasts as long as the screen, and mentions that.
func (u *ui) pasteImage() {
	var err error
	if u.pastedImages == "" {
		u.pastedImages, err = os.MkdirTemp("", "vtcode-")
	}
	if !u.succeeded(err) {
		return
	}
	dir, path := u.pastedImages, ""
	u.background(func() error {
		image, err := clipboard.Image(u.ctx, u.term.Getenv)
		if err != nil {
			return err
		}
		file, err := os.CreateTemp(dir, "*.png")
		if err != nil {
			return err
		}
		path = file.Name()
		_, err = file.Write(image)
		return errors.Join(err, file.Close())
	}, func() { u.insertMentions(path) })
}

func (u *ui) removePastedImages() {
	_ = os.RemoveAll(u.pastedImages) // the system clears what is left of its temporary files
}
