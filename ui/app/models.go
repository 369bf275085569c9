package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/provider"
	"github.com/vtcode-go/vtcode/core/unstable"
	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/styled"
)

// An offer is a provider with its models.
type offer struct {
	unstable.ModelList
	needsKey bool
	// bridged marks another agent program, which has a login of its own.
	bridged bool
}

// obstacle says what the user must do outside vtcode before an offer can work, if anything.
func (o offer) obstacle() string {
	switch {
	case o.Reachable:
	case o.Provider.Local:
		return "not running"
	case o.bridged:
		return "not signed in"
	case o.Unused:
		return "not set up"
	}
	return ""
}

// rank is 0 for an offer that works at once, 1 if it needs a key, and otherwise 2.
func (o offer) rank() int {
	switch {
	case o.obstacle() != "":
		return 2
	case o.needsKey:
		return 1
	}
	return 0
}

// discover calls show with the offers, readiest first, each time that more is known.
func (h *host) discover(setup *unstable.Setup, show func([]offer)) {
	var offers []offer
	h.term.Go(func() {
		bridges := setup.Bridges()
		for list := range setup.Models(h.ctx) {
			o := offer{ModelList: list, needsKey: list.Provider.NeedsKey() && keySource(setup, list.Provider) == unstable.NoKey}
			o.bridged = slices.ContainsFunc(bridges, func(p provider.Provider) bool { return p.Name == list.Provider.Name })
			h.post(func() {
				if i := slices.IndexFunc(offers, func(old offer) bool { return old.Provider.Name == o.Provider.Name }); i >= 0 {
					offers[i] = o
				} else {
					offers = append(offers, o)
				}
				show(slices.SortedStableFunc(slices.Values(offers), func(a, b offer) int { return a.rank() - b.rank() }))
			})
		}
	})
}

func keySource(setup *unstable.Setup, p provider.Provider) unstable.KeySource {
	_, from := setup.Keys.Find(p.KeyVariable)
	return from
}

func describeModel(m llm.Info) string {
	having := func(has bool, word string) string {
		if has {
			return word
		}
		return ""
	}
	return dotted(having(m.Window > 0, styled.Quantity(int64(m.Window))+" context"), having(m.Tools, "tools"), having(m.Images, "images"), having(len(m.Efforts) > 0, "reasoning"))
}

func (h *host) askKey(p provider.Provider, then func(key string)) *dialog.Dialog {
	d := h.open("Key for "+p.Name, prose("It is kept in the secret store, not in the settings. Setting "+p.KeyVariable+" works too.")...)
	d.Ask("Paste the key", func(key string) {
		if key = strings.TrimSpace(key); key != "" {
			then(key)
		}
	}).Masked = true
	return d
}

// askEffort passes "" at once for a model that takes none, and then returns nil.
func (h *host) askEffort(m llm.Info, then func(effort string)) *dialog.Dialog {
	if len(m.Efforts) == 0 {
		then("")
		return nil
	}
	list := choices(m.Efforts, then)
	explanation := prose("More effort solves harder problems, but is slower and costs more.")
	return h.open("Reasoning effort for "+m.Model, explanation...).Offer(list...).Select(m.Effort)
}

func (u *ui) chooseModel(string) {
	d, now := u.open("Model").Searchable(), u.status.Model
	u.discover(u.session.Setup(), func(offers []offer) {
		list := []dialog.Choice{u.modelChoice(offer{}, now, "in use")}
		for _, o := range offers {
			if o.obstacle() != "" {
				continue
			}
			lack := ""
			if o.needsKey {
				lack = "needs a key"
			}
			for _, m := range o.Models {
				if m.Provider = o.Provider.Name; m.Provider != now.Provider || m.Model != now.Model {
					list = append(list, u.modelChoice(o, m, lack))
				}
			}
		}
		d.Offer(list...)
	})
}

func (u *ui) chooseEffort(string) {
	u.askEffort(u.status.Model, func(effort string) {
		u.close()
		u.submit(core.Typed{Text: strings.TrimSpace("/effort " + effort)})
	})
}

func (u *ui) modelChoice(o offer, m llm.Info, note string) dialog.Choice {
	name := m.Provider + ":" + m.Model
	use := func() {
		u.askEffort(m, func(effort string) {
			u.close()
			u.submit(core.Typed{Text: strings.TrimSpace("/model " + name + " " + effort)})
		})
	}
	choice := dialog.Choice{Label: name, Detail: dotted(note, describeModel(m)), Pick: use}
	if o.needsKey {
		choice.Pick = func() { u.saveKey(o.Provider, use) }
	}
	return choice
}

func (u *ui) saveKey(p provider.Provider, then func()) {
	u.askKey(p, func(key string) {
		u.close()
		u.background(func() error { return u.session.SaveKey(p.Name, key) }, then)
	})
}

func (u *ui) chooseKey(argument string) {
	if argument != "" {
		u.problem = "/secret takes no argument; choose a provider, and then paste its key"
	}
	d, setup := u.open("Save a key for").Searchable(), u.session.Setup()
	var list []dialog.Choice
	u.background(func() error {
		providers, err := setup.Providers()
		for _, p := range slices.DeleteFunc(providers, func(p provider.Provider) bool { return p.KeyVariable == "" }) {
			list = append(list, dialog.Choice{
				Label: p.Name, Detail: dotted(p.KeyVariable, cmp.Or(string(keySource(setup, p)), "not set")),
				Pick: func() { u.saveKey(p, func() { u.hint = "Saved the key for " + p.Name }) },
			})
		}
		return err
	}, func() { d.Offer(list...) })
}
