package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// acceptRetry is the pause after a failure to accept, as for want of descriptors.
const acceptRetry = 100 * time.Millisecond

// Relay joins each connection that the listener takes to one from dial, until
// the listener is closed. The end of ctx closes the connections too.
func Relay(ctx context.Context, listener net.Listener, dial func() (net.Conn, error)) {
	accept(ctx, listener, func(client net.Conn) {
		defer client.Close()
		if server, err := dial(); err == nil {
			defer server.Close()
			join(ctx, client, server)
		}
	})
}

// accept serves each connection in a goroutine, until ctx ends or the listener closes.
func accept(ctx context.Context, listener net.Listener, serve func(net.Conn)) {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(acceptRetry)
			continue
		}
		go func() {
			defer crash.Recover(ctx)
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			serve(conn)
		}()
	}
}

// join copies both ways until both sides have finished, one fails or ctx ends.
// Between two TCP connections the bytes stay in the kernel.
func join(ctx context.Context, a, b net.Conn) {
	abort := func() {
		a.Close()
		b.Close()
	}
	defer context.AfterFunc(ctx, abort)()
	pass := func(to, from net.Conn) {
		defer crash.Recover(ctx)
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
			_ = half.CloseWrite() // the other direction learns of a failure itself
		} else {
			abort()
		}
	}
	var upload sync.WaitGroup
	upload.Go(func() { pass(b, a) })
	pass(a, b)
	upload.Wait()
}
