package review

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// Script is the shell script that prints a diff for [Changes]. Its arguments are
// a range, which may be empty, and any files.
//
//go:embed diff.sh
var Script string

// numbered puts before each line that the new version has its number there, which a
// model would otherwise have to count out.
func numbered(f git.FileDiff) string {
	var out strings.Builder
	out.WriteString(git.DiffHeader + f.Names + "\n")
	next, inHunk := 0, false
	for line := range strings.SplitSeq(f.Body, "\n") {
		line = strings.TrimSuffix(line, "\r")
		switch {
		case strings.HasPrefix(line, "@@ "):
			_, added, _ := strings.Cut(line, " +")
			_, _ = fmt.Sscanf(added, "%d", &next) // Git always gives one
			inHunk = true
		case !inHunk:
		case line == "" || line[0] == ' ' || line[0] == '+':
			fmt.Fprintf(&out, "%5d ", next)
			next++
		default:
			out.WriteString("      ")
		}
		out.WriteString(line + "\n")
	}
	return textfile.Valid(out.String())
}
