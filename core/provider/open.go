package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/model/catalog"
	"github.com/vtcode-go/vtcode/core/internal/model/markup"
	"github.com/vtcode-go/vtcode/core/internal/model/repair"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/llm"
)

// Choice says which model to open.
type Choice struct {
	// Settings name the provider, model and effort, any of which may be unset.
	Settings config.Settings
	// Key returns the key that a variable names, or "" if it is unset.
	Key func(variable string) string
	// Borrowed, if set, reports whether the workspace supplied that key.
	Borrowed func(variable string) bool
	// Env is the real environment, without the workspace's .env. If it is nil,
	// the process's own is used.
	Env []string
	// Hide, if set, is told of each secret that does not come from Key, such as
	// one that a command prints, before it is used.
	Hide func(secret string)
	// AnyProvider lets another provider that is set up serve a model which the
	// named one lacks.
	AnyProvider bool
	// EffortRequired makes an effort that the model lacks an error. Otherwise it
	// is left out with a note.
	EffortRequired bool
}

// Open returns the chosen model, and notes that tell the user what was decided
// for them. It uses the network only to ask a built-in local server about its
// models, and Anthropic about a model that the catalog lacks. The model is a [Model].
func Open(ctx context.Context, c Choice) (m llm.Model, notes []string, err error) {
	p, sign, err := c.provider()
	if err != nil {
		return nil, nil, err
	}
	id, notes, err := c.modelID(p)
	if err == nil && p.cloud != nil {
		err = p.cloud.locate(&c, p, p.formatOf(id), p.override.BaseURL)
	}
	if err != nil {
		return nil, nil, err
	}
	server, err := c.server(p)
	if err != nil {
		return nil, nil, err
	}
	model, more, err := c.model(ctx, p, server, id)
	if err != nil {
		server.Close()
		return nil, nil, err
	}
	notes = append(notes, more...)
	if p.addressFrom != "" {
		notes = slices.Insert(notes, 0, fmt.Sprintf("requests go to %s, since %s is set", server.URL.Host, p.addressFrom))
	}
	if sign != "" {
		notes = slices.Insert(notes, 0, fmt.Sprintf("using %s with %s, since %s is set", p.Name, model.Model, sign))
	}
	model.Chain = c.Settings.Agent.ResponseChaining
	raw := connect(server, model)
	opened := Model{Model: repair.Wrap(markup.Wrap(raw)), Compactor: raw, Closer: server, Host: server.URL.Host}
	if model.Search.Tool != "" {
		opened.Search = raw.Search
	}
	return opened, notes, nil
}

// A Model is one on a provider's server, with the markup in its text read and its calls mended.
type Model struct {
	llm.Model
	llm.Compactor
	// Closer closes idle connections. Unlike the model, it holds no conversation.
	io.Closer
	// Host is where requests go.
	Host string
	// Search puts a question to the provider's own search of the web. It is nil if there is none.
	Search func(ctx context.Context, question string) (wire.Findings, error)
}

func connect(server *wire.Server, model wire.Config) *wire.Model {
	format := formatNamed(model.Format)
	server.KeyHeader = cmp.Or(server.KeyHeader, format.keyHeader)
	return wire.New(server, model, format.open)
}

// modelID returns the ID of the chosen model, which the user may have named in short.
func (c *Choice) modelID(p *Provider) (id string, notes []string, err error) {
	id = cmp.Or(c.Settings.Agent.DefaultModel, p.DefaultModel)
	// A gateway may have names of its own for a vendor's models, and a local server is asked.
	if meant, ok := catalog.Meant(id, p.ids()); ok && !p.Local && !p.lists(id) && (!p.moved() || !strings.ContainsAny(id, "0123456789")) {
		return meant, []string{fmt.Sprintf("%q is taken to mean %s", id, meant)}, nil
	}
	if p.custom != nil && !slices.Contains(p.ids(), id) {
		err = fmt.Errorf("%s has no model %q: set --model to one of %s, or add it to the provider's models", p.Name, id, strings.Join(p.ids(), ", "))
	}
	return id, nil, err
}

func (c *Choice) model(ctx context.Context, p *Provider, server *wire.Server, id string) (model wire.Config, notes []string, err error) {
	if p.Local {
		if model, notes, err = p.discover(ctx, server, id); err != nil {
			return model, nil, err
		}
	} else {
		model, notes = p.describeHosted(ctx, server, id)
	}
	if c.Settings.Agent.Harness.MaxBudgetUSD > 0 && model.Price == (llm.Price{}) && !p.Local && !p.reportsCost {
		return model, nil, fmt.Errorf("the price of %s is unknown, so a budget cannot hold: set input_price and output_price for %s, or remove max_budget_usd", id, p.Name)
	}

	effort := c.Settings.Agent.ReasoningEffort
	switch {
	case effort == "":
	case slices.Contains(model.Efforts, effort):
		model.Effort, model.Reasoning = effort, wire.Reasons
	case c.EffortRequired:
		return model, nil, errors.New(lacksEffort(model.Info, effort))
	default:
		notes = append(notes, lacksEffort(model.Info, effort)+"; using its default")
	}
	return model, notes, nil
}

func lacksEffort(model llm.Info, effort string) string {
	valid := "it has no levels to choose from"
	if len(model.Efforts) > 0 {
		valid = "it takes " + strings.Join(model.Efforts, ", ")
	}
	return fmt.Sprintf("%s does not take reasoning effort %q: %s", model.Model, effort, valid)
}
