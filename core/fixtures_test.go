package core_test

import (
	"context"
	"slices"

	"github.com/vtcode-go/vtcode/core/agenttest"
)

func writeFile(path, content string) agenttest.Reply {
	return call("write_file", "path", path, "content", content)
}

// after returns reply, served once act has run.
func after(act func(), reply agenttest.Reply) agenttest.Reply {
	reply.Hook = func(context.Context) { act() }
	return reply
}

// holds checks files, given as pairs of name and content.
func (b *bench) holds(pairs ...string) {
	b.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := b.read(pair[0]); got != pair[1] {
			b.Errorf("%s holds %q, want %q", pair[0], got, pair[1])
		}
	}
}

// A latch holds a reply back.
type latch struct{ reached, open chan struct{} }

func newLatch() latch { return latch{make(chan struct{}), make(chan struct{})} }

func (l latch) hold(reply agenttest.Reply) agenttest.Reply {
	reply.Hook = func(ctx context.Context) {
		close(l.reached)
		select {
		case <-l.open:
		case <-ctx.Done():
		}
	}
	return reply
}

func (l latch) behind(reply agenttest.Reply) agenttest.Reply {
	return after(func() { <-l.reached }, reply)
}

var fine = agenttest.Say("Fine.")

var alwaysDone = agenttest.Reply{Text: "Done.", Forever: true}

// started returns a reply that leaves a command running.
func started(cmd string) agenttest.Reply {
	return call("exec_command", "cmd", cmd, "yield_time_ms", "1")
}

const gateOff = "agent.harness.verification.enabled=false"
