package review

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// Script is the shell script that prints a diff for [Changes]. Its arguments are
// a range, which may be empty, and any files.
//
//go:embed diff.sh
var Script string

const header = "diff --git "

// A file is one file's part of a diff.
type file struct {
	Path string
	// names is the rest of its first line, and body what follows, if anything does.
	names, body string
}

// split takes apart a diff that Git printed with the prefixes a/ and b/, and
// drops what comes before its first file.
func split(diff string) (files []file) {
	for _, part := range strings.Split("\n"+diff, "\n"+header)[1:] {
		names, body, _ := strings.Cut(strings.TrimSuffix(part, "\n"), "\n")
		// But for a rename, the line has one name twice.
		f := file{Path: strings.TrimPrefix(unquote(names[min(len(names)/2+1, len(names)):]), "b/"), names: names, body: body}
		if _, rest, renamed := strings.Cut(part, "\nrename to "); renamed {
			name, _, _ := strings.Cut(rest, "\n")
			f.Path = unquote(name)
		}
		files = append(files, f)
	}
	return files
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// text puts before each line that the new version has its number there, which a
// model would otherwise have to count out.
func (f file) text() string {
	var out strings.Builder
	out.WriteString(header + f.names + "\n")
	next, inHunk := 0, false
	for line := range strings.SplitSeq(f.body, "\n") {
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
