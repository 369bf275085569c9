package core

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/gate"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

// addVerification adds the gate, which also writes each turn's receipt.
func (s *Session) addVerification(parts *runloop.Config) error {
	workspace := s.rig.current().Sources.Workspace
	s.rig.toolbox.commands.Verifiers = s.rig.namedVerifiers
	parts.Policies = append(parts.Policies, gate.New(gate.Config{
		Settings:  &s.rig.settings.Agent.Harness.Verification,
		Workspace: tool.Workspace(workspace), Root: tool.Workspace(git.Root(workspace)),
		Unattended: parts.Unattended,
	}))
	return s.keepRequired()
}

// keepRequired records the verifier that a flag requires. With no flag, it gives a
// resumed session back the one that it had.
func (s *Session) keepRequired() error {
	const keys = "agent.harness.verification."
	last, _ := store.Last[event.VerifierRequired](s.log)
	loaded := s.rig.current().Config
	v := &loaded.Settings.Agent.Harness.Verification
	switch flagged := loaded.FromFlag(keys + "required"); {
	case flagged && v.Required != last.Command:
		return s.log.Append(event.VerifierRequired{Command: v.Required})
	case flagged || last.Command == "":
		return nil
	}
	v.Required, v.Enabled = last.Command, v.Enabled || !loaded.FromFlag(keys+"enabled")
	s.rig.settings = loaded.Settings
	s.rig.change(func(c *choices) {
		c.Config = loaded
		c.Sources.Flags = append(slices.Clip(c.Sources.Flags), // for a reload
			config.Flag{Name: "--verify", Key: keys + "required", Value: v.Required},
			config.Flag{Name: "--verify", Key: keys + "enabled", Value: strconv.FormatBool(v.Enabled)})
	})
	return nil
}

// namedVerifiers returns the commands that the user has named as checks. Commands
// must take them for such just as the gate does, or a pipe could hide their failure.
func (r *rig) namedVerifiers() []string {
	v := r.current().Config.Settings.Agent.Harness.Verification
	return slices.DeleteFunc([]string{v.Required, v.DefaultVerifierOverride}, func(command string) bool { return command == "" })
}

// verify is the slash command that turns the gate on or off, or asks for a check.
func (s *Session) verify(argument string) error {
	switch argument = strings.ToLower(argument); argument {
	case "":
		return s.prompt(Prompt{Text: prompts.Text("verify_now")})
	case "on", "off":
		note := event.Note{Text: "Verification is " + argument + " for this session."}
		return s.log.Append(event.VerificationSet{On: argument == "on"}, note)
	}
	return errors.New("usage: /verify [on|off]")
}
