package sessions

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

const maxName = 60 // in characters

// named returns the ID of the newest session with a name, in any letter case, or "".
func (a Archive) named(name string) string {
	list, _ := a.List() // what cannot be listed has no name
	for _, s := range list {
		if s.Name != "" && strings.EqualFold(s.Name, name) {
			return s.ID
		}
	}
	return ""
}

// Rename names a session, unless that name would find another.
func Rename(h *feature.Host, name string) error {
	name = plain.Line(name)
	switch other, err := ArchiveOf(&h.Env().Setup).Find(name); {
	case name == "":
		return errors.New("usage: /rename NAME")
	case utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("a session's name is up to %d printable characters", maxName)
	case name == setup.Latest:
		return fmt.Errorf("%q stands for the newest session; choose another name", name)
	case err == nil && other != h.ID:
		return fmt.Errorf("%q names session %s already; choose another name", name, other)
	}
	return h.Log.Append(event.SessionNamed{Name: name})
}

func rename(h *feature.Host, name string) error {
	if err := Rename(h, strings.Trim(name, `"'`)); err != nil {
		return err
	}
	return h.Say("This session is now named %s.", strings.Trim(name, `"'`))
}
