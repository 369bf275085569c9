package systemprompt

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

// maxInstructions is the size of the largest instruction file, in bytes.
const maxInstructions = 256 << 10

// Instructions is the text of one AGENTS.md or CLAUDE.md.
type Instructions struct{ Path, Text string }

// FindInstructions reads the user's own AGENTS.md in configDir, and then one
// file for each folder from the repository's root down to the workspace. A
// file that cannot be used is skipped with a warning.
//
// A repository chooses where its links point, so its files count only if they
// resolve inside it and hidden does not claim them.
func FindInstructions(configDir string, ws tool.Workspace, hidden func(path string) bool) (found []Instructions, warnings []string) {
	read := func(path string, check func(target string) bool) (exists bool) {
		text, err := readText(ws.Resolve(path), check)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return false
		case err != nil:
			warnings = append(warnings, fmt.Sprintf("%s is left out of the prompt: %v", ws.Show(path), err))
		case text != "":
			found = append(found, Instructions{ws.Show(path), text})
		}
		return true
	}

	read(filepath.Join(configDir, "AGENTS.md"), func(string) bool { return true })
	folders := fromRoot(string(ws))
	inside := func(target string) bool { return tool.Workspace(folders[0]).Contains(target) && !hidden(target) }
	for _, dir := range folders {
		for _, name := range []string{"AGENTS.md", "agents.md", "CLAUDE.md"} {
			if read(filepath.Join(dir, name), inside) {
				break
			}
		}
	}
	return found, warnings
}

// fromRoot lists the folders from the root of dir's repository down to dir.
// Outside a repository, that is dir alone.
func fromRoot(dir string) []string {
	folders := []string{dir}
	for root := git.Root(dir); folders[0] != root; {
		folders = slices.Insert(folders, 0, filepath.Dir(folders[0]))
	}
	return folders
}

func readText(path string, allowed func(string) bool) (string, error) {
	data, err := smallfile.Read(path)
	switch {
	case err != nil:
		return "", err
	case !allowed(path):
		return "", errors.New("it leads outside the repository or to a hidden file")
	case len(data) > maxInstructions:
		return "", fmt.Errorf("it is over %d KiB", maxInstructions>>10)
	}
	return strings.TrimSpace(strings.ReplaceAll(string(smallfile.Text(data)), "\r\n", "\n")), nil
}
