package wire_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/llm"
)

// refusing has f refuse each request for which objects is true. It returns the count of requests.
func (f *fake) refusing(status int, body string, objects func(request string) bool) *int {
	requests := new(0)
	f.answer = func(context.Context) io.Reader {
		if *requests++; objects(f.sent.String()) {
			f.status = status
			return strings.NewReader(body)
		}
		s := samples[f.Info().Format]
		f.status = http.StatusOK
		return strings.NewReader(s.start + s.more + s.end)
	}
	return requests
}

func holds(text string) func(string) bool {
	return func(request string) bool { return strings.Contains(request, text) }
}

func reasons(c *wire.Config) { c.Reasoning, c.Effort, c.Adaptive = wire.Reasons, "high", true }

// withImages returns a conversation in which each of n calls has shown an image.
func withImages(n int) llm.Request {
	history := []*llm.Message{user("hi")}
	for i := range n {
		step := after(foreign(fmt.Sprint("call", i)))
		step[2].Results[0].Images = []event.Image{{MediaType: "image/png", Data: []byte{byte(i)}}}
		history = append(history, step[1:]...)
	}
	return llm.Request{System: "Be brief.", Messages: history, Tools: []event.ToolSpec{
		{Name: "good", Schema: []byte(`{}`)}, {Name: "odd", Schema: []byte(`{"oneOf":[]}`)},
	}}
}

func TestWhatARefusalNamesIsLeftOutAndRemembered(t *testing.T) {
	for _, test := range []struct {
		format              event.Format
		status              int
		body, culprit, kept string
	}{
		{inChat, 400, said(`json: unknown field \"stream_options\"`), "stream_options", `"stream":true`},
		{inChat, 422, `{"detail":[{"loc":["body","reasoning_effort"],"msg":"Extra inputs","input":{"stream_options":1}}]}`, "reasoning_effort", "stream_options"},
		{inChat, 400, said("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."), `"max_tokens"`, `"max_completion_tokens":8000`},
		{inChat, 400, said("stream is not supported"), `"stream`, "good"},
		{inChat, 400, said("registry.ollama.ai/library/gemma3 does not support tools"), `"tools"`, `<tool_call>{\"name\": \"f\"`},
		{inChat, 404, said("No endpoints found that support image input"), "image_url", "cannot see images"},
		{inChat, 500, said("image input is not supported - hint: provide the mmproj"), "image_url", "cannot see images"},
		{inChat, 400, said("Invalid schema for function 'odd': oneOf is not allowed"), "oneOf", "good"},
		{inResponses, 400, `{"error":{"message":"Your organization must be verified.","param":"reasoning.summary"}}`, "summary", `"effort":"high"`},
		{inMessages, 400, said("max_tokens: 8000 > 4096, which is the maximum for claude-20240307"), ":8000", `"max_tokens":4096`},
		{inMessages, 400, said("system.0.cache_control: Extra inputs are not permitted"), "cache_control", "adaptive"},
		{inMessages, 400, said("tools.1.custom.input_schema: oneOf is not supported"), "oneOf", "good"},
		{inMessages, 400, said("messages.4.content.0: Could not process image"), `"AQ=="`, `"AA=="`},
		{inGemini, 400, said("Thinking level is not supported for this model."), "thinkingLevel", "includeThoughts"},
		{inGemini, 400, said("tools[0].function_declarations[1].parameters: bad"), "oneOf", "good"},
		{inGemini, 400, said(`Unknown name \"id\" at 'contents[1].parts[0].function_call'`), `"id"`, "functionCall"},
	} {
		f, req := newFake(test.format, reasons), withImages(2)
		requests := f.refusing(test.status, test.body, holds(test.culprit))
		reply, err := f.stream(req)
		if expect(t, f.sent.String(), test.kept); err != nil || *requests != 2 {
			t.Errorf("%s: got %v after %d requests", test.body, err, *requests)
		}

		resumed := newFake(test.format, reasons)
		requests, req.LeftOut = resumed.refusing(test.status, test.body, holds(test.culprit)), reply.LeftOut
		if reply, err = resumed.stream(req); err != nil || *requests != 1 || !reply.LeftOut.IsZero() {
			t.Errorf("%s: then %v after %d requests", test.body, err, *requests)
		}
	}
}

func TestTooManyImagesOrBytesCostOnlyTheOldestImages(t *testing.T) {
	for status, message := range map[int]string{413: "Request exceeds the maximum size", 400: "too much media: 0 document pages + 101 images > 100"} {
		f := newFake(inMessages)
		f.refusing(status, said(message), func(request string) bool { return strings.Count(request, "base64") > 3 })
		if _, err := f.stream(withImages(8)); err != nil {
			t.Fatal(err)
		}
		expect(t, f.sent.String(), `"Bg=="`, `"Bw=="`, `!"BQ=="`, "An image was left out")
	}
}

func TestALimitThatCannotBeAffordedIsLoweredForOneRequest(t *testing.T) {
	f := newFake(inChat)
	f.refusing(402, said("This requires more credits, or fewer max_tokens. You requested up to 8000 tokens, but can only afford 5234."), holds(":8000"))
	if reply, err := f.ask(); err != nil || !reply.LeftOut.IsZero() {
		t.Fatalf("got %+v and %v", reply, err)
	}
	expect(t, f.sent.String(), `"max_tokens":5234`)
}

func TestAnUnexplainedRefusalIsReportedAndThenSearchedFor(t *testing.T) {
	for format := range formats {
		for _, culprit := range []string{"first words", "the result", "call0", "Be brief.", "new words"} {
			f, req := newFake(format, reasons), withImages(1)
			last := req.Messages[2]
			last.Results[0].Text, last.Parts = "the result", []event.Part{text("first words")}
			requests := f.refusing(400, said("Bad request"), holds(culprit))
			if _, err := f.stream(req); culprit != "new words" && (err == nil || *requests != 1) {
				t.Fatalf("%s, %s: got %v after %d requests", format, culprit, err, *requests)
			}

			next := *last
			next.Parts = append(next.Parts, text("new words"))
			req.Messages[2], req.NextTurn, req.OldParts = &next, true, 1
			reply, err := f.stream(req)
			switch culprit {
			case "Be brief.", "new words": // which cannot be done without
				expect(t, failure(t, err, llm.Permanent).Message, "Bad request")
			case "call0": // which labels its image too
				expect(t, fmt.Sprint(err), "<nil>")
			default:
				if err != nil || len(reply.LeftOut.Parts) != 1 || reply.LeftOut.Fields != nil {
					t.Errorf("%s, %s: got %v and left out %+v", format, culprit, err, reply.LeftOut)
				}
			}
			if expect(t, f.sent.String(), "new words"); format == inResponses {
				expect(t, f.sent.String(), `"store":false`)
			}
		}
	}
}

func TestABadKeyIsNoReasonToLeaveAnythingOut(t *testing.T) {
	f, req := newFake(inChat), withImages(1)
	requests := f.refusing(401, said("No images or stream_options for you"), holds(""))
	req.NextTurn = true
	if _, err := f.stream(req); err == nil || *requests != 1 {
		t.Errorf("got %v after %d requests", err, *requests)
	}
}

func TestAMessageThatAPolicyRefusesIsNotSentOverAndOver(t *testing.T) {
	f, req := newFake(inChat), withImages(3)
	requests := f.refusing(400, `{"error":{"message":"No.","code":"content_filter"}}`, holds(""))
	req.NextTurn = true
	if _, err := f.stream(req); err == nil || *requests != 2 {
		t.Errorf("got %v after %d requests", err, *requests)
	}
}
