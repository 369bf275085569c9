package network

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
	"github.com/vtcode-go/vtcode/core/internal/system/trust"
)

// rule names the asker in the log. A question's ID is its patterns, with spaces between.
const rule = "network"

// The answers.
const (
	allowOnce       = "Allow once"
	allowSession    = "Allow for this session"
	allowHere       = "Always allow here"
	allowEverywhere = "Always allow everywhere"
	deny            = "Deny"
)

const (
	// gatherTime is how long a question waits for more hosts before it is shown.
	gatherTime = 200 * time.Millisecond
	// retryTime is how long it stays when nothing waits for it, since a client that
	// has timed out tends to try again.
	retryTime = 2 * time.Second
)

func lasts(answer string) bool {
	return answer == allowSession || answer == allowHere || answer == allowEverywhere
}

// A question is about the hosts that arrived together. The gate's mutex guards it.
type question struct {
	patterns []hosts.Pattern
	names    []string // how each is shown
	shown    bool     // so no host can be added
	waiting  int      // connections
	withdraw context.CancelFunc
	idle     *time.Timer // calls withdraw
	answered chan struct{}
}

// join returns the question that will settle a target, or nil if none is to be asked.
func (g *Gate) join(to hosts.Target, via string) *question {
	g.mu.Lock()
	defer g.mu.Unlock()
	pattern := to.Pattern()
	switch {
	case g.denied[pattern] || g.allows(to) || g.host.Context().Err() != nil:
		return nil
	case !g.host.Attended():
		if len(g.refused) < maxHosts {
			g.refused[pattern.String()] = true
		}
		return nil
	}
	i := slices.IndexFunc(g.questions, func(q *question) bool { return slices.Contains(q.patterns, pattern) })
	if i < 0 {
		i = len(g.questions) - 1
		if i < 0 || g.questions[i].shown || len(g.questions[i].patterns) == maxHosts {
			g.open()
			i++
		}
		q := g.questions[i]
		q.patterns, q.names = append(q.patterns, pattern), append(q.names, describe(to, via))
	}
	q := g.questions[i]
	q.waiting++
	q.idle.Stop()
	return q
}

func describe(to hosts.Target, via string) string {
	switch name := to.Pattern().String(); {
	case via != "":
		return name + " (the private address of " + via + ")"
	case to.Host == hosts.Localhost:
		return name + " (a server of yours, outside the sandbox)"
	case hosts.Private(to.Host):
		return name + " (a private address)"
	default:
		return name
	}
}

func (g *Gate) leave(q *question) {
	g.mu.Lock()
	defer g.mu.Unlock()
	q.waiting--
	if q.waiting == 0 {
		q.idle.Reset(retryTime)
	}
}

// open adds a question, to be asked after the one before it. The mutex is held.
func (g *Gate) open() {
	ctx, withdraw := context.WithCancel(g.host.Context())
	q := &question{withdraw: withdraw, idle: time.AfterFunc(retryTime, withdraw), answered: make(chan struct{})}
	earlier := slices.Clone(g.questions)
	g.questions = append(g.questions, q)
	g.host.Go(func() {
		defer withdraw()
		select {
		case <-time.After(gatherTime):
		case <-ctx.Done():
		}
		for _, other := range earlier {
			<-other.answered
		}
		g.settle(ctx, q)
	})
}

// settle asks a question, and lets its connections go on.
func (g *Gate) settle(ctx context.Context, q *question) {
	g.mu.Lock()
	q.shown = true
	g.mu.Unlock()
	var texts []string
	for _, pattern := range q.patterns {
		texts = append(texts, pattern.String())
	}
	answer := ""
	if ctx.Err() == nil {
		answer = g.ask(ctx, texts, q.names)
	}
	if err := g.save(answer, texts); err != nil {
		g.host.Warn("Allowed for this session only: " + err.Error())
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	for _, pattern := range q.patterns {
		switch {
		case lasts(answer):
			g.granted[pattern] = true
		case answer == allowOnce:
			g.once[pattern] = true
		case ctx.Err() == nil:
			g.denied[pattern] = true
		}
	}
	g.questions = slices.DeleteFunc(g.questions, func(other *question) bool { return other == q })
	close(q.answered)
}

func (g *Gate) ask(ctx context.Context, texts, names []string) string {
	header := "Connect to " + texts[0]
	if len(texts) > 1 {
		header += fmt.Sprintf(" and %d more", len(texts)-1)
	}
	question := event.Question{
		ID: strings.Join(texts, " "), Header: header, Closed: true,
		Text: "A sandboxed command wants to connect to " + strings.Join(names, ", ") + ". It waits for your answer.",
		Options: []event.Option{
			{Label: allowOnce, Description: "until the next command"},
			{Label: allowSession},
			{Label: allowHere, Description: "in this workspace"},
			{Label: allowEverywhere, Description: "adds to sandbox.allow_hosts in your settings"},
			{Label: deny},
		},
	}
	return g.host.Ask(ctx, event.QuestionAsked{Rule: rule, Questions: []event.Question{question}}).Answers[question.ID].Selected
}

// save keeps an answer that outlasts the session.
func (g *Gate) save(answer string, texts []string) error {
	sources := g.host.Env().Sources
	switch answer {
	case allowHere:
		return trust.Update(sources.Dirs, sources.Workspace, func(r *trust.Record) {
			r.Hosts = slices.Compact(slices.Sorted(slices.Values(append(r.Hosts, texts...))))
		})
	case allowEverywhere:
		return config.AllowHosts(sources, texts)
	}
	return nil
}
