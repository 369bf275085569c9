package hooks

import (
	"context"
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/stdio"
)

const maxOutput = 1 << 20

// An ending is what a hook left behind.
type ending struct {
	code           int
	stdout, stderr []byte
}

// execute runs a command until it exits or ctx ends.
func (h *Hooks) execute(ctx context.Context, command string, env []string, stdin string) (ending, error) {
	if err := ctx.Err(); err != nil {
		return ending{}, err
	}
	var stdout, stderr head
	job, err := stdio.Start(ctx, h.Launcher, proc.UserCommand(command, h.Workspace, env), &stdout, &stderr)
	if err != nil {
		return ending{}, err
	}
	job.Feed(ctx, stdin)
	select {
	case <-job.Done():
	case <-ctx.Done():
		job.Stop()
		return ending{}, ctx.Err()
	}
	exit, err := job.Exit()
	if exit.Code != 0 {
		job.Drain()
	}
	return ending{exit.Code, stdout.bytes(), stderr.bytes()}, err
}

// A head keeps the first maxOutput bytes written to it.
type head struct {
	mu   sync.Mutex
	data []byte
}

func (h *head) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.data = append(h.data, p[:min(len(p), maxOutput-len(h.data))]...)
	return len(p), nil
}

func (h *head) bytes() []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.data
}
