// Package keys finds and stores provider keys, each under the name of its
// environment variable. No error or warning of this package holds a key.
package keys

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// A Source is where a key is kept.
type Source string

// The sources, in the order that [Store.Find] tries them.
const (
	Environment Source = "environment"
	File        Source = "file"
	Keyring     Source = "keyring"
	Dotenv      Source = ".env"
	None        Source = ""
)

// ErrNotSaved means that the secret store holds no such key.
var ErrNotSaved = errors.New("no key is saved")

// Config says where a [Store] looks.
type Config struct {
	Getenv    func(string) string
	Dirs      config.Dirs
	Workspace string
	Mode      string // agent.credential_storage_mode; empty means auto
}

// A Store reads its files afresh on each call, so a key saved by another
// process is found at once. It is safe for concurrent use.
type Store struct {
	getenv    func(string) string
	file      smallfile.JSON[map[string]string]
	dotenv    string
	useFile   bool
	useSystem bool
	keyring   *keyring

	concealed atomic.Int64

	mu       sync.Mutex
	found    []string
	borrowed []string // found in .env, or concealed
	warnings []string
}

// Open returns a store. It touches nothing until a key is needed.
func Open(c Config) *Store {
	return &Store{
		getenv:    c.Getenv,
		file:      smallfile.JSON[map[string]string]{Path: filepath.Join(c.Dirs.Config, "keys.json"), Version: 1},
		dotenv:    filepath.Join(c.Workspace, ".env"),
		useFile:   c.Mode != string(Keyring),
		useSystem: c.Mode != string(File),
		keyring:   systemKeyring(c.Getenv),
	}
}

// Find returns the key for a variable from the environment, else the secret
// store, else the workspace's .env. A source that fails adds a warning.
func (s *Store) Find(variable string) (key string, from Source) {
	if variable == "" {
		return "", None
	}
	// A key is in the file only if the keyring could not take it, so it is
	// newer than any that the keyring holds.
	for _, source := range []struct {
		from Source
		find func(string) string
		list *[]string
	}{{Environment, s.getenv, &s.found}, {File, s.inFile, &s.found}, {Keyring, s.inKeyring, &s.found}, {Dotenv, s.inDotenv, &s.borrowed}} {
		if key := strings.TrimSpace(source.find(variable)); key != "" {
			s.note(source.list, key)
			return key, source.from
		}
	}
	return "", None
}

// Hide adds secrets to those of [Store.Own], and reports whether any was new.
func (s *Store) Hide(secrets ...string) (added bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range secrets {
		if secret != "" && !slices.Contains(s.found, secret) {
			s.found, added = append(s.found, secret), true
		}
	}
	return added
}

// Conceal adds a secret to those of [Store.Known] only, so that it is masked and
// still reaches the commands that need it, as a cloud's credentials may have to.
func (s *Store) Conceal(secret string) {
	s.note(&s.borrowed, secret)
	s.concealed.Add(1)
}

// Concealed counts the calls of [Store.Conceal].
func (s *Store) Concealed() int64 { return s.concealed.Load() }

// Survey reads the keyring's entries for the variables, even those that another
// source overrides, so that [Store.Known] has every key.
func (s *Store) Survey(variables []string) {
	for _, variable := range variables {
		s.note(&s.found, strings.TrimSpace(s.inKeyring(variable)))
	}
}

// Save puts a key in the secret store, and says whether that was the keyring
// or the file.
func (s *Store) Save(variable, key string) (Source, error) {
	key = strings.TrimSpace(key)
	switch {
	case variable == "":
		return None, errors.New("this provider takes no key")
	case key == "":
		return None, fmt.Errorf("the key for %s is empty: paste or pipe it in", variable)
	case len(key) > 16<<10 || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return None, fmt.Errorf("that is not a key for %s: give the key alone, in plain ASCII with no spaces", variable)
	}
	s.note(&s.found, key)
	if s.useSystem {
		err := s.keyring.set(variable, key)
		if err == nil {
			_, err = s.deleteFromFile(variable)
			return Keyring, err
		}
		if !s.useFile {
			return None, keyringError(err)
		}
	}
	return File, s.file.Update(func(keys *map[string]string) {
		if *keys == nil {
			*keys = map[string]string{}
		}
		(*keys)[variable] = key
	})
}

// Delete removes a key from the secret store. If it held none, the error is
// [ErrNotSaved].
func (s *Store) Delete(variable string) error {
	deleted, err := s.deleteFromFile(variable)
	if err != nil {
		return err
	}
	if s.useSystem {
		err := s.keyring.delete(variable)
		if s.matters(err) {
			return keyringError(err)
		}
		deleted = deleted || err == nil
	}
	if !deleted {
		return fmt.Errorf("%w for %s", ErrNotSaved, variable)
	}
	return nil
}

// Own returns the user's own keys: the variables' values in the environment,
// all that the file holds, and all that were found or saved so far, but for
// those of .env. It does not touch the keyring.
func (s *Store) Own(variables []string) []string {
	own := slices.Collect(maps.Values(s.fileKeys()))
	for _, variable := range variables {
		own = append(own, strings.TrimSpace(s.getenv(variable)))
	}
	return s.joined(own, &s.found)
}

// Known returns the keys to mask: those of [Store.Own], the variables' values
// in .env, and those that were found there earlier.
func (s *Store) Known(variables []string) []string {
	return s.joined(append(s.Own(variables), s.dotenvValues(variables)...), &s.borrowed)
}

// joined returns keys and one of the store's lists, sorted and with no repeats.
func (s *Store) joined(keys []string, list *[]string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	keys = slices.DeleteFunc(append(keys, *list...), func(key string) bool { return key == "" })
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Dotenv returns the path of the workspace's .env, which may not exist.
func (s *Store) Dotenv() string { return s.dotenv }

// DotenvHoldsKey reports whether the workspace's .env has a value for one of
// the variables.
func (s *Store) DotenvHoldsKey(variables []string) bool { return len(s.dotenvValues(variables)) > 0 }

// Files returns the secret store's paths, which may not exist. The workspace's
// .env is not among them; see [Store.DotenvHoldsKey].
func (s *Store) Files() []string { return []string{s.file.Path} }

// Warnings returns a line for each bad line in .env, and for each source that
// has failed so far.
func (s *Store) Warnings() []string {
	s.dotenvValues(nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.warnings)
}

// note adds text to one of the store's lists, once.
func (s *Store) note(list *[]string, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

func (s *Store) fileKeys() map[string]string {
	keys, err := s.file.Load()
	if err != nil {
		s.note(&s.warnings, err.Error())
	}
	return keys
}

func (s *Store) inFile(variable string) string {
	if !s.useFile {
		return ""
	}
	return s.fileKeys()[variable]
}

func (s *Store) deleteFromFile(variable string) (deleted bool, err error) {
	if keys, err := s.file.Load(); keys[variable] == "" {
		return false, err
	}
	return true, s.file.Update(func(keys *map[string]string) { delete(*keys, variable) })
}

func (s *Store) inKeyring(variable string) string {
	if !s.useSystem {
		return ""
	}
	key, err := s.keyring.get(variable)
	if s.matters(err) {
		s.note(&s.warnings, keyringError(err).Error())
	}
	return key
}

// matters reports whether an error from the keyring is worth telling. Having
// no keyring is not, unless the user asked for one.
func (s *Store) matters(err error) bool {
	return err != nil && !errors.Is(err, ErrNotSaved) && (!s.useFile || !errors.Is(err, errNoKeyring))
}
