package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tmaxmax/go-sse"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

const eventStream = "text/event-stream"

const (
	// The longest replies hold about 2 MB and take 100 MB to stream.
	maxEvent  = 16 << 20
	maxReply  = 16 << 20
	maxStream = 256 << 20

	// usageGrace is the wait for what follows a complete reply, and drainGrace
	// that for the end of the response after its last event.
	usageGrace = 3 * time.Second
	drainGrace = 100 * time.Millisecond

	// A server that holds a call back until it is whole sends empty deltas
	// meanwhile, and one that thinks in private sends pings. They count as life for this long.
	emptyTimeout = 30 * time.Minute
)

// receive reads a reply. The watchdog ends the response when it fires.
func (m *Model) receive(resp *http.Response, watchdog *time.Timer, draft *Draft) (event.Reply, error) {
	reached, started, grew := Ping, false, time.Now()
	answer := bufio.NewReaderSize(resp.Body, 16) // which larger reads bypass
	paced := &pacer{Reader: answer, emit: draft.emit}
	draft.emit = paced.show
	defer paced.flush()
	source := &tap{Reader: paced, alive: func() {
		if reached < Complete && time.Since(grew) <= emptyTimeout {
			watchdog.Reset(m.idle)
		}
	}}
	if startsJSON(answer) {
		return m.receiveWhole(source, draft)
	}
	decoder := m.format.Decoder(draft)
	var data []byte
	var lost error
	for ev, err := range sse.Read(source, &sse.ReadConfig{MaxEventSize: maxEvent}) {
		if lost = err; err != nil || ev.Data == "" || ev.Type == "ping" {
			continue
		}
		started = true
		data = append(data[:0], strings.ToValidUTF8(ev.Data, "\uFFFD")...)
		if ev.Type == "error" {
			return event.Reply{}, m.server.explain(ParseFailure(data))
		}
		before := draft.size
		progress, err := decoder.Decode(data)
		if err == nil && draft.size > maxReply {
			err = bufio.ErrTooLong
		}
		if err != nil {
			return event.Reply{}, m.broken(err)
		}
		if reached = max(reached, progress); reached == Done {
			break
		}
		if draft.size > before {
			grew = time.Now()
		}
		if reached == Complete && progress != Ping && time.Since(grew) <= emptyTimeout {
			watchdog.Reset(usageGrace)
		}
	}
	switch {
	case reached >= Complete:
		return m.finish(draft)
	case errors.Is(lost, bufio.ErrTooLong):
		return event.Reply{}, m.broken(lost)
	case !started && lost == nil && !isStream(resp.Header, source.start):
		return event.Reply{}, m.notStream(source.start)
	}
	return event.Reply{}, m.cut(cmp.Or(lost, io.EOF))
}

func (m *Model) finish(draft *Draft) (event.Reply, error) {
	reply, err := draft.reply()
	if err != nil {
		return event.Reply{}, m.broken(err)
	}
	reply.StopDetail = fmt.Sprintf("%.*s", maxQuoted, m.server.line(reply.StopDetail))
	return reply, nil
}

func (m *Model) cut(cause error) *llm.Error {
	return m.server.errorf(llm.Transient, "the stream ended before the reply did (%v)", cause)
}

func (m *Model) broken(err error) *llm.Error {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return m.server.explain(failure)
	}
	if errors.Is(err, bufio.ErrTooLong) {
		return m.server.errorf(llm.Permanent, "the reply is over the limit of %d MB, or %d MB as streamed; ask for less at a time", maxReply>>20, maxStream>>20)
	}
	return m.server.errorf(llm.Transient, "the stream is garbled: %.*s", maxQuoted, err)
}

// isStream reports whether a response without events was meant to have some.
func isStream(h http.Header, start []byte) bool {
	start = bytes.TrimSpace(start)
	return len(start) == 0 || strings.HasPrefix(h.Get("Content-Type"), eventStream) && bytes.IndexAny(start, "<{[") != 0
}

func (m *Model) notStream(start []byte) *llm.Error {
	failure := ParseFailure(start)
	if failure.declared {
		return m.server.explain(failure)
	}
	return m.server.errorf(llm.Permanent, "%s did not answer with an event stream (%.*s); %s",
		m.server.URL.Host, maxQuoted/4, m.server.line(failure.message), urlFix)
}

// drain reads to the end of a response, without which HTTP/1 cannot use the
// connection again. A server that keeps the response open is waited for once.
func (m *Model) drain(resp *http.Response, watchdog *time.Timer) {
	if m.lingers || resp.ProtoMajor > 1 {
		return
	}
	watchdog.Reset(drainGrace)
	_, _ = io.Copy(io.Discard, resp.Body)
	m.lingers = !watchdog.Stop()
}
