//go:build unix

package run

import (
	"runtime"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

func (f *fixture) execWithDefaultWait(cmd string) event.Result {
	f.serverWait = 10 * time.Millisecond
	return f.prepare(execTool{f.Commands}, args{"cmd": cmd}).Run(f.t.Context(), nil)
}

func TestABuildIsWaitedForPastTheWaitForAServer(t *testing.T) {
	expect(t, newFixture(t, nil).execWithDefaultWait("echo compiling; sleep 0.3; echo built"), event.StatusSuccess, "exit_code: 0", "built")
}

func TestAServerOrAWatcherReturnsEarly(t *testing.T) {
	for _, says := range []string{"Local: http://localhost:5173/", "Found 0 errors. Watching for file changes."} {
		expect(t, newFixture(t, nil).execWithDefaultWait("echo '"+says+"'; read x <gate"), event.StatusSuccess, "still running", "a server")
	}
}

func TestASilentServerIsKnownByItsPort(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows who listens")
	}
	server := testenv.StrictProgram(t, "python3") + ` -c 'import socket; socket.create_server(("127.0.0.1", 0)).accept()'`
	expect(t, newFixture(t, nil).execWithDefaultWait(server), event.StatusSuccess, "still running", "a server")
}
