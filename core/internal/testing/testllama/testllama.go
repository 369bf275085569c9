// Package testllama gives a test a real llama-server, on a tiny model with random
// weights or on a small trained one.
package testllama

import (
	"bytes"
	_ "embed"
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

// ToolsTemplate is a chat template for SmolLM2 whose calls llama-server can parse.
//
//go:embed tools.jinja
var ToolsTemplate string

// Start serves random weights, to which a token is about a byte, until the test
// ends. It returns the server's address.
func Start(t *testing.T, window int, key string) *url.URL {
	testenv.StrictProgram(t, "llama-server")
	model := filepath.Join(t.TempDir(), "tiny.gguf")
	if out, err := exec.Command(testenv.StrictProgram(t, "python3"), testenv.Shared(t, "interop/tiny_gguf.py"), model).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return Serve(t, model, "-c", strconv.Itoa(window), "--api-key", key, "--seed", "3")
}

// Trained returns a model file made from the SmolLM2 checkpoint in a folder.
func Trained(t *testing.T, folder string) string {
	quantize, dir := testenv.StrictProgram(t, "llama-quantize"), t.TempDir()
	whole, small := filepath.Join(dir, "whole.gguf"), filepath.Join(dir, "smollm2.gguf")
	if err := convert(folder, whole); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(quantize, whole, small, "Q8_0").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return small
}

// Serve runs llama-server on a model file until the test ends, and returns its address.
func Serve(t *testing.T, model string, flags ...string) *url.URL {
	program, dir := testenv.StrictProgram(t, "llama-server"), t.TempDir()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := &url.URL{Scheme: "http", Host: free.Addr().String()}
	free.Close()

	var output bytes.Buffer
	flags = append(flags, "-m", model, "--host", "127.0.0.1", "--port", address.Port(), "-np", "1", "-t", "1", "--jinja", "--offline")
	cmd := exec.CommandContext(t.Context(), program, flags...)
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
			resp.Body.Close()
			if resp.StatusCode == http.StatusOK {
				return address
			}
		}
	}
}
