package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/export"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// exportTo saves the conversation as Markdown in a new file.
func exportTo(h *feature.Host, name string) error {
	env := h.Env()
	path := env.Workspace().Abs(env.ExpandHome(cmp.Or(strings.Trim(name, `"'`), "vtcode-"+h.ID+".md")))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name another file", env.Workspace().Show(path))
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(plain.Text(export.Markdown(h.Log.Since(0))))
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return h.Say("Saved the conversation in %s.", env.Workspace().Show(path))
}
