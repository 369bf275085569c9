package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

var errTimeout = errors.New("still running")

// An outcome is what one launch without a terminal cost.
type outcome struct {
	start     time.Time
	wall, cpu time.Duration
	peakMB    float64
	output    string
	requests  []*request
}

// gaps returns the milliseconds from the server's write of each response to the
// last byte of the next request.
func (o outcome) gaps() (gaps []float64) {
	for i, r := range o.requests[1:] {
		gaps = append(gaps, ms(r.arrived.Sub(o.requests[i].answered)))
	}
	return gaps
}

// sinceOpening is how long the work after the first step took, polls included.
// That step absorbs the one-off cost of a first command.
func (o outcome) sinceOpening() (total float64) {
	for _, gap := range o.gaps()[1:] {
		total += gap
	}
	return total
}

func (o outcome) costs() []metric {
	return []metric{{"wall_ms", ms(o.wall)}, {"cpu_ms", ms(o.cpu)}, {"peak_rss_mb", o.peakMB}}
}

// launch runs the agent until it exits, and then ends what it left behind.
func (s *subject) launch(ctx context.Context, name string, args ...string) (o outcome, err error) {
	log, err := os.Create(filepath.Join(s.dir, name+".log"))
	if err != nil {
		return o, err
	}
	defer log.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("%w after %v", errTimeout, s.timeout))
	defer cancel()
	cmd := s.command(ctx, s.path, args...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, ownSession(false)

	before := snapshot()
	o.start = time.Now()
	err = cmd.Run()
	o.wall, err = time.Since(o.start), cmp.Or(context.Cause(ctx), err)
	killTree()
	o.cpu = snapshot().cpu - before.cpu

	output, readErr := os.ReadFile(log.Name())
	if err != nil {
		return o, fmt.Errorf("%w; the output ends %q", err, output[max(0, len(output)-300):])
	}
	o.output = string(output)
	return o, readErr
}

// perform has the agent work through the turns, and fails unless it did.
func (s *subject) perform(ctx context.Context, name string, turns ...turn) (outcome, error) {
	return s.play(ctx, frontEnds()[0], name, nil, "Finished "+newID(), turns)
}

// play is perform through any interface, with a final reply of a thought and an answer.
func (s *subject) play(ctx context.Context, front frontEnd, name string, thought []string, answer string, turns []turn) (outcome, error) {
	var memory gauge
	watching, stop := context.WithCancel(ctx)
	defer stop()
	go memory.watch(watching)
	// The sample before the final reply catches an agent that is too quick for the timer.
	play := &script{turns: turns, final: reply{deltas: slices.Concat(thought, []string{answer})}, beforeFinal: func() { memory.sample() }}
	s.server.playing.Store(play)

	o, err := front.run(ctx, s, name)
	requests, checkErr := play.record()
	if err = cmp.Or(checkErr, err); err == nil && (len(requests) <= len(turns) || !strings.Contains(o.output, answer)) {
		err = errors.New("the final reply was not printed")
	}
	if err != nil {
		return o, fmt.Errorf("after %d requests: %w", len(requests), err)
	}
	o.requests, o.peakMB = requests, memory.sample()
	for _, r := range requests {
		o.wall -= r.answered.Sub(r.arrived) // the server's time is not the agent's
	}
	return o, nil
}

// usage is the state of the agent's process tree, commands and daemons included.
type usage struct {
	// rssMB is a sum, in which a shared page counts once for each process.
	// highMB is the most that any one of them has had.
	rssMB, highMB float64
	// cpu includes every process that has been reaped.
	cpu time.Duration
}

// A gauge keeps the most memory that the tree was seen to have.
type gauge struct {
	mu     sync.Mutex
	peakMB float64
}

func (g *gauge) watch(ctx context.Context) {
	for {
		g.sample()
		if pause(ctx, 40*time.Millisecond) != nil {
			return
		}
	}
}

// sample looks once more, and returns the peak.
func (g *gauge) sample() float64 {
	u := snapshot()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.peakMB = max(g.peakMB, u.rssMB, u.highMB)
	return g.peakMB
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
