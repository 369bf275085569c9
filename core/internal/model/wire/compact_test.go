package wire_test

import (
	"encoding/json"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/llm"
)

func FuzzCompaction(f *testing.F) {
	f.Add(`{"output":[{"type":"message","role":"user","content":"hi"},{"type":"compaction","encrypted_content":"x"}]}`)
	f.Add(`{"content":[{"type":"compaction","content":"notes","signature":"s"}],"usage":{"iterations":[{"input_tokens":5}]}}`)
	f.Add(`{"content":[{"type":"compaction","content":null}],"output":null}`)
	f.Fuzz(func(t *testing.T, answer string) {
		for _, format := range []event.Format{inResponses, inMessages} {
			m := newFake(format, with(wire.Quirks{Compacts: true})).answering(answer)
			req := llm.Request{Messages: []*llm.Message{{Role: llm.User, Parts: []event.Part{{Kind: event.PartText, Text: "Hi."}}}}}
			result, err := m.Compact(t.Context(), req)
			if (err == nil) != (len(result.Items) > 0) {
				t.Fatalf("%s: got %+v and %v", format, result, err)
			}
			req.Sealed = result.Items
			if _, _ = m.stream(req); !json.Valid(m.sent.Bytes()) {
				t.Fatalf("%s: the next request is %s", format, &m.sent)
			}
		}
	})
}
