package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type scenario struct {
	name string
	run  func(context.Context, *subject) ([]metric, error)
}

func (s scenario) String() string { return s.name }

func scenarios() []scenario {
	return []scenario{
		{"version", version}, {"oneshot", oneshot}, {"steps", steps}, {"writes", writes}, {"flood", flood},
		{"parallel", parallel}, {"tui", idle}, {"render", render}, {"bill", bill},
	}
}

type metric struct {
	name  string
	value float64
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func oneIf(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

func version(ctx context.Context, s *subject) ([]metric, error) {
	o, err := s.launch(ctx, "version", "--version")
	return []metric{{"wall_ms", ms(o.wall)}}, err
}

// oneshot is a task that one reply answers.
func oneshot(ctx context.Context, s *subject) ([]metric, error) {
	o, err := s.perform(ctx, "oneshot")
	if err != nil {
		return nil, err
	}
	r := o.requests[0]
	whole, instructions, tools := float64(r.size), float64(r.instructionBytes()), float64(len(r.Tools))
	return slices.Concat([]metric{{"first_request_ms", ms(r.arrived.Sub(o.start))}}, o.costs(), []metric{
		{"request_bytes", whole}, {"instructions_bytes", instructions}, {"tools_bytes", tools},
		{"rest_bytes", whole - instructions - tools}, {"tool_count", float64(len(r.tools()))},
	}), nil
}

// steps is small commands in sequence. Its floor is the same commands with no agent.
func steps(ctx context.Context, s *subject) ([]metric, error) {
	turns, floor := make([]turn, stepCount), make([]float64, stepCount)
	for i := range turns {
		c := s.work.read(i)
		start := time.Now()
		if err := s.shell(ctx, c.line); err != nil {
			return nil, err
		}
		turns[i], floor[i] = turn{c}, ms(time.Since(start))
	}
	o, err := s.perform(ctx, "steps", turns...)
	if err != nil {
		return nil, err
	}
	var sent, extending float64
	for i, r := range o.requests {
		sent += float64(r.size)
		extending += oneIf(i > 0 && r.extends(o.requests[i-1]))
	}
	gaps := o.gaps()
	return slices.Concat([]metric{
		{"gap_ms", median(gaps)}, {"gap_first20_ms", median(gaps[:20])},
		{"gap_last20_ms", median(gaps[len(gaps)-20:])}, {"floor_ms", median(floor)},
	}, o.costs(), []metric{{"sent_bytes", sent}, {"extend_share", extending / float64(len(gaps))}}), nil
}

// writes is like steps, but each command also changes a file, so no agent can take
// it for read-only. The first gap has whatever an agent does once before a change.
func writes(ctx context.Context, s *subject) ([]metric, error) {
	turns := make([]turn, 40)
	for i := range turns {
		c := s.work.read(i)
		c.line += " | tee NOTES.md"
		turns[i] = turn{c}
	}
	o, err := s.perform(ctx, "writes", turns...)
	if err != nil {
		return nil, err
	}
	gaps := o.gaps()
	return append([]metric{{"first_gap_ms", gaps[0]}, {"gap_ms", median(gaps[1:])}}, o.costs()...), nil
}

// flood is one command that prints 200 MB, with a failing line in the middle.
func flood(ctx context.Context, s *subject) ([]metric, error) {
	suite := &command{line: "bash suite.sh", accepts: func(output string) bool {
		return strings.Contains(output, s.work.suite) || strings.Contains(output, s.work.failure)
	}}
	o, err := s.perform(ctx, "flood", turn{s.work.read(0)}, turn{suite})
	finished := os.Remove(filepath.Join(s.repo, "finished")) == nil
	if err != nil {
		return nil, err
	}
	if !finished {
		return nil, errors.New("the command was not run to its end")
	}
	return slices.Concat([]metric{{"result_ms", o.sinceOpening()}}, o.costs(), []metric{
		{"model_bytes", float64(len(suite.output))}, {"fail_line_seen", oneIf(strings.Contains(suite.output, s.work.failure))},
	}), nil
}

// parallel is one response with eight slow calls that only read.
func parallel(ctx context.Context, s *subject) ([]metric, error) {
	batch := make(turn, 8)
	for i := range batch {
		batch[i] = s.work.read(1 + i)
		batch[i].line = "sleep 0.3 && " + batch[i].line
	}
	o, err := s.perform(ctx, "parallel", turn{s.work.read(0)}, batch)
	if err != nil {
		return nil, err
	}
	return []metric{{"next_request_ms", o.sinceOpening()}}, nil
}

// idle is a session in a terminal that is left alone.
func idle(ctx context.Context, s *subject) ([]metric, error) {
	t, err := s.attend(ctx)
	if err != nil {
		return nil, err
	}
	defer t.close()
	before := snapshot()
	err = pause(ctx, 5*time.Second)
	after := snapshot()
	if after.rssMB == 0 {
		return nil, errors.New("the agent exited while idle")
	}
	return []metric{
		{"first_echo_ms", ms(t.look().echoed.Sub(t.start))}, {"idle_cpu_ms", ms(after.cpu - before.cpu)}, {"idle_rss_mb", after.rssMB},
	}, err
}

// render is a long Markdown reply, streamed to a session in a terminal. Its lag
// runs from the last delta until that text is drawn.
func render(ctx context.Context, s *subject) ([]metric, error) {
	const pace = time.Millisecond
	asked := make(chan struct{})
	s.server.playing.Store(&script{final: reply{deltas: s.work.longReply, pace: pace}, beforeFinal: func() { close(asked) }})
	t, err := s.attend(ctx)
	if err != nil {
		return nil, err
	}
	defer t.close()
	if err := t.submit(ctx, asked); err != nil {
		return nil, err
	}
	before, written, due := snapshot(), t.look().written, time.Now().Add(replyDeltas*pace)
	if err := t.awaitEnd(ctx, due.Add(s.timeout)); err != nil {
		return nil, err
	}
	after, seen := snapshot(), t.look()
	return []metric{
		{"cpu_ms", ms(after.cpu - before.cpu)}, {"written_bytes", float64(seen.written - written)},
		{"lag_ms", max(0, ms(seen.ended.Sub(due)))}, {"rss_mb", after.rssMB},
	}, nil
}
