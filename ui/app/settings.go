package app

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/markdown"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// describeKey returns the key with a dotted name, or nil for one that the user named.
func describeKey(name string) *config.Key {
	key := config.Schema()
	for part := range strings.SplitSeq(name, ".") {
		i := slices.IndexFunc(key.Fields, func(field *config.Key) bool { return field.Name == part })
		if i < 0 {
			return nil
		}
		key = key.Fields[i]
	}
	return key
}

func (u *ui) showSettings(string) {
	var list []dialog.Choice
	for _, value := range u.session.Setup().Config.Values() {
		if key := describeKey(value.Key); key != nil {
			detail := dotted(value.Text, strings.TrimPrefix(value.Layer, "default"), key.Doc)
			list = append(list, dialog.Choice{Label: value.Key, Detail: detail, Pick: func() { u.askValue(key, value) }})
		}
	}
	u.open("Settings").Offer(list...)
}

func (u *ui) askValue(key *config.Key, value config.Value) {
	d := u.open(value.Key, append(prose(key.Doc), pager.Indented(theme.Muted, "It takes "+key.Allowed()+".")...)...)
	now, words := value.Text, key.OneOf
	if text, err := strconv.Unquote(now); err == nil {
		now = text
	}
	if key.Kind == config.Boolean {
		words = []string{"true", "false"}
	}
	save := func(text string) { u.askPlace(key, value.Key, text) }
	switch {
	case len(words) > 0 && key.Kind != config.List:
		d.Offer(choices(words, save)...).Select(now)
	case key.Adds: // the value shown has the other layers' items too
		d.Ask("The whole list for one file", save)
	default:
		d.Ask("The new value", save).Set(now)
	}
}

func (u *ui) askPlace(key *config.Key, name, text string) {
	saving := func(local bool) func() {
		return func() { u.save(local, setting{name, text}) }
	}
	if key.Workspace == config.Never {
		saving(false)()
		return
	}
	sources := u.session.Setup().Sources
	u.open("Save "+name+" for").Offer(
		dialog.Choice{Label: "Every workspace", Detail: sources.Target(false), Pick: saving(false)},
		dialog.Choice{Label: "This workspace", Detail: sources.Target(true), Pick: saving(true)},
	)
}

type setting struct{ key, value string }

// save closes the overlay and writes settings in order, up to the first that fails.
func (u *ui) save(local bool, settings ...setting) {
	u.close()
	var path string
	u.background(func() (err error) {
		for _, s := range settings {
			if path, err = u.session.Set(s.key, s.value, local); err != nil {
				break
			}
		}
		return err
	}, func() {
		if path != "" {
			u.hint = dotted(u.overridden(settings[0].key, local), "Saved in "+path)
		}
	})
}

// overridden says what keeps a saved value from taking effect, if anything does.
func (u *ui) overridden(key string, local bool) string {
	for _, v := range u.session.Setup().Config.Values() {
		if v.Key == key && (v.Layer == "workspace" && !local || strings.HasPrefix(v.Layer, "-") && v.Layer != "--config") {
			return "Overridden by " + v.Layer
		}
	}
	return ""
}

// What the themes are tried on.
const (
	sampleReply = "A **reply** with `code`:\n```go\nreturn fmt.Sprint(\"total\", 42) // a comment\n```\n"
	sampleDiff  = "@@ -7 +7 @@\n-return a - b\n+return a + b\n"
)

func (u *ui) chooseTheme(string) {
	const key = "agent.theme"
	var sample markdown.Stream
	sample.Write(sampleReply)
	d := u.open("Theme", append(u.transcript.Diffs.Blocks("sample.go", sampleDiff), sample.Blocks()...)...)
	saved := u.settings.Agent.Theme
	d.Decline = func() {
		u.restyle(theme.Name(saved))
		u.close()
	}
	list := choices(describeKey(key).OneOf, func(name string) { u.save(false, setting{key, name}) })
	for i, c := range list {
		list[i].Preview = func() { u.restyle(theme.Name(c.Label)) }
	}
	d.Offer(list...).Select(saved)
}
