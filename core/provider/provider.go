// Package provider holds the table of model providers and opens a model on one.
package provider

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

// Provider is a service that serves models.
type Provider struct {
	Name string
	// KeyVariable is empty if the provider takes no key.
	KeyVariable string
	BaseURL     string
	// DefaultModel is empty for a local server, whose first model is used.
	DefaultModel string
	// Local marks a built-in row for a server that the user runs.
	Local bool

	format event.Format
	quirks wire.Quirks
	// keyHeader carries the key, if that is not the format's usual header.
	keyHeader string
	variables vendorVariables
	// claudeCache is the field that makes a gateway cache for Claude.
	claudeCache wire.Field
	// images says that a model which the catalog lacks may be sent images.
	images bool
	// searchesTools says that the provider has a tool search for its newer models.
	searchesTools bool
	// reportsCost says that each reply states what it cost.
	reportsCost bool
	cloud       *cloud
	local       localServer

	// addressFrom is the variable that BaseURL came from, if any.
	addressFrom string

	override config.ProviderOverride
	access   config.Access
	listed   []string // models named in the settings
	custom   *config.CustomProvider
}

// List returns the built-in providers with their overrides, then the custom
// ones. It fails if the settings describe either badly.
func List(s config.Settings) ([]Provider, error) {
	list := slices.Clone(builtIn)
	for _, name := range slices.Sorted(maps.Keys(s.ProviderOverrides)) {
		i := index(list, name)
		if i < 0 {
			return nil, fmt.Errorf("provider_overrides: %q is not a built-in provider; use one of %s", name, names(list))
		}
		if err := list[i].apply(s.ProviderOverrides[name]); err != nil {
			return nil, fmt.Errorf("provider_overrides.%s: %w", name, err)
		}
	}
	for _, c := range s.CustomProviders {
		p, err := customProvider(c)
		if index(list, c.Name) >= 0 {
			err = errors.New("another provider has that name; rename this one, or change a built-in one in provider_overrides")
		}
		if err != nil {
			return nil, fmt.Errorf("custom provider %q: %w", c.Name, err)
		}
		list = append(list, p)
	}
	return list, nil
}

// KeyVariables lists every variable that can hold a provider's key, even where
// the settings describe that provider badly.
func KeyVariables(s config.Settings) []string {
	variables := make([]string, 0, len(builtIn)+len(s.ProviderOverrides)+len(s.CustomProviders))
	for i := range builtIn {
		variables = append(variables, builtIn[i].KeyVariable, builtIn[i].variables.otherKey)
	}
	for _, o := range s.ProviderOverrides {
		variables = append(variables, o.APIKeyEnv)
	}
	for _, c := range s.CustomProviders {
		variables = append(variables, c.APIKeyEnv)
	}
	slices.Sort(variables)
	return slices.DeleteFunc(slices.Compact(variables), func(name string) bool { return name == "" })
}

func index(list []Provider, name string) int {
	return slices.IndexFunc(list, func(p Provider) bool { return strings.EqualFold(p.Name, name) })
}

func names(list []Provider) string {
	var all []string
	for _, p := range list {
		all = append(all, p.Name)
	}
	return strings.Join(all, ", ")
}

func (p *Provider) apply(o config.ProviderOverride) error {
	p.BaseURL, p.KeyVariable = cmp.Or(o.BaseURL, p.BaseURL), cmp.Or(o.APIKeyEnv, p.KeyVariable)
	p.override, p.access, p.listed = o, o.Access, o.Models
	return cmp.Or(p.check(), checkProfile(config.Profile{ContextWindow: o.ContextWindow, APIFormat: o.APIFormat}))
}

func customProvider(c config.CustomProvider) (Provider, error) {
	p := Provider{Name: c.Name, KeyVariable: c.APIKeyEnv, BaseURL: c.BaseURL, access: c.Access, listed: c.Models, custom: &c}
	p.DefaultModel = c.Model
	if c.Model == "" && len(c.Models) > 0 {
		p.DefaultModel = c.Models[0]
	}
	switch {
	case strings.TrimSpace(c.Name) == "":
		return p, errors.New("set its name")
	case p.DefaultModel == "":
		return p, errors.New("set model to the ID of a model that it serves")
	}
	for _, id := range slices.Sorted(maps.Keys(c.Profiles)) {
		if err := checkProfile(c.Profiles[id]); err != nil {
			return p, fmt.Errorf("profile %q: %w", id, err)
		}
	}
	return p, cmp.Or(p.check(), checkProfile(c.Profile))
}

// check quotes neither value, since a mistaken one may hold a secret.
func (p *Provider) check() error {
	if _, err := p.url(); err != nil {
		return err
	}
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
	if name := p.access.APIKeyHeader; name != "" && !httpguts.ValidHeaderFieldName(name) {
		return errors.New("api_key_header must be the name of a header, such as Authorization")
	}
	if strings.Trim(p.KeyVariable, allowed) != "" {
		return errors.New("api_key_env must be the name of an environment variable, such as CORP_API_KEY, not the key itself")
	}
	return nil
}

func (p *Provider) url() (*url.URL, error) {
	u, err := url.Parse(p.BaseURL)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("set %s to an http or https address, such as https://llm.example.com/v1", p.addressSetting())
	}
	return u, nil
}

// moved reports whether the user has given the provider another address.
func (p *Provider) moved() bool { return p.addressFrom != "" || p.override.BaseURL != "" }

// NeedsKey reports whether the provider has no way in but its key.
func (p Provider) NeedsKey() bool {
	return p.KeyVariable != "" && p.cloud == nil && p.access.APIKeyCommand == ""
}

// addressSetting names what a user edits to change the provider's address.
func (p *Provider) addressSetting() string { return cmp.Or(p.addressFrom, "base_url") }

func checkProfile(p config.Profile) error {
	if p.ContextWindow != 0 && p.ContextWindow < minWindow {
		return fmt.Errorf("context_window is %d; give it in tokens, %d or more", p.ContextWindow, minWindow)
	}
	if p.APIFormat != "" && formatNamed(event.Format(p.APIFormat)).open == nil {
		return fmt.Errorf("unknown api_format %q; use %s, %s, %s or %s", p.APIFormat,
			event.FormatChat, event.FormatResponses, event.FormatMessages, event.FormatGemini)
	}
	return nil
}

func formatNamed(name event.Format) wireFormat {
	if i := slices.IndexFunc(formats, func(f wireFormat) bool { return f.name == name }); i >= 0 {
		return formats[i]
	}
	return wireFormat{}
}
