package wire

import (
	"context"
	"errors"
	"io"

	"github.com/vtcode-go/vtcode/core/llm"
)

// Compact implements [llm.Compactor].
func (m *Model) Compact(ctx context.Context, in llm.Request) (llm.Compaction, error) {
	compactor, ok := m.format.(Compactor)
	if !ok || !m.config.Compacts {
		return llm.Compaction{}, errors.ErrUnsupported
	}
	req := m.request(in)
	req.Compact = true
	b, err := m.encode(req)
	if err != nil {
		return llm.Compaction{}, err
	}
	// Nothing arrives until the work is done.
	ctx, cancel := context.WithTimeout(ctx, 2*m.idle)
	defer cancel()
	path, header := m.format.Route(req)
	resp, err := m.server.send(ctx, path, header, b)
	if err != nil {
		return llm.Compaction{}, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err != nil {
		return llm.Compaction{}, m.cut(err)
	}
	result, err := compactor.Compaction(data)
	if err != nil || len(result.Items) == 0 {
		return llm.Compaction{Usage: result.Usage}, m.server.errorf(llm.Permanent, "the answer holds no compaction")
	}
	return result, nil
}
