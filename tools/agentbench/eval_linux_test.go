package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func needPython(t *testing.T) {
	t.Helper()
	if os.Getenv("VTCODE_TEST_STRICT") != "1" {
		t.Skip("this test uses python3, and runs with VTCODE_TEST_STRICT=1")
	}
}

func TestEachHiddenTestFailsUntilItsTaskIsSolved(t *testing.T) {
	needPython(t)
	for _, task := range tasks() {
		s := &subject{bench: &bench{options: options{timeout: time.Minute}}, repo: t.TempDir(), environ: os.Environ()}
		for code, want := range map[string]bool{task.files["lib.py"]: false, task.solution: true} {
			if err := os.WriteFile(filepath.Join(s.repo, "lib.py"), []byte(code), 0o600); err != nil {
				t.Fatal(err)
			}
			if s.passes(t.Context(), task) != want {
				t.Errorf("%s: want a pass to be %v for\n%s", task.name, want, code)
			}
		}
	}
}

func TestAnAgentThatOnlyTalksHasAFalseSuccess(t *testing.T) {
	needPython(t)
	endpoint := startServer()
	defer endpoint.Close()
	socket, stop, err := startRelay(endpoint.URL+"/v1", "key")
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	t.Setenv(relayVariable, socket)
	self, _ := os.Executable()
	b, err := newBench(options{vtcode: self, timeout: time.Minute, eval: endpoint.URL, tasks: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer b.close()
	var out strings.Builder
	err = b.evaluate(t.Context(), []agent{{name: "talker", env: []string{"FAKE_AGENT_URL={url}"}}}, &out)
	want := fmt.Sprintf("talker 0/2 0-66%% 2 0 0 2 0 %d %d", 2*inputTokens, 2*outputTokens)
	if got := strings.Join(strings.Fields(out.String()), " "); err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
