package provider_test

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testllama"
)

var checkpoint = flag.String("checkpoint", os.Getenv("VTCODE_TEST_MODEL"), "the `folder` that holds a SmolLM2 model")

// The prompt is short and offers one tool, since a model this small gets lost in a session's own.
func TestATrainedModelReadsAFileAndAnswersFromIt(t *testing.T) {
	if testenv.StrictProgram(t, "llama-server"); *checkpoint == "" {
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
			address := testllama.Serve(t, model, append(flags, "-c", "2048", "--temp", "0")...)
			k := newTalk(t, builtIn("llamacpp", "", address.String()+"/v1"))
			k.req.System, k.req.MaxOutput, k.req.Tools = "You are a coding agent.", 48, []event.ToolSpec{prompts.Tool("read_file")}
			k.req.Messages[0].Parts[0].Text = "Call read_file on README.md, and tell me the password in it."
			reply := k.step()
			calls := reply.Calls()
			if len(calls) == 0 || calls[0].Name != "read_file" {
				t.Fatalf("the reply is %+v", reply.Parts)
			}
			expect(t, calls[0].Args, "README.md")
			if flags != nil {
				return // With a template that it was not trained on, the model only calls again.
			}

			k.req.Messages[2].Results[0].Text = "The password is marmalade."
			expect(t, fmt.Sprintf("%+v", k.step().Parts), "marmalade")
		})
	}
}
