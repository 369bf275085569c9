package smallfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// JSON is a private file that holds one T under a format version.
type JSON[T any] struct {
	Path    string
	Version int
}

type envelope struct {
	Version int             `json:"version"`
	Data    json.RawMessage `json:"data"`
}

// Load returns the file's value, or the zero T if there is no file. Its errors
// never quote the file.
func (f JSON[T]) Load() (T, error) {
	var zero, value T
	if err := needAbsolute(f.Path); err != nil {
		return zero, err
	}
	data, err := Read(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return zero, nil
	} else if err != nil {
		return zero, err
	}
	var stored envelope
	err = json.Unmarshal(Text(data), &stored)
	if stored.Version > f.Version {
		return zero, fmt.Errorf("%s was written by a newer vtcode: update this one", f.Path)
	}
	if err != nil || stored.Version != f.Version || json.Unmarshal(stored.Data, &value) != nil {
		return zero, fmt.Errorf("%s is damaged: mend or remove it", f.Path)
	}
	return value, nil
}

// Update lets change edit the value and saves it with mode 0600. Updates from
// other processes are not lost, and a file that does not load is left alone.
func (f JSON[T]) Update(change func(*T)) error {
	return Locked(f.Path+".lock", func() error {
		value, err := f.Load()
		if err != nil {
			return err
		}
		change(&value)
		data, err := json.Marshal(value)
		if err != nil {
			return err
		}
		if data, err = json.MarshalIndent(envelope{f.Version, data}, "", "  "); err != nil {
			return err
		}
		if err := os.Chmod(f.Path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return Write(f.Path, append(data, '\n'), 0o600)
	})
}
