package agenttest

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// compactResponses returns the user's messages and then the reply's text, sealed.
func compactResponses(req Request, r Reply) string {
	var items []string
	for _, b := range req.blocks.only(event.PartText) {
		if b.role == llm.User {
			items = append(items, jsonf(`{"type":"message","role":"user","content":[{"type":"input_text","text":%s}]}`, b.text))
		}
	}
	if r.Text != "" {
		sealed := sign(req.Format, r.Text) + "." + base64.StdEncoding.EncodeToString([]byte(r.Text))
		items = append(items, jsonf(`{"type":"compaction","id":"cmp_1","encrypted_content":%s}`, sealed))
	}
	return jsonf(`{"id":"resp_compact","object":"response.compaction","output":[%s],"usage":{"input_tokens":%d,"output_tokens":%d}}`,
		raw(strings.Join(items, ",")), r.Usage.Input, r.Usage.Output)
}

func (item responsesItem) unseal(req *Request) error {
	signature, encoded, _ := strings.Cut(item.Encrypted, ".")
	summary, _ := base64.StdEncoding.DecodeString(encoded)
	req.Summary = string(summary)
	if signature != sign(req.Format, req.Summary) {
		return refusal{http.StatusBadRequest, "invalid_encrypted_content", "The encrypted content could not be verified."}
	}
	return nil
}

// compactMessages returns the reply's text as a signed block, or no block if it has none.
func compactMessages(req Request, r Reply) string {
	var block raw
	if r.Text != "" {
		block = raw(jsonf(`{"type":"compaction","content":%s,"signature":%s}`, r.Text, sign(req.Format, r.Text)))
	}
	return jsonf(`{"type":"message","role":"assistant","content":[%s],"stop_reason":"compaction","usage":{"input_tokens":0,"output_tokens":0,`+
		`"iterations":[{"type":"compaction","input_tokens":%d,"output_tokens":%d}]}}`, block, r.Usage.Input, r.Usage.Output)
}

// unseal reads the compaction block that a conversation may start with.
func (b messagesBlock) unseal(req *Request) error {
	if len(b.Content) == 1 {
		req.Summary = b.Content[0].Text
	}
	if b.Signature != sign(req.Format, req.Summary) {
		return errors.New("the `compaction` block has been changed")
	}
	return nil
}

func checkCompactionBeta(req Request) error {
	if (req.Compact || req.Summary != "") && !strings.Contains(req.Header.Get("Anthropic-Beta"), "compact-2026-09-04") {
		return errors.New("compaction: Extra inputs are not permitted")
	}
	return nil
}

// recall puts the stored conversation that a request names ahead of its own messages.
func (s *Server) recall(req *Request) error {
	if req.Previous == "" {
		return nil
	}
	stored, ok := s.stored.Load(req.Previous)
	if !ok {
		return refusal{http.StatusBadRequest, "previous_response_not_found", fmt.Sprintf("Previous response with id '%s' not found.", req.Previous)}
	}
	before := stored.(Request)
	req.blocks, req.Summary = slices.Concat(before.blocks, req.blocks), cmp.Or(req.Summary, before.Summary)
	return nil
}

// store keeps a request with its reply, under the ID that the reply will have.
func (s *Server) store(req Request, r Reply) {
	id := fmt.Sprintf("resp_%d", len(req.blocks))
	req.blocks = slices.Clip(req.blocks)
	if r.Reasoning != "" {
		req.blocks.add(llm.Assistant, block{kind: event.PartReasoning, text: r.Reasoning, signature: sign(req.Format, r.Reasoning)})
	}
	if r.Text != "" {
		req.blocks.add(llm.Assistant, block{kind: event.PartText, text: r.Text})
	}
	for _, call := range r.Calls {
		call.Freeform = slices.Contains(req.freeform, call.Name)
		req.blocks.add(llm.Assistant, block{kind: event.PartCall, call: call})
	}
	s.stored.Store(id, req)
}
