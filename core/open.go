package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/guard"
	"github.com/vtcode-go/vtcode/core/internal/feature/permit"
	"github.com/vtcode-go/vtcode/core/internal/feature/subagents"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/confine"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/trust"
)

// Run carries out one task in a session of its own. A task that ran but did
// not succeed is no error: the result's ExitCode says so.
func Run(ctx context.Context, o Options, task string) (event.SessionEnded, error) {
	s, err := Open(ctx, o)
	if err != nil {
		return event.SessionEnded{ExitCode: event.ExitError}, err
	}
	_, err = s.Run(ctx, Prompt{Text: task})
	end, closeErr := s.Close()
	if err != nil {
		end.Subtype, end.ExitCode = event.SubtypeError, event.ExitError
	}
	return end, errors.Join(err, closeErr)
}

// Open loads the settings and opens a session, which the caller must close.
// The context bounds only the opening.
func Open(ctx context.Context, o Options) (*Session, error) {
	setup, err := Load(o)
	if err != nil {
		return nil, err
	}
	return setup.Open(ctx)
}

// Open opens a session, which the caller must close.
func (s *Setup) Open(ctx context.Context) (*Session, error) {
	if s.NeedsFullTrust() && !s.Options.AnswerOnly {
		return nil, fmt.Errorf("the auto agent needs full-auto trust in this workspace: set %s=full-auto, or use --agent build", trustVariable)
	}
	session := &Session{rig: &rig{wanted: choices{Setup: *s, agent: s.Agent()}}}
	session.rig.warn = session.warnOnce
	session.close = sync.OnceValues(session.shutDown)
	session.ctx, session.stop = context.WithCancelCause(crash.WithHandler(context.WithoutCancel(ctx), session.crashed))

	if err := session.openLog(s); err != nil {
		return nil, err
	}
	session.spoolDir = s.spoolDir(session.id)
	if err := session.assemble(ctx); err != nil {
		return nil, errors.Join(err, session.abandon())
	}
	return session, nil
}

// assemble builds the loop from its parts.
func (s *Session) assemble(ctx context.Context) error {
	r := s.rig
	r.log = s.log
	if err := s.openModel(ctx); err != nil {
		return err
	}
	if err := s.restoreAgent(); err != nil {
		return err
	}
	c := r.current()
	r.settings = c.Config.Settings
	s.reportSettings(c.Config)
	for _, warning := range c.Keys.Warnings() {
		s.warnOnce(warning)
	}

	parts := runloop.Config{
		Log: s.log, Runtime: s.withBridges(runloop.NewNative(s.log, func() runloop.Plan { return r.plan })),
		Effects:    []event.Observer{r},
		Policies:   []policy.Policy{guard.CostBudget(&r.settings), guard.UsableReply(), &guard.Interruption{}, &guard.Inbox{}},
		Parallel:   func() int { return r.settings.Agent.Harness.MaxParallelToolCalls },
		Unattended: !c.Options.Interactive,
	}
	if approve := c.Options.Approve; approve != nil {
		parts.Approver = func(ctx context.Context, r event.ApprovalRequested) event.ApprovalResolved {
			return event.ApprovalResolved{Decision: approve(ctx, r)}
		}
	}
	if logger := c.Options.Logger; logger != nil {
		parts.Effects = append(parts.Effects, tracer{logger.With("session", s.id)})
	}
	if parts.Unattended {
		parts.Policies = append(parts.Policies, guard.TurnBudget(&r.settings))
	}
	if !c.Options.AnswerOnly {
		if err := s.equip(c, &parts); err != nil {
			return err
		}
	}
	s.policies = subagents.Share(c.Options.Policies)
	parts.Policies = append(parts.Policies, s.policies...)
	s.loop = runloop.New(parts)
	s.overview() // while a resumed log is still at hand
	s.log.Shed()
	if s.childFeatures != nil {
		return s.log.Err()
	}

	s.export(c)
	if c.Options.Interactive {
		s.watch(c.Sources)
		s.watchEditor(c.Options)
	}
	return s.log.Err()
}

// equip adds the tools, and the rules and stages that go with them.
func (s *Session) equip(c choices, parts *runloop.Config) (err error) {
	r := s.rig
	if err := os.MkdirAll(c.StateDir(), 0o700); err != nil {
		return fmt.Errorf("cannot create the state folder: %w; set XDG_STATE_HOME to a writable folder", err)
	}
	r.launcher = confine.New()
	s.cleanups = append(s.cleanups, r.launcher.Close)
	if r.permit, err = permit.New(r.permissions(c, permit.Unenforced)); err != nil {
		return err
	}
	if err := r.confine(c); err != nil {
		return err
	}
	r.toolbox = newToolbox(c, r, s.spoolDir)
	s.cleanups = append(s.cleanups, r.toolbox.commands.Close)
	if parts.Unattended && r.settings.Sandbox.Mode != sandboxOff && !r.launcher.Report().Enforced {
		return errors.New(`the sandbox cannot be enforced on this system ("vtcode doctor" says why); pass --sandbox off to run commands unconfined`)
	}

	parts.Observers = append(parts.Observers, r.toolbox.files)
	parts.Policies = append(parts.Policies, guard.Limits(&r.settings, parts.Unattended), r.permit)
	parts.Reviews = append(parts.Reviews, guard.Workspace(c.Sources.Workspace))
	if !parts.Unattended {
		parts.Policies = append(parts.Policies, guard.FoldedOutput(&r.settings))
	}

	features := []func(*runloop.Config) error{
		s.addScreening, s.addChangeTracking, s.addVerification, s.addPlanning, s.addCompaction, s.addMemory, s.addArchive,
		s.addWeb, s.addSkills, s.addReview, s.addSubagents, s.addBackground, s.addMCP, s.addOutputSchema, s.addHooks, s.addFinalCheck,
	}
	if s.childFeatures != nil {
		features = s.childFeatures
	}
	for _, add := range features {
		if err := add(parts); err != nil {
			return err
		}
	}
	r.toolbox.add(always, c.Options.Tools...)
	parts.Tools = r.toolbox.all()
	parts.Stages = append(parts.Stages, r.toolbox.bound)
	return nil
}

// restoreAgent gives a resumed session its agent back, unless a flag chooses
// one or trust no longer allows it, and records the agent that starts.
func (s *Session) restoreAgent() error {
	c := &s.rig.wanted
	last, _ := store.Last[event.AgentChanged](s.log)
	logged := cmp.Or(last.Agent, event.AgentBuild)
	chosen := c.Config.FromFlag("default_primary_agent") || c.Config.FromFlag("automation.full_auto.enabled") && logged != event.AgentPlan
	if s.opened > 0 && !chosen && (logged != event.AgentAuto || c.Trust.Level == trust.FullAuto) {
		c.agent = logged
	}
	if c.agent == logged {
		return nil
	}
	return s.log.Append(event.AgentChanged{Agent: c.agent})
}
