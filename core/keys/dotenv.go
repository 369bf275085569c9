package keys

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// maxBadLines is how many bad lines get a warning each.
const maxBadLines = 10

// An assignment is one NAME=VALUE of a .env file.
type assignment struct {
	name, value string
}

// inDotenv returns the variable's last value, as a shell would.
func (s *Store) inDotenv(variable string) string {
	values := s.dotenvValues([]string{variable})
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// dotenvValues returns every value that .env gives one of the variables.
func (s *Store) dotenvValues(variables []string) (values []string) {
	data, err := smallfile.Read(s.dotenv)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		// A folder named .env is a Python environment.
		if info, _ := os.Stat(s.dotenv); info == nil || !info.IsDir() {
			s.note(&s.warnings, err.Error())
		}
	}
	assignments, bad := parseDotenv(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(smallfile.Text(data))))
	for _, line := range bad[:min(len(bad), maxBadLines)] {
		s.note(&s.warnings, fmt.Sprintf("%s: line %d is ignored: write it as NAME=VALUE", s.dotenv, line))
	}
	for _, a := range assignments {
		switch {
		case a.value == "" || !slices.Contains(variables, a.name):
		case a.value[0] == '$':
			s.note(&s.warnings, fmt.Sprintf("%s: %s is ignored: variables are not expanded, so write the key itself", s.dotenv, a.name))
		default:
			values = append(values, a.value)
		}
	}
	return values
}

// parseDotenv returns a file's assignments and the numbers of its bad lines.
// Values are literal. The usual library will not do: it expands $ inside a key,
// and gives up on the whole file at one bad line.
func parseDotenv(text string) (assignments []assignment, bad []int) {
	for number := 1; text != ""; number++ {
		line, rest, _ := strings.Cut(text, "\n")
		name, _, isPair := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if after, ok := strings.CutPrefix(name, "export"); ok && strings.TrimLeft(after, " \t") != after {
			name = strings.TrimSpace(after)
		}
		if isPair && isName(name) {
			if value, after, ok := cutValue(text[strings.IndexByte(text, '=')+1:]); ok {
				assignments = append(assignments, assignment{name, strings.TrimSpace(value)})
				number += strings.Count(value, "\n")
				text = after
				continue
			}
		}
		if !isBlank(line) {
			bad = append(bad, number)
		}
		text = rest
	}
	return assignments, bad
}

// cutValue returns the value that text starts with, and the lines after it. A
// quoted value may span lines.
func cutValue(text string) (value, rest string, ok bool) {
	quoted := strings.TrimLeft(text, " \t")
	if quoted == "" || !strings.ContainsAny(quoted[:1], "\"'`") {
		value, rest, _ = strings.Cut(text, "\n")
		value, _, _ = strings.Cut(value, " #")
		value, _, _ = strings.Cut(value, "\t#")
		return value, rest, true
	}
	for i := 1; i < len(quoted); i++ {
		switch {
		case quoted[i] == quoted[0]:
			tail, rest, _ := strings.Cut(quoted[i+1:], "\n")
			return quoted[1:i], rest, isBlank(tail)
		case quoted[i] == '\\' && quoted[0] == '"':
			i++
		}
	}
	return "", "", false
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func isName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	})
}
