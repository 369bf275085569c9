package git

import (
	"strconv"
	"strings"
)

// DiffHeader starts each file of a diff.
const DiffHeader = "diff --git "

// A FileDiff is one file's part of a diff.
type FileDiff struct {
	// From is the path that a renamed file had.
	Path, From string
	// Names is the rest of its first line, and Body what follows, if anything does.
	Names, Body string
}

// SplitDiff takes apart a diff that Git printed with the prefixes a/ and b/, and
// drops what comes before its first file.
func SplitDiff(diff string) (files []FileDiff) {
	for _, part := range strings.Split("\n"+diff, "\n"+DiffHeader)[1:] {
		names, body, _ := strings.Cut(strings.TrimSuffix(part, "\n"), "\n")
		// But for a rename, the line has one name twice.
		f := FileDiff{Path: strings.TrimPrefix(unquote(names[min(len(names)/2+1, len(names)):]), "b/"), Names: names, Body: body}
		headers, _, _ := strings.Cut(part, "\n@@ ")
		if to, renamed := pathAfter(headers, "\nrename to "); renamed {
			f.Path = to
			f.From, _ = pathAfter(headers, "\nrename from ")
		}
		files = append(files, f)
	}
	return files
}

func pathAfter(headers, label string) (path string, found bool) {
	_, rest, found := strings.Cut(headers, label)
	name, _, _ := strings.Cut(rest, "\n")
	return unquote(name), found
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
