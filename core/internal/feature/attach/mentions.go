package attach

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
)

// A place is what a mention names. Its fields are the arguments of read_file.
type place struct {
	Path  string `json:"path"`
	First int    `json:"offset,omitempty"`
	Last  int    `json:"end_line,omitempty"`

	folder bool
}

// lines returns the range as it is written after a path, if there is one.
func (p place) lines() string {
	switch p.First {
	case 0:
		return ""
	case p.Last:
		return fmt.Sprintf(":%d", p.First)
	}
	return fmt.Sprintf(":%d-%d", p.First, p.Last)
}

// lineRange matches the end of "file:10", "file:10-14" and "file#L10-L14".
var lineRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?::|#L)([1-9]\d{0,8})(?:-L?([1-9]\d{0,8}))?$`) })

// locate reads a mention, and reports whether it names a file or a folder.
func locate(env *feature.Env, word string) (place, bool) {
	at := place{Path: env.ExpandHome(word)}
	info, err := os.Stat(env.Workspace().Abs(at.Path))
	if numbers := lineRange().FindStringSubmatch(at.Path); err != nil && numbers != nil {
		first, _ := strconv.Atoi(numbers[1])
		last, _ := strconv.Atoi(cmp.Or(numbers[2], numbers[1]))
		at = place{Path: strings.TrimSuffix(at.Path, numbers[0]), First: min(first, last), Last: max(first, last)}
		info, err = os.Stat(env.Workspace().Abs(at.Path))
	}
	if err != nil || word == "" {
		return at, false
	}
	at.folder = info.IsDir()
	return at, at.folder || info.Mode().IsRegular()
}

// words yields what follows each @ that starts a word: up to a space, or within quotes.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := " " + text; ; {
			before, after, found := strings.Cut(rest, "@")
			if rest = after; !found {
				return
			}
			if before == "" || !strings.ContainsAny(before[len(before)-1:], " \t\n(") {
				continue
			}
			word, _, _ := strings.Cut(after[:min(len(after), 4096)], "\n")
			if quoted, ok := strings.CutPrefix(word, `"`); ok {
				word, _, _ = strings.Cut(quoted, `"`)
			} else {
				word, _, _ = strings.Cut(word, " ")
			}
			if !yield(word) {
				return
			}
		}
	}
}

// resolve returns a word, or that word without the punctuation of its sentence, and
// reports whether that names anything.
func resolve(env *feature.Env, word string) (string, bool) {
	if _, exists := locate(env, word); exists {
		return word, true
	}
	word = strings.TrimRight(word, ".,:;!?)\r")
	_, exists := locate(env, word)
	return word, exists
}

// Mentions adds to paths the other files and folders that a typed line names as @path,
// @"a path" or @path:10-14. A word that names neither, such as @Override, is only a word.
func Mentions(h *feature.Host, line string, paths ...string) []string {
	paths = slices.Clip(paths)
	for word := range words(line) {
		if path, exists := resolve(h.Env(), word); exists && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
		if len(paths) > maxAttachments {
			break
		}
	}
	return paths
}

// reportUnattached warns of the mentions in a message that name nothing. A message of
// several lines may hold pasted code, so there only a word with a slash counts.
func reportUnattached(h *feature.Host, message event.UserMessage) {
	const most = 3
	var missing []string
	severalLines := strings.Contains(strings.TrimSpace(message.Text), "\n")
	for word := range words(message.Text) {
		if severalLines && !strings.Contains(word, "/") {
			continue
		}
		word, exists := resolve(h.Env(), word)
		// A colon that starts no range of lines names an MCP server's resource.
		isPath := word != "" && !strings.ContainsAny(lineRange().ReplaceAllString(word, ""), ":(")
		if isPath && !exists {
			missing = append(missing, "@"+word)
		}
		if len(missing) == most {
			break
		}
	}
	if len(missing) > 0 {
		h.Warn("Nothing was attached for " + strings.Join(missing, ", ") + ": there is no such file or folder.")
	}
}
