package provider_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testllama"
	"github.com/vtcode-go/vtcode/core/llm"
)

// localServer serves documents by path. Once the path load has been asked for,
// those under "loaded" take precedence.
func localServer(t *testing.T, load string, documents map[string]string) string {
	var loaded atomic.Bool
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		loaded.CompareAndSwap(false, r.URL.Path == load)
		document, ok := documents["loaded"+r.URL.Path]
		if !ok || !loaded.Load() {
			document, ok = documents[r.URL.Path]
		}
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, document)
	}))
}

func TestOllamaLoadsItsModelToLearnTheWindow(t *testing.T) {
	url := localServer(t, "/api/generate", map[string]string{
		"/v1/models":    `{"data":[{"id":"nomic-embed-text:latest"},{"id":"qwen:latest"}]}`,
		"/api/show":     `{"capabilities":["completion","tools","vision"]}`,
		"/api/ps":       `{"models":[]}`,
		"loaded/api/ps": `{"models":[{"name":"other:latest","context_length":999},{"name":"qwen:latest","context_length":4096}]}`,
	})
	m, notes := open(t, choose(builtIn("ollama", "", url)))
	expect(t, notes, `using "qwen:latest"`, "only 4096", "OLLAMA_CONTEXT_LENGTH")
	if got := m.Info(); got.Window != 4096 || got.MaxOutput != 1024 || !got.Images || !got.Tools || got.Efforts != nil {
		t.Errorf("got %+v", got)
	}

	s := builtIn("ollama", "qwen", url)
	s.ProviderOverrides["ollama"] = config.ProviderOverride{BaseURL: url, ContextWindow: 100000}
	k := newTalk(t, s)
	k.req.System = strings.Repeat("Be brief. ", 2000)
	k.fails(llm.Permanent, "window of 4096", "OLLAMA_CONTEXT_LENGTH")
}

func TestLMStudioLoadsItsModelToLearnTheWindow(t *testing.T) {
	m, notes := open(t, choose(builtIn("lmstudio", "m", localServer(t, "/v1/completions", map[string]string{
		"/api/v0/models":       `{"data":[{"id":"m","type":"vlm","max_context_length":131072}]}`,
		"loaded/api/v0/models": `{"data":[{"id":"m","type":"vlm","loaded_context_length":32768}]}`,
	}))))
	if got := m.Info(); got.Window != 32768 || !got.Images || notes != "" {
		t.Errorf("got %+v and %q", got, notes)
	}
}

func TestALocalServerThatSaysLittle(t *testing.T) {
	url := localServer(t, "", map[string]string{"/v1/models": `{"data":null}`})
	refused(t, choose(builtIn("llamacpp", "", url)), "has no model")
	_, notes := open(t, choose(builtIn("llamacpp", "m", url)))
	expect(t, notes, "128000 tokens are assumed; set provider_overrides.llamacpp.context_window")
	refused(t, choose(builtIn("llamacpp", "", localServer(t, "", map[string]string{"/v1/models": "<html>"}))), "base_url")
}

// forcing is a proxy that adds a tool_choice to requests which have none.
func forcing(target *url.URL, choice string) http.Handler {
	return &httputil.ReverseProxy{Transport: &http.Transport{DisableKeepAlives: true}, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		body, _ := io.ReadAll(r.In.Body)
		if !bytes.Contains(body, []byte(`"tool_choice"`)) {
			body = append([]byte(`{"tool_choice":`+choice+","), body[1:]...)
		}
		r.Out.Body, r.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}}
}

func TestLlamaServer(t *testing.T) {
	address := testllama.Start(t, 4096, testKey)
	for _, format := range formats[:3] {
		t.Run(string(format), func(t *testing.T) {
			choice := `"required"`
			if format == event.FormatMessages {
				choice = `{"type":"any"}`
			}
			k := newTalk(t, custom(serve(t, forcing(address, choice)), config.Profile{APIFormat: string(format)}))
			first := k.step()
			if calls := first.Calls(); len(calls) == 0 || calls[0].Name != "look" || !strings.Contains(calls[0].Args, `"deep"`) {
				t.Fatalf("got %+v", first)
			}
			// A token is a byte here, so the count shows that the result arrived.
			const padding = 1000
			k.req.Messages[2].Results[0].Text = strings.Repeat("x", padding)
			k.req.NoTools = true
			if second := k.step(); second.Usage.Input < first.Usage.Input+padding || second.Text() != k.shown[false] {
				t.Errorf("got %+v after %+v", second, first)
			}
			k.req.System = strings.Repeat("x", 5000)
			k.fails(llm.TooLong, "4096")
		})
	}
	t.Run("as a built-in provider", func(t *testing.T) {
		s := builtIn("llamacpp", "", address.String()+"/v1")
		s.ProviderOverrides["llamacpp"] = config.ProviderOverride{BaseURL: address.String() + "/v1", APIKeyEnv: "LLAMA_KEY"}
		k := newTalk(t, s)
		if got := k.model.Info(); got.Model != "tiny.gguf" || got.Window != 4096 {
			t.Errorf("got %+v", got)
		}
		// The server closes a connection after a stream without saying that it will.
		k.req.Tools = nil
		for range 5 {
			if _, err := k.try(); err != nil {
				t.Fatal(err)
			}
		}
		k.req.System = strings.Repeat("x", 5000)
		k.fails(llm.Permanent, "restart llama-server with -c")

		newTalk(t, builtIn("llamacpp", "", address.String()+"/v1")).fails(llm.Permanent, "HTTP 401", "api_key_env")
	})
}
