package catalog

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A name is a model's ID taken apart, without what a cloud or a gateway adds.
// Both "us.anthropic.claude-opus-4-6-v1" and "anthropic/claude-opus-4.6" have the
// words claude and opus, and the version 4, 6.
type name struct {
	words   []string
	version []int
}

func parseName(id string) (n name) {
	id = strings.ToLower(path.Base(id))
	if end := strings.IndexAny(id, "@["); end >= 0 {
		id = id[:end]
	}
	for _, vendor := range []string{"anthropic.", "openai."} {
		if _, bare, ok := strings.Cut(id, vendor); ok {
			id = strings.TrimSuffix(strings.TrimSuffix(bare, ":0"), "-v1")
		}
	}
	for _, token := range tokens(undated(id)) {
		if number, err := strconv.Atoi(token); err == nil {
			n.version = append(n.version, number)
		} else if token != "latest" && token != "preview" {
			n.words = append(n.words, token)
		}
	}
	return n
}

// tokens returns the runs of letters and the runs of digits in text.
func tokens(text string) (runs []string) {
	for _, field := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		for field != "" {
			digits := unicode.IsDigit([]rune(field)[0])
			end := strings.IndexFunc(field, func(r rune) bool { return unicode.IsDigit(r) != digits })
			if end < 0 {
				end = len(field)
			}
			runs, field = append(runs, field[:end]), field[end:]
		}
	}
	return runs
}

// vendors gives the provider that makes the models whose names start with a word.
var vendors = [][2]string{{"claude", "anthropic"}, {"gpt", "openai"}, {"gemini", "gemini"}}

// Like returns the nearest relative of a model that a provider's rows lack: the
// same model at its vendor, or else the newest of its family that is no newer.
func Like(provider, id string) (Model, bool) {
	wanted := parseName(id)
	for _, vendor := range vendors {
		if len(wanted.words) > 0 && wanted.words[0] == vendor[0] {
			provider = vendor[1]
		}
	}
	var best string
	var bestVersion []int
	for listed := range rows(provider) {
		n := parseName(listed)
		if !slices.Equal(n.words, wanted.words) || wanted.version != nil && slices.Compare(n.version, wanted.version) > 0 {
			continue
		}
		if best == "" || slices.Compare(n.version, bestVersion) > 0 {
			best, bestVersion = listed, n.version
		}
	}
	return Find(provider, best)
}

// Meant returns the one of ids that a short name such as "opus" or "sonnet-4.6"
// stands for: the newest of those with the fewest other words. A name that could
// be the whole ID of an unlisted model stands for no other.
func Meant(short string, ids []string) (id string, ok bool) {
	if i := slices.IndexFunc(ids, func(id string) bool { return strings.EqualFold(id, short) }); i >= 0 {
		return ids[i], true
	}
	wanted := parseName(short)
	if wanted.words == nil || strings.ContainsAny(short, "/:@") || strings.Contains(short, "anthropic.") || strings.Contains(short, "openai.") {
		return "", false
	}
	var best name
	for _, listed := range ids {
		n := parseName(listed)
		if !wanted.shortFor(n) {
			continue
		}
		if id == "" || len(n.words) < len(best.words) || len(n.words) == len(best.words) && slices.Compare(n.version, best.version) > 0 {
			id, best = listed, n
		}
	}
	return id, id != ""
}

func (n name) shortFor(full name) bool {
	if slices.ContainsFunc(n.words, func(word string) bool { return !slices.Contains(full.words, word) }) {
		return false
	}
	if n.version != nil && n.words[0] == full.words[0] {
		return slices.Equal(n.words, full.words) && slices.Equal(n.version, full.version)
	}
	return slices.Equal(n.version, full.version[:min(len(n.version), len(full.version))])
}
