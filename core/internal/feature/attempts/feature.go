// Package attempts tries a task several times at once, each in a session of its own
// on a copy of the project, and applies the first that passes the final check.
//
// The attempts stand in for the first request of an ordinary turn. So the winner's
// changes go through the permission rules and can be undone, and the final check
// runs again on the user's own files.
package attempts

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/verify"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// Max is the most attempts that a task can have.
const Max = 16

const usage = "N [--models A,B] TASK"

// An order asks for attempts, which take the models in turn.
type order struct {
	count  int
	models []string
}

// A chooser is the feature's state in one session.
type chooser struct {
	host *feature.Host
	// These belong to the turn's goroutine.
	task   event.UserMessage
	winner *attempt // while it is being applied
	answer *event.Reply

	mu   sync.Mutex
	next order
}

// Feature adds /attempts.
func Feature(h *feature.Host) (feature.Feature, error) {
	c := &chooser{host: h}
	return feature.Feature{
		Tools:      func(*feature.Env) []feature.Tool { return feature.OfferIf(false, applyTool{c}) },
		BeforeTurn: c.noteTask,
		Check:      c.check,
		AroundStep: func(inner runloop.Runtime) runloop.Runtime { return runtime{inner, c} },
		Commands: feature.Commands(feature.Command{
			Name: "attempts", Usage: usage, Summary: "Try a task N times, and keep the first that passes the final check",
			WaitsForIdle: feature.Always, Run: c.command,
		}),
		Service: c,
	}, nil
}

// Order has a session try its next message count times. Each of models is [PROVIDER:]MODEL.
func Order(h *feature.Host, count int, models []string) error {
	c, ok := feature.Find[*chooser](h)
	verifier, checks := feature.Find[*verify.Verifier](h)
	switch env := h.Env(); {
	case count < 1 || count > Max:
		return fmt.Errorf("the number of attempts must be from 1 to %d", Max)
	case len(models) > count:
		return fmt.Errorf("%d models need as many attempts", len(models))
	case !ok || !checks || !verifier.On():
		return errors.New("attempts are chosen by the final check, which is off")
	case env.ReadOnly():
		return errors.New("attempts change files, which this mode or sandbox does not allow")
	case len(env.Options.Policies) > 0:
		return errors.New("attempts run side by side, so they cannot share this program's policies")
	}
	if suite, _ := verifier.Suite(); suite == "" {
		return errors.New("attempts are chosen by the project's suite, and none is known; name one with --verify or /verify")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.next = order{count, models}
	return nil
}

func (c *chooser) command(_ context.Context, argument string) error {
	number, task, _ := strings.Cut(argument, " ")
	var models []string
	if rest, ok := strings.CutPrefix(task, "--models "); ok {
		list, after, _ := strings.Cut(rest, " ")
		models, task = strings.Split(list, ","), after
	}
	count, err := strconv.Atoi(number)
	if err != nil || strings.TrimSpace(task) == "" {
		return errors.New("usage: /attempts " + usage)
	}
	if err := Order(c.host, count, models); err != nil {
		return err
	}
	return c.host.Send(event.UserMessage{Text: strings.TrimSpace(task)}, false)
}

// noteTask keeps the message that opens a turn.
func (c *chooser) noteTask(_ context.Context, opening []event.Record) []event.Record {
	c.answer = nil
	for _, r := range opening {
		if message, ok := r.(event.UserMessage); ok {
			c.task = message
		}
	}
	return opening
}

// check runs the attempts that were ordered, before the request that they replace.
func (c *chooser) check(ctx context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
	_, ending := at.(policy.TurnEnding)
	if _, request := at.(policy.BeforeRequest); !ending && (!request || v.Action > policy.Continue || v.Action == policy.Block) {
		return v
	}
	c.mu.Lock()
	o := c.next
	c.next = order{}
	c.mu.Unlock()
	if o.count == 0 || ending {
		return v
	}
	if err := c.choose(ctx, o); err != nil && ctx.Err() == nil {
		limit := event.LimitUser
		if !c.host.Affords() {
			limit = event.LimitCost
		}
		return policy.Verdict{Action: policy.Halt, Limit: limit, Reason: err.Error()}
	}
	return v
}

// choose runs the attempts and applies the winner. It keeps the copies whose work would otherwise be lost.
func (c *chooser) choose(ctx context.Context, o order) error {
	h := c.host
	all, winner := race(ctx, h, o, c.task)
	var kept []*attempt
	defer func() {
		for _, a := range all {
			a.finish(slices.Contains(kept, a))
		}
	}()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case winner == nil:
		kept = all
		lines := []string{"No attempt passed the final check, so nothing was changed."}
		for _, a := range all {
			lines = append(lines, a.describe())
		}
		return errors.New(strings.Join(lines, "\n"))
	}
	c.winner = winner
	result := h.Loop.Call(ctx, event.Call{ID: applyName + "_" + rand.Text()[:12], Name: applyName, Args: "{}"})
	if c.winner = nil; result.Failed() {
		kept = []*attempt{winner}
		return fmt.Errorf("the attempt that passed was not applied: %s\n%s", strings.TrimPrefix(result.Text(), "error: "), winner.describe())
	}
	h.Record(event.Notice{Rule: applyName, Text: prompts.Text("attempt_applied", strings.Join(winner.end.Receipt.ChangedFiles, ", "))})
	c.answer = &event.Reply{Source: h.Env().Model.Info().Source, Stop: event.StopEnd, Parts: []event.Part{{Kind: event.PartText, Text: winner.end.Result}}}
	return nil
}

// runtime gives the winner's answer in place of a reply of the model's.
type runtime struct {
	runloop.Runtime
	chooser *chooser
}

func (r runtime) Step(ctx context.Context, out runloop.Output) (event.Reply, error) {
	answer := r.chooser.answer
	if answer == nil {
		return r.Runtime.Step(ctx, out)
	}
	r.chooser.answer = nil
	return *answer, nil
}
