package wire_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/internal/model/wire/chat"
	"github.com/vtcode-go/vtcode/core/internal/model/wire/gemini"
	"github.com/vtcode-go/vtcode/core/internal/model/wire/messages"
	"github.com/vtcode-go/vtcode/core/internal/model/wire/responses"
	"github.com/vtcode-go/vtcode/core/llm"
)

const (
	inChat      = event.FormatChat
	inResponses = event.FormatResponses
	inMessages  = event.FormatMessages
	inGemini    = event.FormatGemini

	testKey = "sk-test-0123456789"
)

var formats = map[event.Format]func(*wire.Config) wire.Format{
	inChat: chat.New, inResponses: responses.New, inMessages: messages.New, inGemini: gemini.New,
}

// A fake is a model whose server lives in memory.
type fake struct {
	*wire.Model
	server *wire.Server

	status int
	header http.Header
	answer func(context.Context) io.Reader

	sent             bytes.Buffer
	shown, reasoning strings.Builder
}

func newFake(format event.Format, options ...func(*wire.Config)) *fake {
	c := wire.Config{Info: llm.Info{
		Source: event.Source{Provider: "acme", Model: "m", Format: format},
		Window: 128000, MaxOutput: 8000, Tools: true, Images: true,
	}}
	for _, option := range options {
		option(&c)
	}
	f := &fake{status: http.StatusOK, header: http.Header{"Content-Type": {"text/event-stream"}}}
	f.server = &wire.Server{Name: "acme", URL: &url.URL{Scheme: "https", Host: "acme.test"}, Key: testKey, KeyAdvice: "check the key in ACME_KEY"}
	f.server.UseTransport(f)
	f.Model = wire.New(f.server, c, formats[format])
	return f.answering("")
}

func with(q wire.Quirks) func(*wire.Config) { return func(c *wire.Config) { c.Quirks = q } }

func named(model string) func(*wire.Config) { return func(c *wire.Config) { c.Model = model } }

func (f *fake) RoundTrip(req *http.Request) (*http.Response, error) {
	f.sent.Reset()
	if n, err := f.sent.ReadFrom(req.Body); err != nil || n != req.ContentLength {
		return nil, errors.New("the body does not have the declared length")
	}
	answer := f.answer(req.Context())
	body, ok := answer.(io.ReadCloser)
	if !ok {
		body = io.NopCloser(answer)
	}
	return &http.Response{StatusCode: f.status, Header: f.header, Body: body}, nil
}

func (f *fake) answering(body string) *fake {
	f.answer = func(context.Context) io.Reader { return strings.NewReader(body) }
	return f
}

func (f *fake) stream(req llm.Request) (event.Reply, error) {
	return f.Stream(context.Background(), req, func(d event.Delta) {
		if d.Reasoning {
			f.reasoning.WriteString(d.Text)
		} else {
			f.shown.WriteString(d.Text)
		}
	})
}

func (f *fake) ask() (event.Reply, error) {
	return f.stream(llm.Request{Messages: []*llm.Message{user("hi")}})
}

func (f *fake) reply(t testing.TB, events ...string) event.Reply {
	t.Helper()
	reply, err := f.answering(sse(events...)).ask()
	if err != nil {
		t.Fatal(err)
	}
	reply.Source = f.Info().Source
	return reply
}

// request returns the body that req is sent as.
func (f *fake) request(t testing.TB, req llm.Request) string {
	t.Helper()
	f.sent.Reset()
	_, err := f.answering("").stream(req)
	if !json.Valid(f.sent.Bytes()) {
		t.Fatalf("the request is not JSON (%v): %s", err, &f.sent)
	}
	return f.sent.String()
}

// replay returns the request that follows reply.
func (f *fake) replay(t testing.TB, reply event.Reply) string {
	t.Helper()
	return f.request(t, llm.Request{Messages: after(reply)})
}

func after(reply event.Reply, next ...event.Part) []*llm.Message {
	answer := &llm.Message{Role: llm.User, Parts: next}
	for _, call := range reply.Calls() {
		answer.Results = append(answer.Results, llm.Result{Call: call, Text: "result"})
	}
	if answer.Results == nil && next == nil {
		answer = user("go on")
	}
	return []*llm.Message{user("hi"), {Role: llm.Assistant, Parts: reply.Parts, Source: reply.Source}, answer}
}

func user(said string) *llm.Message {
	return &llm.Message{Role: llm.User, Parts: []event.Part{text(said)}}
}

func text(s string) event.Part { return event.Part{Kind: event.PartText, Text: s} }

// foreign returns a reply of another provider that makes a call for each ID.
func foreign(ids ...string) event.Reply {
	reply := event.Reply{Source: event.Source{Provider: "other", Model: "o"}}
	for _, id := range ids {
		reply.Parts = append(reply.Parts, event.Part{Kind: event.PartCall, Call: event.Call{ID: id, Name: "f", Args: "{}"}})
	}
	return reply
}

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

// expect checks that got has each wanted piece, and none that starts with "!".
func expect(t testing.TB, got string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if absent, ok := strings.CutPrefix(piece, "!"); ok == strings.Contains(got, absent) {
			t.Errorf("want %s in\n%s", piece, got)
		}
	}
}

func failure(t testing.TB, err error, want llm.Fault) llm.Error {
	t.Helper()
	failed, ok := errors.AsType[*llm.Error](err)
	if !ok || failed.Fault != want {
		t.Fatalf("got %#v, want fault %d", err, want)
	}
	return *failed
}

// Builders of events.

func delta(members string) string { return `{"choices":[{"delta":{` + members + `}}]}` }

func finish(reason string) string { return `{"choices":[{"finish_reason":"` + reason + `"}]}` }

func item(members string) string {
	return `{"type":"response.output_item.done","item":{` + members + `}}`
}

const completed = `{"type":"response.completed","response":{}}`

func block(index, members string) string {
	return `{"type":"content_block_start","index":` + index + `,"content_block":{` + members + `}}`
}

func stopped(reason string) string {
	return `{"type":"message_delta","delta":{"stop_reason":"` + reason + `"}}`
}

func candidate(parts, reason string) string {
	return `{"candidates":[{"content":{"parts":[` + parts + `]},"finishReason":"` + reason + `"}]}`
}
