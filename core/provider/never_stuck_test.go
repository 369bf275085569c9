package provider_test

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
)

func anyReply(t *rapid.T) agenttest.Reply {
	pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	reply := agenttest.Reply{
		Reasoning: pick("reasoning", "", "", "Hm.", "poison"),
		Text: pick("text", "", " ", "Looking.", "poison", "<think>", "<|end|>", "<tool_call>{", `read_file(path="a")`,
			`<tool_call>{"name": "a b<c>", "arguments": {"poison": 1}}</tool_call>`),
		Stop:  event.Stop(pick("stop", "end", "end", "end", "length", "refusal")),
		NoIDs: rapid.Bool().Draw(t, "no IDs"),
	}
	for range rapid.IntRange(0, 3).Draw(t, "calls") {
		reply.Calls = append(reply.Calls, event.Call{
			ID:   pick("ID", "", "same", "functions.read:0"),
			Name: pick("name", "read_file", "read_file", "Read", "read_file</x>", "no such", "poison", strings.Repeat("n", 99)),
			Args: pick("args", `{"path":"a.txt"}`, `{"path":"a.png"}`, `{"path":"a.png",}`, `{"poison":1}`, "", "[]", "null", `{"path":`),
		})
	}
	return reply
}

// A pickyProvider refuses any request that holds one of some texts, and then
// applies the scripted server's own rules.
type pickyProvider struct {
	*agenttest.Server
	dislikes []string
	// names says whether a refusal quotes the text.
	names bool
}

func (p pickyProvider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	for _, text := range p.dislikes {
		if bytes.Contains(body, []byte(text)) {
			message := map[bool]string{true: "Unsupported: " + text, false: "Bad request"}[p.names]
			http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, message), http.StatusBadRequest)
			return
		}
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	p.Server.ServeHTTP(w, r)
}

func TestWhateverIsRepliedOrRefusedTheNextMessageIsAnswered(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	workspace := t.TempDir()
	for name, data := range map[string][]byte{"a.txt": []byte("poison\n"), "a.png": picture.Bytes()} {
		if err := os.WriteFile(filepath.Join(workspace, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const secondMessage, answer = "Now just answer.", "Here it is."
	dislikes := []string{"poison", "image/png", "stream_options", "cache_control", "prompt_cache_key", "thinkingConfig", "reasoning_content", "a_b"}

	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(rt *rapid.T) {
		replies := rapid.SliceOfN(rapid.Custom(anyReply), 1, 4).Draw(rt, "replies")
		picky := pickyProvider{
			dislikes: rapid.SliceOfN(rapid.SampledFrom(dislikes), 0, 3).Draw(rt, "dislikes"), names: rapid.Bool().Draw(rt, "names"),
			Server: agenttest.NewServer(agenttest.Reply{Forever: true, Compute: func(r agenttest.Request) (next agenttest.Reply) {
				if len(replies) == 0 || strings.Contains(r.LastUserText(), secondMessage) {
					return agenttest.Say(answer)
				}
				next, replies = replies[0], replies[1:]
				return next
			}}),
		}
		server := httptest.NewServer(picky)
		defer server.Close()
		options := core.Options{Workspace: workspace, Env: []string{"HOME=" + t.TempDir()}, Overrides: []string{
			"sandbox.mode=off", "agent.provider=corp", "agent.max_task_retries=0", "agent.checkpointing.enabled=false",
			fmt.Sprintf(`custom_providers=[{name="corp",model="m",base_url=%q,api_format=%q,supports_images=true,supports_reasoning=true}]`,
				server.URL, rapid.SampledFrom(formats).Draw(rt, "format")),
		}}
		_, _ = core.Run(t.Context(), options, "Look around.") // which may end in any way

		options.Resume = core.Latest
		if end, err := core.Run(t.Context(), options, secondMessage); err != nil || end.Result != answer {
			rt.Fatalf("got %+v and %v, and the server says %v", end, err, picky.Err())
		}
	})
}
