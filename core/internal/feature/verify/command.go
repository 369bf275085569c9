package verify

import (
	"context"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/help"
	"github.com/vtcode-go/vtcode/core/internal/system/trust"
)

// command returns /verify, which runs the suite, names it, or turns the check on or off.
func (v *Verifier) command(h *feature.Host) feature.Command {
	isSwitch := func(argument string) bool {
		return strings.EqualFold(argument, "on") || strings.EqualFold(argument, "off")
	}
	run := func(_ context.Context, argument string) error {
		word := strings.ToLower(argument)
		switch {
		case isSwitch(word):
			return h.Log.Append(event.VerificationSet{On: word == "on"}, event.Note{Text: "Verification is " + word + " for this session."})
		case word == "reset":
			return v.saveSuite(h, "")
		case argument != "":
			if err := v.saveSuite(h, argument); err != nil {
				return err
			}
		}
		return h.Enqueue(func(ctx context.Context) []event.Record {
			h.Apply()
			return v.Now(ctx)
		})
	}
	return feature.Command{
		Name: "verify", Usage: "[COMMAND|reset|on|off]", Summary: "Run the suite now, save its command, or turn checks on or off",
		Run:          run,
		WaitsForIdle: func(argument string) bool { return !isSwitch(argument) },
	}
}

// saveSuite saves the workspace's suite, or forgets it if command is empty.
func (v *Verifier) saveSuite(h *feature.Host, command string) error {
	sources := h.Env().Sources
	if err := trust.Update(sources.Dirs, sources.Workspace, func(r *trust.Record) { r.Suite = command }); err != nil {
		return err
	}
	h.Update(func(env *feature.Env) { env.Trust.Suite = command })
	return h.Say("Suite: %s", v.describeSuite())
}

// StatusRows implements [help.Reporter].
func (v *Verifier) StatusRows() []help.Row {
	return []help.Row{{Name: "Suite", Value: v.describeSuite()}}
}

// describeSuite names the suite and its source for a person.
func (v *Verifier) describeSuite() string {
	text := "none found yet; /verify COMMAND names one"
	if command, source := v.Suite(); command != "" {
		text = command + " (" + source + ")"
	}
	if !v.On() {
		text += "; checks are off"
	}
	return text
}
