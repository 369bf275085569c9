package acp_test

import (
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/vtcode-go/vtcode/core/unstable"
)

func TestAnEditorThatHangsUpIsNoFailure(t *testing.T) {
	for cause, want := range map[error]error{syscall.EPIPE: nil, syscall.ENOSPC: syscall.ENOSPC} {
		open, held := io.Pipe()
		closed, out := io.Pipe()
		closed.CloseWithError(cause)
		in := io.MultiReader(strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1}}`+"\n"), open)
		if err := unstable.ServeACP(t.Context(), in, out, unstable.ACPConfig{}); !errors.Is(err, want) {
			t.Errorf("after %v: got %v, want %v", cause, err, want)
		}
		held.Close()
	}
}
