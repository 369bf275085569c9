package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
)

// withhold returns env with the credentials taken out, but for the variables that
// a pattern in pass names. A secret is left empty and not unset, since Yarn will
// not start if its settings name a variable that is missing.
func withhold(env, pass []string) []string {
	env = slices.Clone(env)
	for i, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case slices.ContainsFunc(pass, func(pattern string) bool { matched, _ := filepath.Match(pattern, name); return matched }):
		case secret.IsVariable(name, value):
			env[i] = name + "="
		case strings.Contains(value, "://") && strings.Contains(value, "@"):
			env[i] = name + "=" + without(value, inURL, asPassword)
		}
	}
	return env
}

// Withheld names the variables that commands find empty, in order.
func (l Limits) Withheld() (names []string) {
	for i, entry := range withhold(l.given, l.passEnv) {
		if name, emptied := strings.CutSuffix(entry, "="); emptied && entry != l.given[i] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
