package todo

import (
	"errors"
	"io/fs"
	"os"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// Save makes the file agree with the list. An empty list has none.
func (t *Tool) Save() error {
	list := List{t.State().Todo}
	t.savedDone.Store(list.Completed() == size(list.TrackerUpdated))
	if len(list.Steps) == 0 {
		return t.remove()
	}
	return smallfile.Write(t.File, []byte(list.Markdown()+"\n"), 0o600)
}

// Close removes the file if every step in it is completed. Any goroutine may call it.
func (t *Tool) Close() error {
	if !t.savedDone.Load() {
		return nil
	}
	return t.remove()
}

func (t *Tool) remove() error {
	if err := os.Remove(t.File); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
