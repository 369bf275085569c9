package provider

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

var errNoProvider = errors.New(`no provider key found: set OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY or another ` +
	`that "vtcode models" lists, or use a local server with --provider ollama, lmstudio or llamacpp`)

// HasProvider reports whether the settings name a provider, or one can be detected.
func (c Choice) HasProvider() bool {
	_, _, err := c.provider()
	return !errors.Is(err, errNoProvider)
}

// provider returns the chosen provider and, if it was detected, what showed it.
func (c *Choice) provider() (p *Provider, sign string, err error) {
	list, err := c.Providers()
	if err != nil {
		return nil, "", err
	}
	name, model := c.Settings.Agent.Provider, c.Settings.Agent.DefaultModel
	if name == "" {
		return c.detect(list[:len(builtIn)])
	}
	i := index(list, name)
	if i < 0 {
		return nil, "", fmt.Errorf("unknown provider %q: set --provider to one of %s", name, names(list))
	}
	// Code that goes to the user's own server or gateway never leaves it unasked.
	p = &list[i]
	if c.AnyProvider && !p.Serves(model) && p.custom == nil && !p.Local && p.cloud == nil && !p.moved() {
		if other, sign, err := c.detect(list[:len(builtIn)]); err == nil && other.Serves(model) && !c.borrowed(sign) {
			return other, sign, nil
		}
	}
	return p, "", nil
}

// detect returns the cloud that a variable switches on. Otherwise it returns the
// first provider that is set up, preferring one that is known to serve the chosen
// model, and then one whose key is the user's own: with the workspace's key, the
// conversation may go to a stranger's account.
func (c *Choice) detect(list []Provider) (*Provider, string, error) {
	for i, p := range list {
		if p.cloud != nil && c.switchedOn(p.cloud.switches...) != "" {
			return &list[i], c.switchedOn(p.cloud.switches...), nil
		}
	}
	model := c.Settings.Agent.DefaultModel
	var ranked [4]*Provider // the first of each rank, best first
	for i, p := range list {
		if c.sign(&p) == "" {
			continue
		}
		rank := 0
		if model != "" && !p.Serves(model) {
			rank += 2
		}
		if c.borrowed(p.KeyVariable) {
			rank++
		}
		ranked[rank] = cmp.Or(ranked[rank], &list[i])
		if rank == 0 {
			break
		}
	}
	first := cmp.Or(ranked[:]...)
	if first == nil {
		return nil, "", errNoProvider
	}
	return first, c.sign(first), nil
}

// sign returns the variable or setting which shows that a provider is set up, or "".
func (c *Choice) sign(p *Provider) string {
	switch {
	case p.access.APIKeyCommand != "":
		return "its api_key_command"
	case c.key(p) != "":
		return p.KeyVariable
	case p.cloud == nil:
		return ""
	}
	if i := slices.IndexFunc(p.cloud.signs, func(name string) bool { return c.getenv(name) != "" }); i >= 0 {
		return p.cloud.signs[i]
	}
	return ""
}
