package config

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// AllowHosts adds to sandbox.allow_hosts in the user's own file.
func AllowHosts(s Sources, hosts []string) error {
	s.File = ""
	_, err := revise(s, false, func(file string, text []byte) ([]byte, error) {
		var old struct {
			Sandbox struct {
				AllowHosts []string `toml:"allow_hosts"`
			}
		}
		if err := toml.Unmarshal(text, &old); err != nil {
			return nil, err
		}
		var quoted []string
		for _, host := range slices.Concat(old.Sandbox.AllowHosts, hosts) {
			if !slices.Contains(quoted, quote(host)) {
				quoted = append(quoted, quote(host))
			}
		}
		set, err := checked(allowHostsKey, "["+strings.Join(quoted, ", ")+"]")
		if err != nil {
			return nil, err
		}
		return edit(file, text, set)
	})
	return err
}
