package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// Each task is a prompt, the files of a project, a hidden test and a solution for lib.py.
//
//go:embed tasks
var taskFiles embed.FS

type task struct {
	name, prompt     string
	files            map[string]string
	hidden, solution string
}

func tasks() (all []task) {
	names, _ := fs.Glob(taskFiles, "tasks/*.txtar") // what is embedded can be read
	for _, name := range names {
		data, _ := taskFiles.ReadFile(name)
		archive := txtar.Parse(data)
		t := task{
			name: strings.TrimSuffix(path.Base(name), ".txtar"), prompt: "In lib.py: " + strings.TrimSpace(string(archive.Comment)),
			files: map[string]string{"Makefile": "test:\n\tpython3 -B test_lib.py\n"},
		}
		for _, file := range archive.Files {
			switch file.Name {
			case "hidden":
				t.hidden = string(file.Data)
			case "solution":
				t.solution = string(file.Data)
			default:
				t.files[file.Name] = string(file.Data)
			}
		}
		all = append(all, t)
	}
	return all
}

// A trial is how one agent did on one task.
type trial struct {
	solved, changed, exitedZero, timedOut bool
	traffic
}

// A tally is how one agent did. A false success is an exit code of 0 for an unsolved task.
type tally struct {
	tried, solved, falseSuccesses, withChanges, timedOut int
	traffic
}

func (t *tally) count(r trial) {
	t.tried++
	t.add(r.traffic)
	if r.solved {
		t.solved++
	} else if r.exitedZero {
		t.falseSuccesses++
		t.withChanges += int(oneIf(r.changed))
	}
	if r.timedOut {
		t.timedOut++
	}
}

// evaluate has each agent try the tasks with a real model, and prints how they did.
// If it is interrupted, it prints the tasks that all of them have tried.
func (b *bench) evaluate(ctx context.Context, agents []agent, stdout io.Writer) (err error) {
	all := tasks()
	tallies := make([]tally, len(agents))
	for _, t := range all[:min(len(all), b.tasks)] {
		var trials []trial
		if trials, err = b.tryEach(ctx, agents, t); err != nil {
			break
		}
		for i, r := range trials {
			tallies[i].count(r)
		}
	}
	if tallies[0].tried == 0 {
		return err
	}
	return errors.Join(err, b.writeTallies(stdout, agents, tallies))
}

func (b *bench) writeTallies(stdout io.Writer, agents []agent, tallies []tally) error {
	rows := [][]string{{"agent", "solved", "95% interval", "false successes", "with changes", "timed out", "requests", "refused", "tokens in", "tokens out"}}
	for i, t := range tallies {
		low, high := wilson(t.solved, t.tried)
		row := []string{agents[i].name, fmt.Sprintf("%d/%d", t.solved, t.tried), fmt.Sprintf("%.0f-%.0f%%", 100*low, 100*high)}
		for _, count := range []int{t.falseSuccesses, t.withChanges, t.timedOut, t.requests, t.refused, t.input, t.output} {
			row = append(row, strconv.Itoa(count))
		}
		rows = append(rows, row)
	}
	return b.write(stdout, rows)
}

func (b *bench) tryEach(ctx context.Context, agents []agent, t task) (trials []trial, err error) {
	for _, a := range agents {
		r, err := b.try(ctx, a, t)
		if err != nil {
			return nil, fmt.Errorf("%s on %s: %w", a, t.name, err)
		}
		log.Printf("%s %s: solved %v, changed %v, exited 0 %v, timed out %v, %d requests", a, t.name, r.solved, r.changed, r.exitedZero, r.timedOut, r.requests)
		trials = append(trials, r)
	}
	return trials, nil
}

// try runs one task in a new home and repository.
func (b *bench) try(ctx context.Context, a agent, t task) (r trial, err error) {
	own := *b
	own.work, own.scratch = &workload{files: t.files}, filepath.Join(b.scratch, t.name)
	a.env = append(slices.Clip(a.env), "ANTHROPIC_MODEL={model}")
	s, err := own.setUp(ctx, a)
	if err != nil {
		return r, err
	}
	_, runErr := s.launch(ctx, "eval", slices.Concat(s.headless, []string{t.prompt})...)
	r = trial{solved: s.passes(ctx, t), exitedZero: runErr == nil, timedOut: errors.Is(runErr, errTimeout), traffic: b.meter.take()}
	r.changed = s.shell(ctx, "git diff --quiet $(git rev-list --max-parents=0 HEAD)") != nil
	if ctx.Err() != nil {
		return r, context.Cause(ctx)
	}
	if !b.keep {
		err = os.RemoveAll(s.dir)
	}
	return r, err
}

// passes runs the hidden test, which has to reach its end.
func (s *subject) passes(ctx context.Context, t task) bool {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	mark := newID()
	out, err := s.command(ctx, "python3", "-B", "-c", t.hidden+"print('"+mark+"')").Output()
	return err == nil && strings.Contains(string(out), mark)
}

// wilson returns the Wilson score interval of a success rate, at 95%.
func wilson(successes, trials int) (low, high float64) {
	const z = 1.96
	n := float64(trials)
	rate := float64(successes) / n
	centre, spread := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	return max(0, centre-spread) / (1 + z*z/n), (centre + spread) / (1 + z*z/n)
}
