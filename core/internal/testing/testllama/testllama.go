// Package testllama gives a test a real llama-server, on a tiny model with
// random weights to which a token is about a byte.
package testllama

import (
	"bytes"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

// Start runs llama-server until the test ends, and returns its address.
func Start(t *testing.T, window int, key string) *url.URL {
	program, dir := testenv.Program(t, "llama-server"), t.TempDir()
	model := filepath.Join(dir, "tiny.gguf")
	if out, err := exec.Command(testenv.Program(t, "python3"), testenv.Shared(t, "interop/tiny_gguf.py"), model).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := &url.URL{Scheme: "http", Host: free.Addr().String()}
	free.Close()

	var output bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, "-m", model, "--host", "127.0.0.1", "--port", address.Port(),
		"-c", strconv.Itoa(window), "-np", "1", "-t", "1", "--jinja", "--offline", "--api-key", key, "--seed", "3")
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + dir}, &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() { <-exited })
	for poll := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-exited:
			t.Fatalf("llama-server exited:\n%s", &output)
		case <-poll:
		}
		if resp, err := http.Get(address.String() + "/health"); err == nil {
			if resp.Body.Close(); resp.StatusCode == http.StatusOK {
				return address
			}
		}
	}
}
