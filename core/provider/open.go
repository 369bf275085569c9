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
	// EffortRequired makes an effort that the model lacks an error. Otherwise it
	// is left out with a note.
	EffortRequired bool
}

// Open returns the chosen model, and notes that tell the user what was decided
// for them. It uses the network only to ask a built-in local server about its
// models. The model is a [Model].
func Open(ctx context.Context, c Choice) (m llm.Model, notes []string, err error) {
	p, err := c.provider()
	if err != nil {
		return nil, nil, err
	}
	server, err := c.server(p)
	if err != nil {
		return nil, nil, err
	}
	model, notes, err := c.model(ctx, p, server)
	if err != nil {
		server.Close()
		return nil, nil, err
	}
	if p.addressFrom != "" {
		notes = slices.Insert(notes, 0, fmt.Sprintf("requests go to %s, since %s is set", server.URL.Host, p.addressFrom))
	}
	if c.Settings.Agent.Provider == "" {
		notes = slices.Insert(notes, 0, fmt.Sprintf("using %s with %s, since %s is set", p.Name, model.Model, p.KeyVariable))
	}
	model.Chain = c.Settings.Agent.ResponseChaining
	raw := connect(server, model)
	return Model{repair.Wrap(markup.Wrap(raw)), raw, server}, notes, nil
}

// A Model is one on a provider's server, with the markup in its text read and its calls mended.
type Model struct {
	llm.Model
	llm.Compactor
	// Closer closes idle connections. Unlike the model, it holds no conversation.
	io.Closer
}

func connect(server *wire.Server, model wire.Config) *wire.Model {
	format := formatNamed(model.Format)
	server.KeyHeader = cmp.Or(server.KeyHeader, format.keyHeader)
	return wire.New(server, model, format.open)
}

func (c *Choice) provider() (*Provider, error) {
	list, err := c.Providers()
	if err != nil {
		return nil, err
	}
	name := c.Settings.Agent.Provider
	if name == "" {
		return c.detect(list[:len(builtIn)])
	}
	if i := index(list, name); i >= 0 {
		return &list[i], nil
	}
	return nil, fmt.Errorf("unknown provider %q: set --provider to one of %s", name, names(list))
}

// detect returns the first provider that has a key, preferring one that is known
// to serve the chosen model, and then one whose key is the user's own: with the
// workspace's key, the conversation may go to a stranger's account.
func (c *Choice) detect(list []Provider) (*Provider, error) {
	model := c.Settings.Agent.DefaultModel
	var ranked [4]*Provider // the first of each rank, best first
	for i, p := range list {
		if c.key(&p) == "" {
			continue
		}
		rank := 0
		if _, serves := catalog.Find(p.Name, model); !serves && model != "" {
			rank += 2
		}
		if c.borrowed(p.KeyVariable) {
			rank++
		}
		if ranked[rank] = cmp.Or(ranked[rank], &list[i]); rank == 0 {
			break
		}
	}
	first := cmp.Or(ranked[:]...)
	if first == nil {
		return nil, errors.New(`no provider key found: set OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY or another ` +
			`that "vtcode models" lists, or use a local server with --provider ollama, lmstudio or llamacpp`)
	}
	return first, nil
}

func (c *Choice) key(p *Provider) string {
	if p.KeyVariable == "" {
		return ""
	}
	return strings.TrimSpace(c.Key(p.KeyVariable))
}

func (c *Choice) server(p *Provider) (*wire.Server, error) {
	key := c.key(p)
	switch {
	case key == "" && p.KeyVariable != "":
		return nil, fmt.Errorf(`no key for %s: set %s or run "vtcode secret add %[1]s"`, p.Name, p.KeyVariable)
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fmt.Errorf("the key for %s has a space, line break or other stray character in it: set %s to the key alone", p.Name, p.KeyVariable)
	}
	if err := c.checkBorrowedAddress(p); err != nil {
		return nil, err
	}
	u, err := p.url()
	return &wire.Server{
		Name: p.Name, URL: u, Header: c.vendorHeaders(p), Key: key, KeyAdvice: p.keyAdvice(), KeyHeader: p.keyHeader,
		Start: p.local.start, Widen: p.local.widen,
	}, err
}

func (p *Provider) keyAdvice() string {
	if p.KeyVariable == "" {
		return ""
	}
	return "check the key in " + p.KeyVariable
}

func (c *Choice) model(ctx context.Context, p *Provider, server *wire.Server) (model wire.Config, notes []string, err error) {
	id := cmp.Or(c.Settings.Agent.DefaultModel, p.DefaultModel)
	if p.custom != nil && !slices.Contains(p.ids(), id) {
		return model, nil, fmt.Errorf("%s has no model %q: set --model to one of %s, or add it to the provider's models",
			p.Name, id, strings.Join(p.ids(), ", "))
	}
	if p.Local {
		if model, notes, err = p.discover(ctx, server, id); err != nil {
			return model, nil, err
		}
	} else {
		model = p.describe(id, config.Profile{})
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
