package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// Set changes one key in the file s.Target(local) and returns that file's
// path. The value is TOML or a bare string, and a list is given whole. The rest
// of the file stays as it is, and after an error all of it does.
func Set(s Sources, local bool, key, value string) (path string, err error) {
	set, err := checked(key, value)
	if err == nil {
		err = s.checkRules(translateOwnRules(set))
	}
	if err == nil && local {
		err = checkLocal(s, set)
	}
	if err != nil {
		return "", err
	}
	return revise(s, local, func(file string, text []byte) ([]byte, error) { return edit(file, text, set) })
}

// revise replaces the text of the target with what change makes of it.
func revise(s Sources, local bool, change func(file string, text []byte) ([]byte, error)) (string, error) {
	return rewrite(s, local, func(path string, perm fs.FileMode) error {
		old, err := smallfile.Read(path)
		if ignoreMissing(err) != nil {
			return err
		}
		text, err := change(path, smallfile.Text(old))
		if err != nil {
			return err
		}
		if bom := []byte("\uFEFF"); bytes.HasPrefix(old, bom) {
			text = append(bom, text...)
		}
		return smallfile.Write(path, text, perm)
	})
}

// Reset empties the file s.Target(local), however broken, and returns its path.
func Reset(s Sources, local bool) (path string, err error) {
	return rewrite(s, local, func(path string, perm fs.FileMode) error {
		if _, err := os.Stat(path); err != nil {
			return ignoreMissing(err)
		}
		return smallfile.Write(path, nil, perm)
	})
}

// rewrite calls write with the target, and the mode to create it with, while
// no other vtcode is changing a config file.
func rewrite(s Sources, local bool, write func(path string, perm fs.FileMode) error) (string, error) {
	path, perm := s.Target(local), fs.FileMode(0o600)
	if path == "" {
		return "", errors.New("there is no user config: give a config folder or a file")
	}
	if local {
		// The repository chose where the link leads, and even inside the
		// workspace that may be a source file or a Git hook.
		if _, err := os.Readlink(path); err == nil {
			return "", fmt.Errorf("%s is a link: to change the file behind it, name that file with --config", path)
		}
		perm = 0o644
	}
	return path, smallfile.Locked(filepath.Join(s.Dirs.State, "config.lock"), func() error { return write(path, perm) })
}

// checked returns the setting that a key and a value, as typed, stand for.
func checked(key, value string) (setting, error) {
	path, err := parsePath(key)
	if err != nil {
		return setting{}, err
	}
	k := schema().find(path...)
	switch {
	case k == nil:
		return setting{}, errors.New(unknownKey(path))
	case k.nested():
		return setting{}, fmt.Errorf("%s is a table: set one of its keys", formatPath(path))
	case isMasked(value):
		return setting{}, fmt.Errorf("the value for %s has a masked address in it: write the address out, or edit the file", formatPath(path))
	case !utf8.ValidString(value):
		return setting{}, fmt.Errorf("the value for %s is not UTF-8", formatPath(path))
	}
	raw := k.parse(value)
	if _, bare := raw.(string); bare && k.Kind == List {
		return setting{}, fmt.Errorf(`%s is a list: give all of it, as in '["one", "two"]'`, formatPath(path))
	}
	var d decoder
	v, err := d.value(k, path, raw)
	if err == nil && len(d.unknown) > 0 {
		err = errors.New(unknownKey(d.unknown[0]))
	}
	return setting{path, k, v}, err
}

// checkLocal refuses a setting that would be ignored in a workspace's file.
func checkLocal(s Sources, set setting) error {
	switch set.key.Workspace {
	case Never:
		return errors.New(refusal("set", set.path))
	case Tighten:
		below := newLoaded()
		if err := below.loadUser(s); err != nil {
			return err
		}
		if below.loosens(set) {
			return errors.New(refusal("loosen", set.path))
		}
	}
	return nil
}
