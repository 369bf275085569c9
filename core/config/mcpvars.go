package config

import (
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Expand returns the server with each ${VAR} and ${VAR:-default} replaced, and
// its bearer token as a header. It is an error if a variable with no default is
// unset or empty.
func (s MCPServer) Expand(getenv func(string) string) (MCPServer, error) {
	var missing []string
	value := func(name, fallback string, optional bool) string {
		if text := getenv(name); text != "" {
			return text
		}
		if !optional {
			missing = append(missing, escape(name))
		}
		return fallback
	}
	s.Args, s.Env, s.Headers = slices.Clone(s.Args), maps.Clone(s.Env), maps.Clone(s.Headers)
	s.Command, s.Endpoint = expand(s.Command, value), expand(s.Endpoint, value)
	s.Dir, s.OAuth.ClientID = expand(s.Dir, value), expand(s.OAuth.ClientID, value)
	for i, arg := range s.Args {
		s.Args[i] = expand(arg, value)
	}
	for _, table := range []map[string]string{s.Env, s.Headers} {
		for name, text := range table {
			table[name] = expand(text, value)
		}
	}
	if s.BearerTokenEnv != "" {
		headers := map[string]string{}
		maps.Copy(headers, s.Headers)
		headers["Authorization"] = "Bearer " + strings.TrimSpace(value(s.BearerTokenEnv, "", false))
		s.Headers = headers
	}
	slices.Sort(missing)
	if len(missing) > 0 {
		return s, fmt.Errorf("set %s in vtcode's environment", strings.Join(slices.Compact(missing), " and "))
	}
	return s, nil
}

// expand replaces the references in text. Unlike os.Expand it leaves $VAR alone,
// which a password or a script may hold.
func expand(text string, value func(name, fallback string, optional bool) string) string {
	var b strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		reference, after, closed := strings.Cut(rest, "}")
		if !closed {
			return b.String() + text
		}
		name, fallback, optional := strings.Cut(reference, ":-")
		if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isAlphanumeric(r) && r != '_' }) {
			b.WriteString(before + "${" + reference + "}")
		} else {
			b.WriteString(before + value(name, fallback, optional))
		}
		text = after
	}
}

// variables lists those that Expand reads.
func (s MCPServer) variables() (names []string) {
	_, _ = s.Expand(func(name string) string { // only the lookups matter
		names = append(names, name)
		return ""
	})
	if s.OAuth.ClientSecretEnv != "" {
		names = append(names, s.OAuth.ClientSecretEnv)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Secrets returns the servers' credentials: each bearer token, and the value of
// each variable, header and query parameter that is named like one. Other values
// are left out, since hiding a folder or a region would corrupt ordinary text.
func (m MCP) Secrets(getenv func(string) string) (secrets []string) {
	add := func(name, value string) {
		// The last word drops a scheme such as Bearer.
		if words := strings.Fields(value); len(words) > 0 && namesCredential(name) && !filepath.IsAbs(value) {
			secrets = append(secrets, words[len(words)-1])
		}
	}
	for _, s := range m.Providers {
		for _, name := range s.variables() {
			add(name, getenv(name))
		}
		if name := s.OAuth.ClientSecretEnv; name != "" {
			add("secret", getenv(name))
		}
		s, _ = s.Expand(getenv) // what is missing cannot leak
		for _, table := range []map[string]string{s.Env, s.Headers} {
			for name, value := range table {
				add(name, value)
			}
		}
		if u, err := url.Parse(s.Endpoint); err == nil {
			for name, values := range u.Query() {
				add(name, values[0])
			}
		}
	}
	return secrets
}

func namesCredential(name string) bool {
	return slices.ContainsFunc([]string{"token", "key", "secret", "password", "_pat", "auth", "authorization", "cookie"},
		func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) })
}
