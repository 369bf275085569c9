package secret

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// secretWords mark a variable's name as a whole word, and secretEndings as the end of one.
	secretWords   = "KEY KEYS PASS PAT PW PWD AUTH DSN JWT CREDS SSHPASS DBPASS PGPASS TOKENS"
	secretEndings = "TOKEN SECRET SECRETS PASSWORD PASSWD PASSPHRASE APIKEY ACCESSKEY PRIVATEKEY CREDENTIAL CREDENTIALS AUTHORIZATION COOKIE WEBHOOK"
	// settingWords end the name of a setting that is about a secret, and holds none.
	settingWords = "TTL IN AGE EXPIRY EXPIRES EXPIRATION LIFETIME TIMEOUT SECONDS MINUTES HOURS DAYS LENGTH SIZE COUNT LIMIT ALGORITHM ALG " +
		"MODE TYPE METHOD BACKEND PROVIDER PROVIDERS PREFIX NAME ISSUER AUDIENCE HOST DOMAIN PORT URL URI FILE PATH DIR"
	// secretStarts begin the names that password managers give to their sessions.
	secretStarts = "BW_SESSION OP_SESSION_"
	// secretTexts lie in a value that holds a secret.
	secretTexts = "private key-----|password=|authorization:"
	// switches are values that hide nothing, whatever their name.
	switches = "0 1 true false yes no on off"
)

// IsVariable reports whether a variable's name or value says that all of it is a secret.
func IsVariable(name, value string) bool {
	return namesSecret(strings.ToUpper(name)) && !harmless(value) || holdsSecret(value)
}

// InVariable returns the texts to mask for a variable's sake. Since a short secret
// cannot be masked wherever it appears, there is also a text that has its frame.
func InVariable(name, value string) (keys []string) {
	if value == "" {
		return nil
	}
	keys = append(passwordsIn(value), Scan(value)...)
	if !IsVariable(name, value) {
		return keys
	}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "-----") {
			keys = append(keys, line)
		}
	}
	if namesSecret(strings.ToUpper(name)) && !maskable(value) {
		for _, frame := range []string{"%s=%s", `%s="%s"`, "%s='%s'", "%s = %s", `%s = "%s"`, "%s = '%s'"} {
			keys = append(keys, fmt.Sprintf(frame, name, value))
		}
	}
	return keys
}

func passwordsIn(value string) (keys []string) {
	lower := strings.ToLower(value)
	if !strings.Contains(lower, "password=") && !strings.Contains(lower, "pwd=") && (!strings.Contains(value, "://") || !strings.Contains(value, "@")) {
		return nil // which spares most starts the compiling
	}
	for _, match := range passwords().FindAllStringSubmatch(value, -1) {
		password := match[1] + match[2]
		decoded, _ := url.PathUnescape(password)
		keys = append(keys, match[0], password, decoded)
	}
	return keys
}

// passwords finds one in a URL, as group 1, or in a connection string, as group 2.
var passwords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)://[^\s/:@]*:([^\s/$][^\s/]*)@|\b(?:password|pwd)=([^\s;&$][^\s;&]*)`)
})

// replacement returns what stands for a key: the marker, in the key's frame if it has one.
func replacement(key string) string {
	if user, _, found := strings.Cut(strings.TrimPrefix(key, "://"), ":"); found && strings.HasPrefix(key, "://") {
		return "://" + user + ":" + Marker + "@"
	}
	name, value, _ := strings.Cut(key, "=")
	if strings.Trim(value, "=") != "" && namesSecret(strings.ToUpper(name)) && !strings.ContainsAny(name, "/+;:") {
		return name + "=" + Marker
	}
	return Marker
}

func namesSecret(name string) bool {
	// Git's variable holds the name of a setting.
	if name == "PWD" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return r < 'A' || r > 'Z' })
	isSetting := len(words) > 0 && anyOf(settingWords, func(s string) bool { return words[len(words)-1] == s })
	if slices.Contains(words, "MAX") && slices.Contains(words, "TOKENS") || isSetting && !slices.Contains(words, "WEBHOOK") {
		return false
	}
	for _, word := range words {
		if anyOf(secretWords, func(s string) bool { return word == s }) || anyOf(secretEndings, func(s string) bool { return strings.HasSuffix(word, s) }) {
			return true
		}
	}
	return anyOf(secretStarts, func(s string) bool { return strings.HasPrefix(name, s) })
}

// harmless reports whether a value is a switch, or only says where a secret lies.
func harmless(value string) bool {
	if filepath.IsAbs(value) {
		_, err := os.Lstat(value)
		return err == nil
	}
	return anyOf(switches, func(s string) bool { return strings.EqualFold(value, s) })
}

func holdsSecret(value string) bool {
	lower := strings.ToLower(value)
	return len(tokensIn(value)) > 0 ||
		slices.ContainsFunc(strings.Split(secretTexts, "|"), func(s string) bool { return strings.Contains(lower, s) })
}

func anyOf(list string, test func(word string) bool) bool {
	for word := range strings.FieldsSeq(list) {
		if test(word) {
			return true
		}
	}
	return false
}
