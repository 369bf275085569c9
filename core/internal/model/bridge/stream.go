package bridge

import (
	"errors"
	"fmt"
	"io"

	"github.com/sourcegraph/jsonrpc2"
)

// A stream is a child's messages, bounded in size.
type stream struct {
	jsonrpc2.ObjectStream
	child *Child
	room  *io.LimitedReader
}

func newStream(c *Child) *stream {
	s := &stream{child: c, room: &io.LimitedReader{R: c.server}}
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{s.room, c.server}
	s.ObjectStream = jsonrpc2.NewPlainObjectStream(pipes)
	if c.Framed {
		s.ObjectStream = jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{})
	}
	return s
}

func (s *stream) ReadObject(v any) error {
	s.room.N = maxMessage
	err := s.ObjectStream.ReadObject(v)
	if err != nil && s.room.N <= 0 {
		err = fmt.Errorf("it is over %d MiB", maxMessage>>20)
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.ErrClosedPipe) {
		s.child.mu.Lock()
		defer s.child.mu.Unlock()
		s.child.garbled = err
	}
	return err
}
