package changes

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/shell"
)

// targetsOf returns the paths that a command which starts in dir plainly deletes or writes.
func targetsOf(command, dir string) (paths []string) {
	analysis := shell.Analyze(command, "")
	written := analysis.Writes
	if analysis.Edits {
		written = slices.Concat(written, analysis.Paths)
	}
	for _, operand := range written {
		paths = append(paths, expand(dir, operand)...)
	}
	for _, d := range deletionsOf(command, dir) {
		paths = append(paths, d.path)
	}
	return paths
}

// A deletion is a file or folder that a command would delete.
type deletion struct {
	path string
	// clean says that "git clean" does it, which spares what Git tracks. It takes the
	// ignored files or the others, as the last two say.
	clean, ignored, untracked bool
}

// deletionsOf returns what a command that starts in dir deletes in plain sight.
func deletionsOf(command, dir string) (deletions []deletion) {
	for _, part := range shell.Analyze(command, "").Parts {
		if part.Dir == "" && strings.Contains(command, "cd ") {
			continue
		}
		for _, words := range slices.Concat(part.Forms, part.Behind) {
			deletions = append(deletions, deletionsBy(words, within(dir, part.Dir))...)
		}
	}
	return deletions
}

func within(dir, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func deletionsBy(words []string, dir string) (deletions []deletion) {
	if len(words) == 0 {
		return nil
	}
	var d deletion
	args := words[1:]
	switch filepath.Base(words[0]) {
	case "rm", "unlink", "shred":
	case "git":
		for len(args) > 2 && args[0] == "-C" {
			dir, args = within(dir, args[1]), args[2:]
		}
		if len(args) == 0 || args[0] != "clean" {
			return nil
		}
		d.clean, args = true, args[1:]
	default:
		return nil
	}
	letters, operands := splitFlags(args)
	if d.clean {
		if strings.Contains(letters, "n") || slices.Contains(args, "--dry-run") {
			return nil
		}
		d.ignored, d.untracked = strings.ContainsAny(letters, "xX"), !strings.Contains(letters, "X")
		if len(operands) == 0 {
			operands = []string{"."}
		}
	}
	for _, operand := range operands {
		for _, path := range expand(dir, operand) {
			d.path = path
			deletions = append(deletions, d)
		}
	}
	return deletions
}

// expand returns the paths that an operand may stand for.
func expand(dir, operand string) []string {
	literal := within(dir, operand)
	matches, _ := filepath.Glob(literal) // a bad pattern may be a plain name
	if !strings.HasPrefix(filepath.Base(operand), ".") {
		// The shell's * does not match a leading dot.
		matches = slices.DeleteFunc(matches, func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") })
	}
	return append(matches, literal)
}

// splitFlags returns the letters of a command's short flags, and its operands.
func splitFlags(args []string) (letters string, operands []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return letters, append(operands, args[i+1:]...)
		case arg == "-e" || arg == "--exclude":
			i++
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"):
			letters += arg[1:]
		default:
			operands = append(operands, arg)
		}
	}
	return letters, operands
}
