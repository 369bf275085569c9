package keys

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/internal/text/dotenv"
)

// maxBadLines is how many bad lines get a warning each.
const maxBadLines = 10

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
	assignments, bad := dotenv.Parse(string(smallfile.Text(data)))
	for _, line := range bad[:min(len(bad), maxBadLines)] {
		s.note(&s.warnings, fmt.Sprintf("%s: line %d is ignored: write it as NAME=VALUE", s.dotenv, line))
	}
	for _, a := range assignments {
		switch {
		case a.Value == "" || !slices.Contains(variables, a.Name):
		case a.Value[0] == '$':
			s.note(&s.warnings, fmt.Sprintf("%s: %s is ignored: variables are not expanded, so write the key itself", s.dotenv, a.Name))
		default:
			values = append(values, a.Value)
		}
	}
	return values
}
