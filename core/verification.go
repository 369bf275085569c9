package core

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/verify"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/system/sidecopy"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
	"github.com/vtcode-go/vtcode/core/trust"
)

// addVerification adds the final check, which also writes each turn's receipt.
func (s *Session) addVerification(parts *runloop.Config) error {
	if err := s.keepRequired(); err != nil {
		return err
	}
	r, c := s.rig, s.rig.current()
	files := r.toolbox.files
	v := verify.New(verify.Config{
		Workspace: tool.Workspace(c.Sources.Workspace), StateDir: c.StateDir(), Unattended: parts.Unattended,
		Log: s.log, Changes: s.tracker, Explain: r.launcher.Explain, Settings: r.checkSettings, SideCopy: r.sideCopy,
		EditTools: []string{files.Patch.Spec().Name, files.Edit.Spec().Name, files.Write.Spec().Name},
		Call:      func(ctx context.Context, call event.Call) event.Result { return s.loop.Call(ctx, call) },
	})
	v.CatchUp() // while a resumed log is still at hand
	s.verifier, r.toolbox.commands.Watcher = v, v.Watch
	parts.Policies = append(parts.Policies, v.Pacing())
	parts.Stages = append(parts.Stages, v.Stage)
	r.sections = append(r.sections, func(c choices, facts *systemprompt.Facts) {
		if !c.readOnly() {
			facts.Check = v.Prompt()
		}
	})
	s.cleanups = append(s.cleanups, func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), closeTimeout)
		defer cancel()
		return v.Close(ctx)
	})
	return nil
}

// addFinalCheck comes after the hooks, which may change files as a turn ends.
func (s *Session) addFinalCheck(parts *runloop.Config) error {
	parts.Reviews = append(parts.Reviews, s.verifier.Review)
	return nil
}

func (r *rig) checkSettings() verify.Settings {
	c := r.current()
	settings := c.Config.Settings
	return verify.Settings{
		Verification: settings.Agent.Harness.Verification, Saved: c.Trust.Suite, Path: c.Options.Getenv("PATH"),
		MaxWait: time.Duration(settings.Timeouts.LongRunningCommandCeilingSeconds) * time.Second, Spools: r.toolbox.fitted.Load().spools,
	}
}

func (r *rig) sideCopy() sidecopy.Config {
	c := r.current()
	return sidecopy.Config{Sandbox: r.limits(c), Confined: c.Config.Settings.Sandbox.Mode != sandboxOff, Env: c.commandEnv()}
}

// keepRequired records the suite that a flag requires. With no flag, it gives a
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

// verify is the slash command that runs the suite, names it, or turns the check on or off.
func (s *Session) verify(argument string) error {
	word := strings.ToLower(argument)
	switch {
	case s.verifier == nil:
		return errors.New("this session runs no commands")
	case word == "on" || word == "off":
		return s.log.Append(event.VerificationSet{On: word == "on"}, event.Note{Text: "Verification is " + word + " for this session."})
	case word == "reset":
		return s.saveSuite("")
	case argument != "":
		if err := s.saveSuite(argument); err != nil {
			return err
		}
	}
	s.start(func(ctx context.Context) []event.Record {
		s.rig.refresh()
		return s.verifier.Now(ctx)
	})
	return nil
}

// saveSuite saves the workspace's suite, or forgets it if command is empty.
func (s *Session) saveSuite(command string) error {
	sources := s.rig.current().Sources
	if err := trust.Update(sources.Dirs, sources.Workspace, func(r *trust.Record) { r.Suite = command }); err != nil {
		return err
	}
	s.rig.change(func(c *choices) { c.Trust.Suite = command })
	return s.say("Suite: %s", s.describeSuite())
}

// describeSuite names the suite and its source for a person.
func (s *Session) describeSuite() string {
	if s.verifier == nil {
		return "none"
	}
	text := "none found yet; /verify COMMAND names one"
	if command, source := s.verifier.Suite(); command != "" {
		text = command + " (" + source + ")"
	}
	if !s.verifier.On() {
		text += "; checks are off"
	}
	return text
}
