package sessions

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// The composer's history keeps this many lines, each of at most this many bytes.
const maxLines, maxLineSize = 200, 2000

// A typedLine is a line, and the session in which it was last typed.
type typedLine struct {
	Session string `json:"session"`
	Text    string `json:"text"`
}

func linesFile(dir setup.StateDir) smallfile.JSON[[]typedLine] {
	return smallfile.JSON[[]typedLine]{Path: dir.Join("prompts.json"), Version: 1}
}

// PastLines returns the lines last typed in a workspace, oldest first.
func PastLines(dir setup.StateDir) (texts []string) {
	lines, _ := linesFile(dir).Load() // they are only a convenience
	for _, line := range lines {
		texts = append(texts, line.Text)
	}
	return texts
}

// RememberLine saves a typed line, in the background, if the session is saved.
func RememberLine(h *feature.Host, text string) {
	if h.Dir == "" || !h.Attended() || len(text) > maxLineSize {
		return
	}
	h.Go(func() {
		env := h.Env()
		text := env.Mask.Hide(text)
		_ = linesFile(env.StateDir()).Update(func(lines *[]typedLine) {
			kept := slices.DeleteFunc(*lines, func(old typedLine) bool { return old.Text == text })
			kept = append(kept, typedLine{h.ID, text})
			*lines = kept[max(len(kept)-maxLines, 0):]
		})
	})
}

// forgetLines removes the lines that were last typed in a session.
func forgetLines(dir setup.StateDir, session string) error {
	return linesFile(dir).Update(func(lines *[]typedLine) {
		*lines = slices.DeleteFunc(*lines, func(line typedLine) bool { return line.Session == session })
	})
}
