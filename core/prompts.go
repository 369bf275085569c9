package core

import (
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// The composer's history keeps this many lines, each of at most this size.
const maxPastPrompts, maxPastPrompt = 200, 2000

// A pastPrompt is a line, and the session in which it was last typed.
type pastPrompt struct {
	Session string `json:"session"`
	Text    string `json:"text"`
}

func pastPrompts(s *Setup) smallfile.JSON[[]pastPrompt] {
	return smallfile.JSON[[]pastPrompt]{Path: filepath.Join(s.StateDir(), "prompts.json"), Version: 1}
}

// PastPrompts returns the lines last typed in this workspace, oldest first.
func (s *Session) PastPrompts() (lines []string) {
	past, _ := pastPrompts(s.Setup()).Load() // it is a convenience
	for _, p := range past {
		lines = append(lines, p.Text)
	}
	return lines
}

// rememberPrompt saves a typed line, in the background, if the session is saved.
func (s *Session) rememberPrompt(line string) {
	setup := s.Setup()
	if s.dir == "" || !setup.Options.Interactive || len(line) > maxPastPrompt {
		return
	}
	s.followers.Go(func() {
		defer crash.Recover(s.ctx)
		line := secret.NewMask(setup.knownKeys()...).Hide(line)
		_ = pastPrompts(setup).Update(func(lines *[]pastPrompt) {
			kept := append(slices.DeleteFunc(*lines, func(old pastPrompt) bool { return old.Text == line }), pastPrompt{s.id, line})
			*lines = kept[max(len(kept)-maxPastPrompts, 0):]
		})
	})
}

// forgetPrompts removes the lines that were last typed in a session.
func (s *Setup) forgetPrompts(session string) error {
	return pastPrompts(s).Update(func(lines *[]pastPrompt) {
		*lines = slices.DeleteFunc(*lines, func(p pastPrompt) bool { return p.Session == session })
	})
}
