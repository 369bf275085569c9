// Agentbench measures coding agents from the outside. Each does the same
// scripted work against a local model server, so the figures are the agent's own
// overhead. It runs on Linux, and needs bash and git.
//
//	agentbench -vtcode FILE [-peers DIR] [-agents NAME,...] [-only SCENARIO,...] [-tree DIR] [-markdown | -json]
//
// With -eval it has them try small tasks with a real model instead. With -features it
// times vtcode alone, through each of its interfaces.
//
// It works in a network namespace that has only loopback. An agent gets a cleared
// environment, a dummy key, and a scratch home and repository that unmeasured
// launches warm up. Whatever a run leaves behind is ended.
//
// A run counts only if every command's output comes back to the model and the
// final reply is shown. A scenario that fails once has no figures. The exit
// status is 1 if vtcode failed one, and 2 if the benchmark could not run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

const exitFailed, exitBroken = 1, 2

type options struct {
	agents, only         string
	features             string
	vtcode, api, peers   string
	tree                 string
	eval, model          string
	tasks                int
	runs                 int
	seed                 uint64
	timeout              time.Duration
	json, markdown, keep bool
}

func main() {
	var o options
	flag.StringVar(&o.agents, "agents", "vtcode", "the `agents` to measure, of "+names(agents()))
	flag.StringVar(&o.only, "only", names(scenarios()), "the `scenarios` to run")
	flag.StringVar(&o.features, "features", "", "in place of the scenarios, time these `features` of vtcode: all, or some of "+names(features()))
	flag.StringVar(&o.vtcode, "vtcode", "bin/vtcode", "the vtcode `binary`")
	flag.StringVar(&o.api, "vtcode-api", "openai-responses", "vtcode's wire `format`, of "+names(formats()))
	flag.StringVar(&o.peers, "peers", "", "the `folder` that the peers are installed in")
	flag.StringVar(&o.tree, "tree", "", "a `folder` of source to commit into each repository, such as Go's own")
	flag.IntVar(&o.runs, "runs", 3, "runs of each scenario; the median is reported")
	flag.Uint64Var(&o.seed, "seed", 1, "varies the commands and what they print")
	flag.DurationVar(&o.timeout, "timeout", 3*time.Minute, "the limit for one run")
	flag.BoolVar(&o.json, "json", false, `print {"agent":{"scenario.metric":number}} in place of the table`)
	flag.BoolVar(&o.markdown, "markdown", false, "print the table as Markdown")
	flag.BoolVar(&o.keep, "keep", false, "keep the scratch folder, which holds each agent's output")
	flag.StringVar(&o.eval, "eval", "", "in place of the scenarios, try the tasks with the model at this base `URL`, whose key is $EVAL_API_KEY")
	flag.StringVar(&o.model, "model", model, "the `ID` of that model")
	flag.IntVar(&o.tasks, "tasks", len(tasks()), "how many of the tasks to try")
	flag.Parse()
	log.SetFlags(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status, err := o.runIsolated(ctx)
	stop()
	if err != nil {
		log.Print("agentbench: ", err)
		status = max(status, exitBroken)
	}
	os.Exit(status)
}

// runIsolated calls run with no network but the way to the model of an evaluation.
func (o options) runIsolated(ctx context.Context) (int, error) {
	if o.eval != "" && os.Getenv(relayVariable) == "" {
		socket, stop, err := startRelay(o.eval, os.Getenv("EVAL_API_KEY"))
		if err != nil {
			return 0, err
		}
		defer stop()
		if err := errors.Join(os.Setenv(relayVariable, socket), os.Unsetenv("EVAL_API_KEY")); err != nil {
			return 0, err
		}
	}
	return isolated(ctx, func() (int, error) { return o.run(ctx, os.Stdout) })
}

func (o options) run(ctx context.Context, stdout io.Writer) (status int, err error) {
	chosenAgents, agentErr := choose(agents(), o.agents)
	chosenScenarios, scenarioErr := choose(scenarios(), o.only)
	_, formatErr := find(formats(), o.api)
	if err := errors.Join(agentErr, scenarioErr, formatErr); err != nil {
		return 0, err
	}
	if o.runs < 1 || o.timeout <= 0 || o.json && o.markdown {
		return 0, errors.New("give -runs and -timeout above 0, and only one of -json and -markdown")
	}
	if o.eval != "" && (o.tasks < 1 || o.json) {
		return 0, errors.New("give -eval with -tasks above 0, and without -json")
	}
	b, err := newBench(o)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, b.close()) }()
	if o.eval != "" {
		return 0, b.evaluate(ctx, chosenAgents, stdout)
	}
	if o.features != "" {
		return b.timeFeatures(ctx, chosenAgents[0], o.features, stdout)
	}
	r, err := b.measure(ctx, chosenAgents, chosenScenarios)
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(r.scores, func(s *score) bool { return s.ours() && len(s.failed) > 0 }) {
		status = exitFailed
	}
	if o.json {
		return status, r.writeJSON(stdout)
	}
	return status, o.write(stdout, r.table())
}

// names lists the rows of a table as a flag takes them.
func names[Row fmt.Stringer](table []Row) string {
	var all []string
	for _, row := range table {
		all = append(all, row.String())
	}
	return strings.Join(all, ",")
}

func find[Row fmt.Stringer](table []Row, name string) (none Row, err error) {
	for _, row := range table {
		if row.String() == name {
			return row, nil
		}
	}
	return none, fmt.Errorf("%q is unknown: choose from %s", name, names(table))
}

func choose[Row fmt.Stringer](table []Row, list string) (chosen []Row, err error) {
	for name := range strings.SplitSeq(list, ",") {
		row, err := find(table, name)
		if err != nil {
			return nil, err
		}
		if _, err := find(chosen, name); err != nil {
			chosen = append(chosen, row)
		}
	}
	return chosen, nil
}
