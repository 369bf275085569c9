package provider

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

// A cloud serves the models of several vendors, each in its vendor's format and
// at an address of its own.
type cloud struct {
	// switches are variables with which a user has told another program to use
	// this cloud, and signs are variables that show an account on it.
	switches, signs []string
	// catalogs list its models.
	catalogs []string
	// defaultModel, if set, chooses by the user's variables.
	defaultModel func(c *Choice) string
	// locate sets the provider's address, and how a key is sent, for a model in a
	// format. root is the override's base_url, if there is one.
	locate func(c *Choice, p *Provider, format event.Format, root string) error
	// authorize has the server use the cloud's own credentials in place of a key.
	authorize func(c *Choice, s *wire.Server) error
}

// formatOf returns the format in which the provider serves a model.
func (p *Provider) formatOf(id string) event.Format {
	switch {
	case p.override.APIFormat != "":
		return event.Format(p.override.APIFormat)
	case p.cloud != nil && claude.has(id):
		return event.FormatMessages
	}
	return cmp.Or(p.format, event.FormatChat)
}

// switchedOn returns the first of the variables that says yes.
func (c *Choice) switchedOn(variables ...string) string {
	for _, name := range variables {
		if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(c.getenv(name))) {
			return name
		}
	}
	return ""
}

// checkLabel refuses a region or a resource that would move an address to another host.
func checkLabel(label, variable string) error {
	if strings.Trim(strings.ToLower(label), "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return errors.New("set " + variable + " to a name of letters, digits and dashes, not an address")
	}
	return nil
}
