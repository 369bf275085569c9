package skills

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/text/mdfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

var (
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\\?\$(?:ARGUMENTS\[\d+\]|\d+|[A-Za-z_]\w*|\{CLAUDE_\w+\})`)
	})
	inlineShell = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?m)^ *```!\\s*\\n((?s:.*?))\\n *``` *$|(?:^|\\s)!`([^`\\n]+)`")
	})
)

// An Invocation is one use of a prompt.
type Invocation struct {
	Workspace            tool.Workspace
	SessionID, Arguments string
}

// An Expansion is what a prompt sends.
type Expansion struct {
	Text string
	// Files are to be attached, and Commands to be run before the model answers.
	Files, Commands []string
	// Refused are the files that it mentions outside its repository.
	Refused []string
}

// Expand fills in the arguments, or puts them after the text if it has no place
// for them. What is typed is never searched for commands.
func (p Prompt) Expand(in Invocation) (x Expansion) {
	values, used := p.values(in), false
	fill := func(text string) string {
		return placeholder().ReplaceAllStringFunc(text, func(found string) string {
			name, escaped := strings.CutPrefix(found, `\`)
			value, known := values[name[1:]]
			switch {
			case escaped && (known || unicode.IsDigit(rune(name[1]))):
				return name
			case !known:
				return found
			}
			used = used || name[1] != '{'
			return value
		})
	}
	var text strings.Builder
	end := 0
	for _, at := range inlineShell().FindAllStringSubmatchIndex(p.Text, -1) {
		command := fill(p.Text[max(at[2], at[4]):max(at[3], at[5])])
		start := at[0] + strings.IndexAny(p.Text[at[0]:], "!`")
		x.Commands = append(x.Commands, command)
		text.WriteString(fill(p.Text[end:start]) + prompts.Text("inline_shell", command))
		end = at[1]
	}
	text.WriteString(fill(p.Text[end:]))
	x.Text = text.String()
	if !used {
		x.Text = strings.TrimSpace(x.Text + "\n\n" + in.Arguments)
	}
	for _, word := range mdfile.Mentions(p.Text) {
		p.mention(&x, in, fill(word))
	}
	return x
}

// mention attaches a file, if the word names one. A repository's prompt reaches
// only the repository's own, unless the user typed the name.
func (p Prompt) mention(x *Expansion, in Invocation, word string) {
	path := in.Workspace.Resolve(word)
	switch info, err := os.Stat(path); {
	case err != nil || !info.Mode().IsRegular() || slices.Contains(x.Files, word):
	case p.repository == "" || slices.Contains(SplitArguments(in.Arguments), word) || inRepository(p.repository, path):
		x.Files = append(x.Files, word)
	default:
		x.Refused = append(x.Refused, word)
	}
}

func inRepository(repository tool.Workspace, path string) bool {
	return repository.Contains(path) && !tool.Workspace(repository.Abs(".git")).Contains(path)
}

// values returns what stands for each name that follows a dollar sign.
func (p Prompt) values(in Invocation) map[string]string {
	values := map[string]string{}
	words := SplitArguments(in.Arguments)
	// Claude Code once counted from 1, as Codex does, and now counts from 0.
	first := 1
	if strings.Contains(p.Text, "$ARGUMENTS[") || slices.Contains(placeholder().FindAllString(withoutPrices(p.Text), -1), "$0") {
		first = 0
	}
	for i, word := range words {
		if name, value, ok := strings.Cut(word, "="); ok && name == strings.ToUpper(name) {
			values[name] = value
		}
		values[strconv.Itoa(first+i)] = word
		values["ARGUMENTS["+strconv.Itoa(i)+"]"] = word
	}
	for i, name := range p.arguments {
		values[name] = ""
		if i < len(words) {
			values[name] = words[i]
		}
	}
	values["ARGUMENTS"] = in.Arguments
	values["{CLAUDE_SKILL_DIR}"] = filepath.Dir(p.Path)
	values["{CLAUDE_PROJECT_DIR}"] = string(in.Workspace)
	values["{CLAUDE_SESSION_ID}"] = in.SessionID
	return values
}

// withoutPrices keeps $0.50 from passing for an argument.
func withoutPrices(text string) string {
	for digit := '0'; digit <= '9'; digit++ {
		text = strings.ReplaceAll(text, "$0."+string(digit), "")
	}
	return text
}

// SplitArguments splits at spaces, but for those in quotes. An apostrophe within
// a word is no quote.
func SplitArguments(line string) (words []string) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		end := strings.IndexFunc(line+" ", unicode.IsSpace)
		word, rest := line[:end], line[end:]
		if open := strings.IndexAny(word, `"'`); open == 0 || open > 0 && word[open-1] == '=' {
			if quoted, after, closed := strings.Cut(line[open+1:], line[open:open+1]); closed {
				word, rest = line[:open]+quoted, after
			}
		}
		words, line = append(words, word), rest
	}
	return words
}
