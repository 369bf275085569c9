package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"
)

// Usage is low and constant, so that no agent compacts its history.
const inputTokens, outputTokens = 1000, 20

// A format is a wire format. Its write streams a reply's events, and returns the
// body for a request that asked for no stream.
type format struct {
	name, path string
	write      func(*stream) json.RawMessage
}

func (f format) String() string { return f.name }

func formats() []format {
	return []format{
		{"openai-responses", "/v1/responses", writeResponse},
		{"openai-chat", "/v1/chat/completions", writeCompletion},
		{"anthropic-messages", "/v1/messages", writeMessage},
		{"gemini", "/{version}/models/{method}", writeCandidate},
	}
}

// A server is the model. It answers from the script that is playing.
type server struct {
	*httptest.Server
	playing atomic.Pointer[script]
}

func startServer() *server {
	s, mux := &server{}, http.NewServeMux()
	s.playing.Store(&script{over: true})
	for _, f := range formats() {
		mux.HandleFunc("POST "+f.path, func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, f) })
	}
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"object":"list","data":[{"id":%q,"object":"model","created":0,"owned_by":"bench"}]}`, model)
	})
	s.Server = httptest.NewServer(mux)
	return s
}

func (s *server) answer(w http.ResponseWriter, hr *http.Request, f format) {
	// Growing the buffer while reading would be charged to the agent.
	body := bytes.NewBuffer(make([]byte, 0, max(hr.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(hr.Body); err != nil {
		return
	}
	r := parseRequest(body.Bytes(), time.Now())
	r.Stream = r.Stream || strings.HasSuffix(hr.URL.Path, ":streamGenerateContent")
	out := &stream{reply: s.playing.Load().next(r), request: r, id: newID(), w: w}
	w.Header().Set("Content-Type", "text/event-stream")
	if whole := f.write(out); !r.Stream {
		w.Header().Set("Content-Type", "application/json")
		out.held.Reset()
		out.held.Write(whole)
	}
	out.flush()
}

// A stream is one response. It holds events back until a paced delta or the end,
// so a response without a pace leaves in one write, at a known instant.
type stream struct {
	reply
	request *request
	id      string
	w       http.ResponseWriter
	held    bytes.Buffer
}

// flush ignores an agent that has gone, since its run fails in any case.
func (s *stream) flush() {
	s.request.answered = time.Now()
	_, _ = s.held.WriteTo(s.w)
	_ = http.NewResponseController(s.w).Flush()
}

// send adds an event, which need not have a name.
func (s *stream) send(name string, data []byte) {
	if name != "" {
		fmt.Fprintf(&s.held, "event: %s\n", name)
	}
	fmt.Fprintf(&s.held, "data: %s\n\n", data)
}

// text passes each delta to emit when it is due, and returns them joined.
func (s *stream) text(emit func(delta string)) string {
	due := time.Now()
	for _, delta := range s.deltas {
		if s.pace > 0 && s.request.Stream {
			s.flush()
			time.Sleep(time.Until(due))
			due = due.Add(s.pace)
		}
		emit(delta)
	}
	return strings.Join(s.deltas, "")
}

// encode is for this program's own types, which all have a JSON form.
func encode[T any](v T) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
