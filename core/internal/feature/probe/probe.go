// Package probe has a second model screen tool output for prompt injection.
package probe

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
)

const timeout = 30 * time.Second

// A Probe screens the results of one session's calls.
type Probe struct {
	mu sync.Mutex // a model takes one request at a time
	// warned says that the model has been told in this batch.
	warned bool
}

// Observe implements [event.Observer].
func (p *Probe) Observe(r event.Record) {
	if _, ok := r.(event.Reply); ok {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.warned = false
	}
}

// Screen puts a call's output to the model, and returns what to append to the
// log. A hit warns the user each time, and the session's model once a batch.
func (p *Probe) Screen(ctx context.Context, model llm.Model, title, output string) []event.Record {
	if strings.TrimSpace(output) == "" {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, spent, err := llm.Ask(limited, model, "injection_probe", prompts.Text("probe"), prompts.Text("probe_input", output))
	switch {
	case ctx.Err() != nil:
		return nil
	case err != nil:
		return []event.Record{event.Note{Warning: true, Text: fmt.Sprintf("The output of %q was not screened for prompt injection: %v", title, err)}}
	case !strings.HasPrefix(strings.ToUpper(strings.Trim(reply.Text(), " \t\n*`\"")), "SUSPECT"):
		return []event.Record{spent}
	}
	records := []event.Record{spent, event.Note{Warning: true, Text: fmt.Sprintf("The output of %q looks like a prompt injection.", title)}}
	if !p.warned {
		p.warned = true
		records = append(records, event.Notice{Rule: "injection", Text: prompts.Text("injection")})
	}
	return records
}
