package secret

import "strings"

// tokenStarts begin the tokens of well-known services.
const tokenStarts = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- xoxa- xapp- sk- sk_live_ rk_live_ whsec_ pypi- npm_ hf_ " +
	"AKIA ASIA AIza ya29. GOCSPX- SG. dop_v1_ dckr_pat_ shpat_ hvs. gsk_ xai- AGE-SECRET-KEY-"

const (
	// shortestRandom is the fewest letters and digits in a row that make a token.
	shortestRandom = 16
	// shortestKeyLine tells a line of a private key from a word. Only the last is shorter.
	shortestKeyLine = 40
	// longestKey is more than a private key takes, line numbers and all.
	longestKey = 16 << 10
)

// Scan returns the tokens of well-known forms in text, and the lines of its private keys.
func Scan(text string) []string { return append(tokensIn(text), keyLinesIn(text)...) }

func isAlphanumeric(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func tokensIn(text string) (tokens []string) {
	for start := range strings.FieldsSeq(tokenStarts) {
		signs := "_-"
		if strings.HasSuffix(start, ".") {
			signs += "."
		}
		for rest := text; ; {
			before, after, found := strings.Cut(rest, start)
			if !found {
				break
			}
			rest = after
			if before != "" && isAlphanumeric(rune(before[len(before)-1])) && !strings.HasSuffix(before, `\n`) {
				continue
			}
			rest = strings.TrimLeftFunc(after, func(c rune) bool { return isAlphanumeric(c) || strings.ContainsRune(signs, c) })
			if body := strings.TrimRight(after[:len(after)-len(rest)], "."); looksRandom(body) && !strings.Contains(body, "EXAMPLE") {
				tokens = append(tokens, start+body)
			}
		}
	}
	return tokens
}

// looksRandom tells a token from a name, such as npm_config_registry. A dash can
// fall anywhere in some tokens, but no name changes case and holds digits as they do.
func looksRandom(text string) bool {
	has := func(text string, from, to rune) bool {
		return strings.ContainsFunc(text, func(c rune) bool { return from <= c && c <= to })
	}
	for run := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isAlphanumeric(c) }) {
		lower, upper := has(run, 'a', 'z'), has(run, 'A', 'Z')
		if len(run) >= shortestRandom && (has(run, '0', '9') && (lower || upper) || upper && (!lower || len(run) >= 2*shortestRandom)) {
			return true
		}
	}
	return len(text) >= 20 && has(text, 'a', 'z') && has(text, 'A', 'Z') && has(text, '0', '9')
}

// keyLinesIn finds the Base64 beside a private key's first or last line, so that it
// also finds a key that is cut short, numbered or quoted.
func keyLinesIn(text string) (lines []string) {
	if !strings.Contains(text, "PRIVATE KEY") {
		return nil
	}
	parts := strings.Split(strings.NewReplacer(`\r`, "\n", `\n`, "\n").Replace(text), "-----")
	isEdge := func(i int, word string) bool {
		return i >= 0 && i < len(parts) && strings.HasPrefix(parts[i], word) && strings.Contains(parts[i], "PRIVATE KEY")
	}
	for i, part := range parts {
		switch begins, ends := isEdge(i-1, "BEGIN "), isEdge(i+1, "END "); {
		case begins:
			lines = append(lines, base64Lines(part[:min(len(part), longestKey)], ends)...)
		case ends:
			lines = append(lines, base64Lines(part[max(0, len(part)-longestKey):], ends)...)
		}
	}
	return lines
}

// base64Lines returns the long runs of Base64, and if the key ends here its last line.
func base64Lines(text string, ends bool) (lines []string) {
	last := ""
	for run := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isAlphanumeric(c) && !strings.ContainsRune("+/=", c) }) {
		if len(run) >= shortestKeyLine {
			lines, last = append(lines, run), ""
		} else if last == "" && len(run)%4 == 0 && looksRandom(run) || strings.HasSuffix(run, "=") {
			last = run
		}
	}
	if ends && len(lines) > 0 && last != "" {
		lines = append(lines, last)
	}
	return lines
}
