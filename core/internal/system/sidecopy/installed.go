package sidecopy

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
)

// maxRespeltSize is the size of the largest file whose paths are respelt.
const maxRespeltSize = 1 << 20

// namesItsProject reports whether the file is of a kind in which an installer
// writes the project's absolute path: an editable install, or a launcher in a
// virtual environment or in node_modules. Other files are copied as they are,
// since a path such as /app may mean something else in them.
func namesItsProject(path string) bool {
	dir, name := filepath.Split(path)
	switch filepath.Base(dir) {
	case "site-packages":
		return strings.HasSuffix(name, ".pth") || strings.HasSuffix(name, ".egg-link") || strings.Contains(name, "_editable")
	case "bin":
		return holds(filepath.Join(dir, ".."), "pyvenv.cfg")
	}
	return filepath.Base(dir) == ".bin"
}

func (c *copier) copyRespelt(target io.Writer, source io.Reader) error {
	content, err := io.ReadAll(source)
	if err != nil {
		return err
	}
	if !bytes.Contains(content, []byte{0}) {
		content = []byte(c.place.toCopy(string(content)))
	}
	_, err = target.Write(content)
	return err
}
