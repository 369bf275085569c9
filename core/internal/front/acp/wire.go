package acp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"

	"github.com/coder/acp-go-sdk"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// maxMessage is just under the length of line at which the SDK hangs up.
const maxMessage = 10<<20 - 16

// A wire stands between the editor and the SDK, which would leave a malformed
// message unanswered and drop every session on a long one.
type wire struct {
	// sound holds the messages that the SDK can read.
	sound *io.PipeReader
	pass  *io.PipeWriter
	// unanswered counts the editor's requests that await a response.
	unanswered sync.WaitGroup

	mu   sync.Mutex
	out  io.Writer
	fail func(error)
}

// envelope is what the SDK reads of a message before its parameters.
type envelope struct {
	Version string            `json:"jsonrpc"`
	ID      *json.RawMessage  `json:"id"`
	Method  string            `json:"method,omitempty"`
	Error   *acp.RequestError `json:"error,omitempty"`
}

func newWire(out io.Writer, fail func(error)) *wire {
	w := &wire{out: out, fail: fail}
	w.sound, w.pass = io.Pipe()
	return w
}

// Write sends one whole message.
func (w *wire) Write(message []byte) (int, error) {
	var e envelope
	if json.Unmarshal(message, &e) == nil && e.Method == "" {
		defer w.unanswered.Done()
	}
	return w.write(message)
}

// update sends the commonest message without the SDK, which would read it over
// three more times on the way.
func (w *wire) update(session acp.SessionId, u acp.SessionUpdate) {
	id, _ := json.Marshal(session) // a string always encodes
	if body, err := u.MarshalJSON(); err == nil {
		const format = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":%s,"update":%s}}` + "\n"
		_, _ = w.write(fmt.Appendf(nil, format, id, body)) // which reports its own failure
	}
}

func (w *wire) write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n, err := w.out.Write(message)
	if err != nil {
		w.fail(fmt.Errorf("cannot write to the editor: %w", err))
	}
	return n, err
}

// carry hands the editor's messages to the SDK, until in or ctx ends.
func (w *wire) carry(ctx context.Context, in io.Reader) error {
	defer w.pass.Close()
	lines, ended := make(chan []byte), make(chan error, 1)
	go func() { // ends with its next read if the context ends first
		defer crash.Recover(ctx)
		ended <- readLines(ctx, in, lines)
	}()
	for {
		select {
		case line := <-lines:
			if err := w.take(line); err != nil {
				return errors.New("the editor sent more messages at once than could be taken")
			}
		case err := <-ended:
			return err
		case <-ctx.Done():
			if errors.Is(context.Cause(ctx), syscall.EPIPE) {
				return nil // the editor has hung up, and a write found that before a read did
			}
			return context.Cause(ctx)
		}
	}
}

// readLines keeps little more than maxMessage of each line.
func readLines(ctx context.Context, in io.Reader, lines chan<- []byte) error {
	r := bufio.NewReaderSize(in, 64<<10)
	var line []byte
	for {
		piece, more, err := r.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read from the editor: %w", err)
		}
		if len(line) <= maxMessage {
			line = append(line, piece...)
		}
		if more {
			continue
		}
		select {
		case lines <- line:
			line = nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (w *wire) take(line []byte) error {
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	e, problem := inspect(line)
	if problem != nil {
		w.unanswered.Add(1)
		_ = json.NewEncoder(w).Encode(envelope{Version: "2.0", ID: requestID(line), Error: problem}) // Write reports its own failure
		return nil
	}
	if e.ID == nil || e.Method == "" {
		_, err := w.pass.Write(append(line, '\n'))
		return err
	}
	w.unanswered.Add(1)
	_, err := w.pass.Write(append(line, '\n'))
	if err != nil {
		w.unanswered.Done()
	}
	return err
}

func inspect(line []byte) (e envelope, problem *acp.RequestError) {
	if len(line) > maxMessage {
		return e, acp.NewRequestError(codeInvalidRequest, "the message is over 10 MiB; send a smaller image, or name the file", nil)
	}
	switch err := json.Unmarshal(line, &e); {
	case errors.As(err, new(*json.SyntaxError)):
		return e, acp.NewRequestError(codeParse, "the message is not JSON: "+err.Error(), nil)
	case err != nil, e.Version != "2.0", e.ID == nil && e.Method == "" && e.Error == nil:
		return e, acp.NewRequestError(codeInvalidRequest, "the message is not a JSON-RPC 2.0 request, notification or response", nil)
	}
	return e, nil
}

// requestID returns the ID of a request that is spoilt or cut short, if it and
// the method come before the damage. A response's ID is one of ours, so an
// answer to that would be taken for the answer to another request.
func requestID(line []byte) *json.RawMessage {
	d := json.NewDecoder(bytes.NewReader(line))
	if open, _ := d.Token(); open != json.Delim('{') {
		return nil
	}
	var id *json.RawMessage
	for request := false; !request || id == nil; {
		var value json.RawMessage
		key, err := d.Token()
		if err != nil || d.Decode(&value) != nil {
			return nil
		}
		request = request || key == "method"
		if key == "id" {
			id = &value
		}
	}
	return id
}
