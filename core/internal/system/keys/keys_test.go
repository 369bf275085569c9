package keys

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	system "github.com/zalando/go-keyring"

	"github.com/vtcode-go/vtcode/core/config"
)

// A machine is an environment, scratch folders and a fake keyring.
type machine struct {
	Config
	env, ring map[string]string // with no ring, there is no keyring
	calls     int
}

func newMachine(t *testing.T, dotenv string) *machine {
	m := &machine{env: map[string]string{}, ring: map[string]string{}}
	m.Config = Config{Getenv: func(name string) string { return m.env[name] }, Dirs: config.Dirs{Config: t.TempDir()}, Workspace: t.TempDir()}
	must(t, os.WriteFile(filepath.Join(m.Workspace, ".env"), []byte(dotenv), 0o600))
	return m
}

func (m *machine) open(mode string) *Store {
	m.Mode = mode
	s := Open(m.Config)
	read := func(_, name string) (string, error) {
		if m.calls++; m.ring[name] == "" {
			return "", system.ErrNotFound
		}
		return m.ring[name], nil
	}
	s.keyring = &keyring{
		present: func() bool { return m.ring != nil },
		read:    read,
		write:   func(_, name, key string) error { m.ring[name] = key; return nil },
		remove:  func(_, name string) error { _, err := read("", name); delete(m.ring, name); return err },
	}
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantKey(t *testing.T, s *Store, key string, from Source) {
	t.Helper()
	if gotKey, gotFrom := s.Find("KEY"); gotKey != key || gotFrom != from {
		t.Errorf("found %q in %q, want %q in %q", gotKey, gotFrom, key, from)
	}
}

func save(t *testing.T, s *Store, key string, want Source) {
	t.Helper()
	if got, err := s.Save("KEY", key); got != want || err != nil {
		t.Fatalf("saved to %q, want %q: %v", got, want, err)
	}
}

func TestEnvironmentBeatsStoreBeatsDotenv(t *testing.T) {
	for mode, store := range map[string]Source{"auto": Keyring, "keyring": Keyring, "file": File} {
		m := newMachine(t, "KEY=dot")
		s := m.open(mode)
		save(t, s, " saved\n", store)
		m.env["KEY"] = "env\r"
		wantKey(t, s, "env", Environment)
		if m.calls != 0 {
			t.Error("a key in the environment cost a keyring lookup")
		}
		m.env["KEY"] = " "
		wantKey(t, m.open(mode), "saved", store)
		must(t, s.Delete("KEY"))
		wantKey(t, s, "dot", Dotenv)
		if err := s.Delete("KEY"); !errors.Is(err, ErrNotSaved) || s.Warnings() != nil {
			t.Errorf("got %v and the warnings %q", err, s.Warnings())
		}
	}
}

func TestNewestKeyWinsAsTheKeyringComesAndGoes(t *testing.T) {
	m := newMachine(t, "")
	s, ring := m.open("auto"), m.ring
	save(t, s, "first", Keyring)
	m.ring = nil
	save(t, s, "second", File)
	m.ring = ring
	wantKey(t, s, "second", File)
	save(t, s, "third", Keyring)
	wantKey(t, s, "third", Keyring)
	if data, _ := os.ReadFile(s.Files()[0]); strings.Contains(string(data), "second") {
		t.Error("the old key is still in the file")
	}
}

func TestKeyringModeNeverFallsBackToTheFile(t *testing.T) {
	m := newMachine(t, "")
	m.ring = nil
	s := m.open("keyring")
	_, err := s.Save("KEY", "key")
	wantKey(t, s, "", None)
	if left, _ := os.ReadDir(m.Dirs.Config); err == nil || len(left) > 0 || len(s.Warnings()) != 1 {
		t.Errorf("got %v, the files %v and the warnings %q", err, left, s.Warnings())
	}
}

func TestHungKeyringIsWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, asked, release := newMachine(t, "KEY=dot").open("auto"), make(chan bool, 2), make(chan bool)
		defer close(release)
		s.keyring.read = func(_, _ string) (string, error) { asked <- true; <-release; return "", nil }
		wantKey(t, s, "dot", Dotenv)
		wantKey(t, s, "dot", Dotenv)
		if warnings := s.Warnings(); len(asked) != 1 || len(warnings) != 1 || !strings.Contains(warnings[0], "did not answer") {
			t.Errorf("asked %d times, and warned %q", len(asked), warnings)
		}
	})
}

func TestSaveRefusesWhatCannotBeAKey(t *testing.T) {
	s := newMachine(t, "").open("file")
	for _, key := range []string{"", " \n", "sk-1\nsk-2", "export KEY=sk-1", "\x1b[200~sk-1", "sk-1\u200b"} {
		if _, err := s.Save("KEY", key); err == nil || strings.Contains(err.Error(), "sk-1") {
			t.Errorf("%q gave %v", key, err)
		}
	}
	wantKey(t, s, "", None)
}

func TestKnownListsShadowedKeysWithoutTheKeyring(t *testing.T) {
	m := newMachine(t, "KEY=old\nKEY=dot\nPORT=80")
	m.env["KEY"], m.ring["FOUND"], m.ring["UNSEEN"] = "env", "found", "unseen"
	save(t, m.open("file"), "file", File)
	s := m.open("auto")
	s.Find("FOUND")
	want := []string{"dot", "env", "file", "found", "old"}
	if got := s.Known([]string{"KEY", "UNSEEN"}); !slices.Equal(got, want) || m.calls != 1 {
		t.Errorf("got %q after %d lookups", got, m.calls)
	}
	m.ring["KEY"] = "overridden"
	if s.Survey([]string{"KEY"}); !slices.Contains(s.Known(nil), "overridden") {
		t.Errorf("after a survey, got %q", s.Known(nil))
	}
	if !s.DotenvHoldsKey([]string{"KEY"}) || s.DotenvHoldsKey([]string{"UNSEEN"}) {
		t.Error("DotenvHoldsKey does not go by the variables")
	}
}

func TestDamagedFileWarnsWithoutQuotingIt(t *testing.T) {
	s := newMachine(t, "KEY=dot").open("file")
	must(t, os.WriteFile(s.Files()[0], []byte("sk-secret"), 0o600))
	wantKey(t, s, "dot", Dotenv)
	if w := s.Warnings(); len(w) != 1 || strings.Contains(w[0], "sk-secret") {
		t.Errorf("got %q", w)
	}
}
