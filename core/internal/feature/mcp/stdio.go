package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/stdio"
)

const (
	maxMessage = 64 << 20
	// maxNoise is how many lines in a row may be something other than a message.
	maxNoise = 1000
	// writeTimeout bounds the wait for a server that has stopped reading.
	writeTimeout = 5 * time.Second
)

// launch starts a server's program. Calling cut stops it and its descendants.
func launch(ctx context.Context, c *Config, s config.MCPServer) (_ sdk.Transport, cut func(), err error) {
	env := stdio.Environment(stdio.Environment(c.Env(), map[string]string{projectVariable: c.Dir}), s.Env)
	spec, err := proc.Program(append([]string{s.Command}, s.Args...), fspath.From(c.Dir, s.Dir), env)
	if err != nil {
		return nil, nil, err
	}
	server, err := stdio.Serve(ctx, c.Launcher, spec, writeTimeout)
	if err != nil {
		return nil, nil, err
	}
	p := &program{Server: server, room: io.LimitedReader{R: server}}
	p.lines = bufio.NewReaderSize(&p.room, 64<<10)
	return p, sync.OnceFunc(func() {
		p.Close()
		p.Exits(farewell)
		p.Stop()
	}), nil
}

// A program is the connection to a running server. The SDK's own would end at
// the first line that is no message, and many servers print a banner or a log.
type program struct {
	*stdio.Server
	room  io.LimitedReader
	lines *bufio.Reader
	// batch is what is left of a line with several messages, as older versions allow.
	batch []json.RawMessage
}

func (p *program) Connect(context.Context) (sdk.Connection, error) { return p, nil }

func (*program) SessionID() string { return "" }

func (p *program) Read(context.Context) (jsonrpc.Message, error) {
	for range maxNoise {
		line, err := p.next()
		if err != nil {
			return nil, err
		}
		message, err := jsonrpc.DecodeMessage(line)
		var meant struct{ JSONRPC string }
		if err == nil || json.Unmarshal(line, &meant) == nil && meant.JSONRPC != "" {
			return message, err
		}
		if len(p.batch) == 0 {
			_ = json.Unmarshal(line, &p.batch) // otherwise it is noise
		}
	}
	return nil, errors.New("what it prints is not MCP")
}

func (p *program) next() (line []byte, err error) {
	if len(p.batch) > 0 {
		line, p.batch = p.batch[0], p.batch[1:]
		return line, nil
	}
	p.room.N = maxMessage
	switch line, err = p.lines.ReadBytes('\n'); {
	case !errors.Is(err, io.EOF):
		return line, err
	case p.room.N <= 0:
		return nil, fmt.Errorf("it sent a message of over %d MiB", maxMessage>>20)
	case len(line) > 0:
		return line, nil
	}
	return nil, p.Ending("it")
}

func (p *program) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if _, err = p.Server.Write(append(line, '\n')); err != nil && p.Exits(farewell) {
		return p.Ending("it")
	}
	return err
}
