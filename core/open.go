package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/eventlog"
	"github.com/vtcode-go/vtcode/core/internal/feature/models"
	"github.com/vtcode-go/vtcode/core/internal/feature/sessions"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

type (
	// Options describe a session. With none set, it is an unattended one in the
	// current folder, with the user's own settings and keys. docs/library.md lists them.
	Options = setup.Options
	// A Command is a slash command, for [Options.Commands].
	Command = setup.Command
)

// Latest is the [Options.Resume] that names the workspace's newest session.
const Latest = setup.Latest

// Run carries out one task in a session of its own. A task that ran but did
// not succeed is no error: the result's ExitCode says so.
func Run(ctx context.Context, o Options, task string) (event.SessionEnded, error) {
	loaded, err := setup.Load(o)
	if err != nil {
		return event.SessionEnded{ExitCode: event.ExitError}, err
	}
	return runLoaded(ctx, loaded, event.UserMessage{Text: task})
}

func runLoaded(ctx context.Context, loaded *setup.Setup, task event.UserMessage) (event.SessionEnded, error) {
	s, err := OpenLoaded(ctx, loaded)
	if err != nil {
		return event.SessionEnded{ExitCode: event.ExitError}, err
	}
	_, err = s.Run(ctx, Prompt{Text: task.Full(), Images: task.Images})
	end, closeErr := s.Close()
	if err != nil {
		end.Subtype, end.ExitCode = event.SubtypeError, event.ExitError
	}
	return end, errors.Join(err, closeErr)
}

// Open loads the settings and opens a session, which the caller must close.
// The context bounds only the opening.
func Open(ctx context.Context, o Options) (*Session, error) {
	loaded, err := setup.Load(o)
	if err != nil {
		return nil, err
	}
	return OpenLoaded(ctx, loaded)
}

// OpenLoaded is [Open] for vtcode's own front ends, which load the settings first.
// It may change in any release.
func OpenLoaded(ctx context.Context, loaded *setup.Setup) (*Session, error) {
	if loaded.NeedsFullTrust() && !loaded.Options.AnswerOnly {
		return nil, fmt.Errorf("auto mode needs full-auto trust in this workspace: set %s=full-auto, or use --agent build", setup.TrustVariable)
	}
	place, err := sessions.Open(loaded)
	if err != nil {
		return nil, err
	}
	model, notes, err := models.OpenFirst(ctx, loaded, place.Log)
	if err != nil {
		return nil, errors.Join(err, abandon(place))
	}

	s := &Session{}
	s.close = sync.OnceValues(s.shutDown)
	lifetime, stop := context.WithCancelCause(crash.WithHandler(context.WithoutCancel(ctx), s.crashed))
	s.stop = stop
	s.host = feature.NewHost(lifetime, place, feature.Env{Setup: *loaded, Model: model, Agent: startingAgent(loaded, place)}, features)
	s.thread = eventlog.Thread(s.host)
	s.owner = newOwner(s.host, s.exit)
	s.host.Owner, s.host.RunApart = s.owner, runLoaded
	for _, note := range notes {
		s.host.Record(event.Note{Text: note})
	}

	if err := s.host.Assemble(); err != nil {
		stop(context.Canceled)
		err = errors.Join(err, s.host.Close(), abandon(place))
		s.host.Wait()
		return nil, err
	}
	go s.owner.run()
	return s, nil
}

// startingAgent gives a resumed session its agent back, unless a flag chooses one or
// trust no longer allows it. It records an agent that differs from the log's.
func startingAgent(loaded *setup.Setup, place feature.Place) event.Agent {
	last, _ := store.Last[event.AgentChanged](place.Log)
	logged := cmp.Or(last.Agent, event.AgentBuild)
	chosen := loaded.Config.FromFlag("default_primary_agent") ||
		loaded.Config.FromFlag("automation.full_auto.enabled") && logged != event.AgentPlan
	if place.Opened > 0 && !chosen && loaded.CheckAgent(logged) == nil {
		return logged
	}
	agent := loaded.StartingAgent()
	if agent != logged {
		_ = place.Log.Append(event.AgentChanged{Agent: agent}) // the log keeps an error, which fails the opening
	}
	return agent
}

// abandon undoes an opening that failed, and adds nothing to the log.
func abandon(place feature.Place) error {
	_ = place.Log.Close() // if the log has failed, that is why the opening did
	return sessions.DiscardIfEmpty(place)
}
