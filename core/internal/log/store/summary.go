package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

const (
	summaryName = "summary.json"
	maxTitle    = 60 // in characters
)

// A Summary is what a list shows of a session.
type Summary struct {
	ID string `json:"id"`
	// Name is the one that the user gave, if any.
	Name string `json:"name,omitempty"`
	// Title is the start of the user's first message.
	Title     string `json:"title"`
	Workspace string `json:"workspace"`
	// Updated is when the user or the model last said something.
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	// Turns counts those that the user began, including any that were undone.
	Turns  int      `json:"turns"`
	ForkOf []string `json:"fork_of,omitempty"`
}

// Label is the name and the title, with a mark that tells a fork from its source.
func (s Summary) Label() string {
	label := s.Title
	if s.Name != "" {
		label = s.Name + ": " + label
	}
	if len(s.ForkOf) > 0 {
		label += " (fork)"
	}
	return label
}

// A summaryFile keeps a session's summary beside its log, so that a list reads
// no log. It is only a cache, so a write may fail or tear.
type summaryFile struct {
	Summary
	path  string
	stale bool
}

func (s *summaryFile) observe(e event.Entry) {
	switch r := e.Record.(type) {
	case event.SessionStarted:
		s.Workspace, s.ForkOf, s.Started = r.Workspace, r.ForkOf, e.Time
	case event.SessionNamed:
		s.Name, s.stale = r.Name, true
	case event.TurnStarted:
		if !r.Auto {
			s.Turns++
			s.Updated, s.stale = e.Time, true
		}
	case event.UserMessage:
		s.Title, s.stale = cmp.Or(s.Title, title(r.Text)), true
		s.Updated = e.Time
	case event.Reply:
		s.Updated, s.stale = e.Time, true
	}
}

func (s *summaryFile) save() {
	if !s.stale {
		return
	}
	data, err := json.Marshal(s.Summary)
	if err == nil {
		err = os.WriteFile(s.path, data, 0o600)
	}
	s.stale = err != nil
}

func title(text string) string {
	var short []rune
	for word := range strings.FieldsSeq(text) {
		short = append(append(short, ' '), []rune(word)...)
		if len(short) > maxTitle+1 {
			return string(short[1:maxTitle]) + "…"
		}
	}
	return strings.TrimSpace(string(short))
}

func (f Folder) summaryFile(id string) summaryFile {
	return summaryFile{Summary: Summary{ID: id}, path: filepath.Join(f.Dir(id), summaryName)}
}

// Summary describes a session. It reads the log only if the cache is lost.
func (f Folder) Summary(id string) (Summary, error) {
	var s Summary
	if data, err := smallfile.Read(filepath.Join(f.Dir(id), summaryName)); err == nil && json.Unmarshal(data, &s) == nil && s.ID == id {
		return s, nil
	}
	folded := f.summaryFile(id)
	_, err := f.replay(id, folded.observe)
	return folded.Summary, err
}

// List describes the sessions in which something was said, the newest first. A
// fork comes after its source until it has moved on.
func (f Folder) List() ([]Summary, error) {
	ids, err := f.ids()
	list := []Summary{}
	for _, id := range ids {
		if s, err := f.Summary(id); err == nil && s.Turns > 0 {
			list = append(list, s)
		}
	}
	slices.SortFunc(list, NewestFirst)
	return list, err
}

// NewestFirst is the order of a list.
func NewestFirst(a, b Summary) int {
	return cmp.Or(b.Updated.Compare(a.Updated), a.Started.Compare(b.Started))
}

func (f Folder) ids() (ids []string, err error) {
	dirs, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, dir := range dirs {
		ids = append(ids, dir.Name())
	}
	return ids, err
}
