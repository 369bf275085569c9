package provider_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testllama"
)

var checkpoint = flag.String("checkpoint", os.Getenv("VTCODE_TEST_MODEL"), "the `folder` that holds a SmolLM2 model")

func TestATrainedModelReadsAFileAndAnswersFromIt(t *testing.T) {
	if testenv.Program(t, "llama-server"); *checkpoint == "" {
		testenv.Missing(t, "a SmolLM2 checkpoint in the folder $VTCODE_TEST_MODEL")
	}
	if !testenv.Offline(t, "-checkpoint="+*checkpoint) {
		return
	}
	model := testllama.Trained(t, *checkpoint)
	for name, flags := range map[string][]string{
		"vtcode reads the call":      nil, // The model's own template has no tools.
		"the server parses the call": {"--chat-template", testllama.ToolsTemplate},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := testllama.Serve(t, model, append(flags, "-c", "8192", "--temp", "0")...)
			workspace := t.TempDir()
			if err := os.WriteFile(filepath.Join(workspace, "README.md"), []byte("The password is marmalade.\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			end, err := core.Run(t.Context(), core.Options{
				Workspace: workspace, Env: []string{"HOME=" + t.TempDir()},
				// A model this small may run any command, so none is allowed.
				Overrides: []string{
					"agent.provider=llamacpp", "provider_overrides.llamacpp.base_url=" + address.String() + "/v1",
					"sandbox.mode=off", "permissions.deny=exec_command", "tools.max_tool_loops=3",
				},
			}, "Call read_file on README.md, and tell me the password in it.")
			if err != nil {
				t.Fatal(err)
			}
			expect(t, end.Result, "marmalade")
		})
	}
}
