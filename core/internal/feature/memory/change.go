package memory

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// The limits on one change.
const (
	maxAdded = 20
	maxFact  = 1000 // in bytes
)

// A change lists whole lines of the file.
type change struct{ Add, Remove []string }

// empty reports whether the change does nothing.
func (c change) empty() bool { return len(c.Add)+len(c.Remove) == 0 }

// String shows the change to the user.
func (c change) String() string {
	var shown []string
	for _, line := range c.Remove {
		shown = append(shown, "Forget: "+strings.TrimPrefix(line, "- "))
	}
	for _, line := range c.Add {
		shown = append(shown, "Remember: "+strings.TrimPrefix(line, "- "))
	}
	return strings.Join(shown, "\n")
}

// question asks a model for the change to lines that a message calls for. The
// referent, if any, is what the message means by "it".
func question(lines []string, message, referent string) string {
	numbered := make([]string, len(lines))
	for i, line := range lines {
		numbered[i] = fmt.Sprintf("%d: %s", i+1, line)
	}
	text := prompts.Text("memory_request", strings.Join(numbered, "\n"), message)
	if referent != "" {
		text += "\n" + prompts.Text("memory_referent", referent)
	}
	return text
}

// parseChange reads and checks the reply to a question about lines.
func parseChange(reply string, lines []string, keys secret.Mask) (change, error) {
	var proposal struct {
		Add    []string `json:"add"`
		Remove []int    `json:"remove"`
	}
	// Models put words or a code fence around the object.
	_, object, _ := strings.Cut(reply, "{")
	if json.NewDecoder(strings.NewReader("{"+object)).Decode(&proposal) != nil {
		return change{}, errors.New("the model's proposal could not be read")
	}
	if len(proposal.Add) > maxAdded {
		return change{}, fmt.Errorf("the model proposed more than %d facts at once", maxAdded)
	}
	var c change
	for _, n := range slices.Compact(slices.Sorted(slices.Values(proposal.Remove))) {
		if n < 1 || n > len(lines) {
			return change{}, errors.New("the model proposed to forget a fact that does not exist")
		}
		c.Remove = append(c.Remove, lines[n-1])
	}
	for _, text := range proposal.Add {
		fact, err := oneFact(text, keys)
		if err != nil {
			return change{}, err
		}
		line := "- " + fact
		if kept := slices.Contains(lines, line) && !slices.Contains(c.Remove, line); !kept && !slices.Contains(c.Add, line) {
			c.Add = append(c.Add, line)
		}
	}
	return c, nil
}

// oneFact makes one line of a model's text, and refuses what must not be saved,
// including whatever the user could not see when confirming it.
func oneFact(text string, keys secret.Mask) (string, error) {
	fact := strings.TrimPrefix(plain.Line(text), "- ")
	switch {
	case fact == "" || len(fact) > maxFact:
		return "", fmt.Errorf("the fact is empty or over %d bytes", maxFact)
	case strings.ContainsFunc(fact, invisible):
		return "", errors.New("the fact has invisible characters")
	}
	return fact, checkKeys(fact, keys)
}

// invisible spares the joiners, which emoji and several scripts are written with.
func invisible(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf) && !unicode.Is(unicode.Join_Control, r)
}

// keyLike matches the common forms of key, since most are not vtcode's own.
var keyLike = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(sk[-_]|gh[pousr]_|github_pat_|glpat-|xox[abps]-|AIza)[\w-]{20,}|\bAKIA[A-Z0-9]{16}\b|PRIVATE KEY-----`)
})

// checkKeys returns an error if text holds a known key, or what looks like one.
func checkKeys(text string, keys secret.Mask) error {
	if keys.Finds([]byte(text)) || strings.Contains(text, secret.Marker) || keyLike().MatchString(text) {
		return errors.New("it holds a key, and keys are never remembered")
	}
	return nil
}
