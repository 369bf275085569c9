// Package webmcp is the server that paired web pages talk to: JSON over a
// WebSocket on the loopback address.
//
// A page is trusted only as far as its origin and the code that the user gave
// it. What it may do beyond reading and proposing is up to the [Config].
package webmcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/thread"
)

const (
	protocolVersion = "1"
	maxFrame        = 1 << 20
	maxRequestID    = 256
)

// A request holds the fields of every type of request.
type request struct {
	Type  string `json:"type"`
	ID    string `json:"request_id"`
	Token string `json:"token"`

	Code          string   `json:"code"`
	ResumeToken   string   `json:"resume_token"`
	AfterSequence int64    `json:"after_sequence"`
	Path          string   `json:"path"`
	Changes       []change `json:"changes"`
	ProposalID    string   `json:"proposal_id"`
	ChangeID      string   `json:"change_id"`
	Command       string   `json:"command"`
	Prompt        string   `json:"prompt"`
	TargetID      string   `json:"target_id"`
}

// decode reads a text frame. With an error, the request has whatever ID could
// be read. No error quotes the frame, which may hold a token.
func decode(frame []byte) (r request, err error) {
	err = json.Unmarshal(frame, &r)
	mistyped, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case len(r.ID) > maxRequestID:
		return request{}, malformed.errorf("request_id is over %d bytes; use a shorter one", maxRequestID)
	case mistyped != nil && mistyped.Field != "":
		return r, malformed.errorf("the field %s has the wrong type", mistyped.Field)
	case err != nil || !utf8.Valid(frame):
		return r, malformed.errorf("the frame is not one JSON object in UTF-8")
	case r.Type == "" || r.ID == "":
		return r, malformed.errorf("a request needs a type and a request_id")
	}
	return r, nil
}

type response struct {
	Type    string   `json:"type"`
	ID      string   `json:"request_id"`
	OK      bool     `json:"ok"`
	Payload any      `json:"payload,omitempty"`
	Error   *failure `json:"error,omitempty"`
}

func respond(id string, payload any, err error) response {
	if err == nil {
		return response{Type: "response", ID: id, OK: true, Payload: payload}
	}
	code := failed
	if known, ok := errors.AsType[*failure](err); ok {
		code = known.Code
	} else if errors.Is(err, context.Canceled) {
		code = cancelled
	}
	return response{Type: "response", ID: id, Error: &failure{code, err.Error()}}
}

type eventFrame struct {
	Type     string       `json:"type"`
	Sequence int64        `json:"sequence"`
	TurnID   string       `json:"turn_id,omitempty"`
	Event    thread.Event `json:"event"`
}

// An errorCode tells a page what kind of thing went wrong.
type errorCode string

const (
	malformed    errorCode = "malformed"
	invalid      errorCode = "invalid"
	unauthorized errorCode = "unauthorized"
	denied       errorCode = "denied"
	notFound     errorCode = "not_found"
	stale        errorCode = "stale"
	busy         errorCode = "busy"
	unsupported  errorCode = "unsupported"
	cancelled    errorCode = "cancelled"
	failed       errorCode = "failed"
)

func (c errorCode) errorf(format string, args ...any) error {
	return &failure{c, fmt.Sprintf(format, args...)}
}

type failure struct {
	Code    errorCode `json:"code"`
	Message string    `json:"message"`
}

func (f *failure) Error() string { return f.Message }
