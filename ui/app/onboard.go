package app

import (
	"context"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/unstable"
	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/terminal"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// A Start is what a newcomer chose. Key and Effort may be empty.
type Start struct{ Provider, Key, Model, Effort string }

// Onboard asks for a provider, its key, a model and an effort, and saves nothing.
// Esc goes back a step. Its errors are those of [Choose], and [ErrBack].
func Onboard(ctx context.Context, c terminal.Config, setup *unstable.Setup) (Start, error) {
	var o onboarding
	err := alone(ctx, c, func(h *host, finish func()) {
		o.host, o.finish = h, finish
		o.askProvider(setup)
	})
	if o.wentBack {
		err = ErrBack
	}
	return o.start, err
}

type onboarding struct {
	*host
	start    Start
	finish   func()
	wentBack bool
}

// after has Esc return from a step to the one before it.
func (o *onboarding) after(before, step *dialog.Dialog) {
	step.Back, step.Decline = true, func() { o.overlay = before }
}

func (o *onboarding) askProvider(setup *unstable.Setup) {
	explanation := prose("Choose where the model comes from. /model changes it later.")
	body := explanation
	d := dialog.New(o.term.Theme, "Welcome to vtcode", &body, func() {
		o.wentBack = true
		o.close()
	}).Searchable()
	d.Back, o.overlay = true, d

	o.discover(setup, func(offers []offer) {
		var list []dialog.Choice
		var unusable []string
		for _, p := range offers {
			if p.obstacle() != "" {
				unusable = append(unusable, p.Provider.Name+" ("+p.obstacle()+")")
			} else {
				list = append(list, dialog.Choice{Label: p.Provider.Name, Detail: describeOffer(p), Pick: func() { o.take(d, p) }})
			}
		}
		body = explanation
		if len(unusable) > 0 {
			body = slices.Concat(explanation, pager.Indented(theme.Muted, "Not ready: "+strings.Join(unusable, ", ")))
		}
		d.Undecided = offers[0].rank() > 0
		d.Offer(list...)
	})
}

func describeOffer(p offer) string {
	switch {
	case p.needsKey:
		return "asks for your API key"
	case p.bridged:
		return "installed here, and uses its own login"
	case p.Provider.Local:
		return "running here, with " + styled.Count(len(p.Models), "model")
	}
	return "ready"
}

func (o *onboarding) take(providers *dialog.Dialog, p offer) {
	o.start = Start{Provider: p.Provider.Name}
	if !p.needsKey {
		o.askModel(providers, p)
		return
	}
	o.after(providers, o.askKey(p.Provider, func(key string) {
		o.start.Key = key
		o.askModel(o.overlay, p)
	}))
}

func (o *onboarding) askModel(before *dialog.Dialog, p offer) {
	d := o.open("Model from "+p.Provider.Name, prose("Context is how many tokens of code and conversation a model holds at once.")...)
	o.after(before, d)
	var list []dialog.Choice
	for _, m := range p.Models {
		detail := describeModel(m)
		if m.Model == p.Provider.DefaultModel {
			detail = dotted("the default", detail)
		}
		list = append(list, dialog.Choice{Label: m.Model, Detail: detail, Pick: func() { o.takeModel(d, m) }})
	}
	d.Offer(append(list, dialog.Choice{Label: "Another model", Detail: "Type its ID", Pick: func() {
		typing := o.open(d.Title)
		o.after(d, typing)
		typing.Ask("The model's ID", func(id string) {
			if o.start.Model = strings.TrimSpace(id); o.start.Model != "" {
				o.finish()
			}
		})
	}})...).Select(p.Provider.DefaultModel)
}

func (o *onboarding) takeModel(models *dialog.Dialog, m llm.Info) {
	efforts := o.askEffort(m, func(effort string) {
		o.start.Model, o.start.Effort = m.Model, effort
		o.finish()
	})
	if efforts != nil {
		o.after(models, efforts)
	}
}
