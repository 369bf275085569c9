package provider_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
)

func TestASessionMasksKeysFromCommandsAndHeadersAndTakesAShortName(t *testing.T) {
	const fromCommand, inHeader = "minted-0123456789", "header-0123456789"
	server := agenttest.NewServer(agenttest.Call("read_file", `{"path":"a.txt"}`), agenttest.Say("Done."))
	workspace := t.TempDir()
	if err := os.WriteFile(filepath.Join(workspace, "a.txt"), []byte("kept "+fromCommand+" "+inHeader), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := core.Open(t.Context(), core.Options{
		Workspace: workspace, Env: []string{"HOME=" + t.TempDir(), "ANTHROPIC_BASE_URL=" + serve(t, server), "TEAM_TOKEN=" + inHeader},
		Overrides: []string{
			"sandbox.mode=off", "provider_overrides.anthropic.api_key_command=echo " + fromCommand,
			`provider_overrides.anthropic.headers.X-Team="${TEAM_TOKEN}"`,
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for _, typed := range []string{"/model opus", "Read it."} {
		if _, err := s.Run(t.Context(), core.Typed{Text: typed}); err != nil {
			t.Fatal(err)
		}
	}
	last := server.Requests()[1]
	expect(t, last.Header.Get("X-Api-Key")+last.Header.Get("X-Team"), fromCommand+inHeader)
	expect(t, string(last.Body), `"model":"claude-opus-`, "kept", "!"+fromCommand, "!"+inHeader)
}
