// Package commands lets the model run shell commands, and the user too, after "!".
package commands

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/network"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/tools/run"
)

// settings are what commands take from an Env.
type settings struct {
	limits   run.Limits
	holdsKey func(envEntry string) bool
}

func settingsOf(env *feature.Env) *settings {
	all := env.Config.Settings
	return &settings{
		holdsKey: env.KeyFinder(),
		limits: run.Limits{
			Confined:  env.Sandboxed(),
			NoWayOut:  !env.MayEscalate(),
			Threshold: all.Context.Dynamic.ToolOutputThreshold,
			Window:    env.Model.Info().Window,
			MaxWait:   time.Duration(all.Timeouts.LongRunningCommandCeilingSeconds) * time.Second,
		},
	}
}

// Feature adds exec_command and write_stdin. Its service is a [*run.Commands].
func Feature(h *feature.Host) (feature.Feature, error) {
	env := h.Env()
	var current atomic.Pointer[settings]
	current.Store(settingsOf(env))
	gate, _ := feature.Find[*network.Gate](h)
	commands := run.New(run.Config{
		Workspace:  env.Workspace(),
		Launcher:   withoutKeys{h.Launcher, &current},
		Unconfined: withoutKeys{h.Launcher.Host, &current},
		Denied:     h.Launcher.Explain,
		News:       h.Launcher.News,
		Held:       func() bool { return gate != nil && gate.Holding() },
		Env:        env.Options.Env,
		SpoolDir:   h.SpoolDir,
		Mask:       h.Mask(),
		Limits:     func() run.Limits { return current.Load().limits },
	})
	commands.Prefix = env.Role.CallPrefix
	return feature.Feature{
		Configure: func(env *feature.Env) { current.Store(settingsOf(env)) },
		Tools:     func(*feature.Env) []feature.Tool { return feature.Offer(commands.Tools()...) },
		Commands: feature.Commands(feature.Command{
			Name:         feature.ShellCommand,
			WaitsForIdle: feature.Always,
			Run:          func(_ context.Context, command string) error { return runForUser(h, commands, command) },
		}),
		Service: commands,
		Close:   commands.Close,
	}, nil
}

// withoutKeys starts commands without the keys that are known at that moment.
type withoutKeys struct {
	proc.Launcher
	settings *atomic.Pointer[settings]
}

func (w withoutKeys) Launch(spec proc.Spec) (proc.Child, error) {
	spec.Env = slices.DeleteFunc(slices.Clone(spec.Env), w.settings.Load().holdsKey)
	return w.Launcher.Launch(spec)
}

// runForUser runs a command that the user typed. It is their own act, so no policy
// judges it and no sandbox holds it. It starts no turn, and the model reads its
// output with the next message.
func runForUser(h *feature.Host, commands *run.Commands, command string) error {
	action, err := commands.Direct(command)
	if err != nil {
		return errors.New("a command must follow the ! on the line")
	}
	id := event.DirectCall + rand.Text()[:12]
	name := commands.Tools()[0].Spec().Name
	return h.Enqueue(func(ctx context.Context) []event.Record {
		if h.Log.Append(event.CallAdmitted{CallID: id, Tool: name, Effect: action.Effect}) != nil {
			return nil
		}
		began := time.Now()
		result := action.Run(ctx, func(tail string) { h.Log.Publish(event.CallProgress{CallID: id, Tail: tail}) })
		h.Screen(command) // which may name a file of secrets
		result.Output = h.Screen(result.Output)
		h.Record(
			event.CallFinished{CallID: id, Tool: name, Title: action.Effect.Title, Result: result, Duration: time.Since(began)},
			event.Notice{Rule: "direct_command", Text: prompts.Text("direct_command", command, result.Text())},
		)
		return nil
	})
}
