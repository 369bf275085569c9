package provider_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/provider"
)

// A mockCloud answers in any format at any path, and issues Google's tokens.
type mockCloud struct {
	root, home string

	mu       sync.Mutex
	requests []heard
}

type heard struct {
	uri, host string
	header    http.Header
	body      []byte
}

func newMockCloud(t *testing.T) *mockCloud {
	m := &mockCloud{home: t.TempDir()}
	script := agenttest.NewServer(agenttest.Reply{Text: "ok", Forever: true})
	m.root = strings.TrimSuffix(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token":"google-token","token_type":"Bearer","expires_in":3600}`)
			return
		}
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.requests = append(m.requests, heard{r.RequestURI, r.Host, r.Header.Clone(), body})
		m.mu.Unlock()
		if strings.HasSuffix(r.URL.Path, ":streamRawPredict") {
			r.URL.Path, body = "/messages", append([]byte(`{"model":"m",`), body[1:]...)
			r.Header.Set("Anthropic-Version", "2026-10-21")
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		script.ServeHTTP(w, r)
	})), "/v1")
	// With this file in place, nothing asks a metadata server for credentials.
	m.write(t, ".config/gcloud/application_default_credentials.json",
		`{"type":"authorized_user","client_id":"c","client_secret":"s","refresh_token":"r","token_uri":"`+m.root+`/token"}`)
	m.write(t, "bin/aws", `#!/bin/sh`+"\n"+`echo '{"Version":1,"AccessKeyId":"FROMCLI","SecretAccessKey":"aws-secret"}'`)
	m.write(t, "bin/az", "#!/bin/sh\necho entra-token")
	return m
}

func (m *mockCloud) write(t *testing.T, name, text string) {
	path := filepath.Join(m.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

// env returns the variables with ROOT standing for the mock's address. Its PATH
// holds none of the machine's own programs.
func (m *mockCloud) env(variables string) []string {
	return append(strings.Fields(strings.ReplaceAll(variables, "ROOT", m.root)), "HOME="+m.home, "PATH="+filepath.Join(m.home, "bin"))
}

func (m *mockCloud) choice(model, variables string) provider.Choice {
	return inEnvironment(config.Settings{Agent: config.Agent{DefaultModel: model}}, m.env(variables)...)
}

func (m *mockCloud) last() heard {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests[len(m.requests)-1]
}

func TestEachCloudWorksFromItsUsersVariables(t *testing.T) {
	for _, test := range []struct {
		model, variables string
		want             []string
	}{
		{"", "AWS_BEARER_TOKEN_BEDROCK=key ANTHROPIC_BEDROCK_BASE_URL=ROOT",
			[]string{"/anthropic/v1/messages", "Bearer key", `"model":"global.anthropic.claude-sonnet-5-5"`, "adaptive"}},
		{"us.anthropic.claude-haiku-4-5-20251001-v1:0", "CLAUDE_CODE_USE_BEDROCK=1 ANTHROPIC_API_KEY=vendors AWS_REGION=eu-west-1 AWS_ENDPOINT_URL_BEDROCK_RUNTIME=ROOT",
			[]string{"Credential=FROMCLI/", "/eu-west-1/bedrock/aws4_request", "budget_tokens", "!vendors"}},
		{"us.openai.gpt-6.1-sol", "CLAUDE_CODE_USE_BEDROCK=1 AWS_ACCESS_KEY_ID=ID AWS_SECRET_ACCESS_KEY=aws-secret AWS_BEDROCK_BASE_URL=ROOT/openai/v1",
			[]string{"/openai/v1/responses", "Credential=ID/", "!aws-secret"}},
		{"opus-4.8", "ANTHROPIC_VERTEX_PROJECT_ID=p CLOUD_ML_REGION=us-east5 ANTHROPIC_VERTEX_BASE_URL=ROOT/v1",
			[]string{"/v1/projects/p/locations/us-east5/publishers/anthropic/models/claude-opus-4-8:streamRawPredict", "Bearer google-token", "anthropic_version", `!"model"`}},
		{"", "GOOGLE_GENAI_USE_VERTEXAI=true GOOGLE_CLOUD_PROJECT=p GOOGLE_VERTEX_BASE_URL=ROOT",
			[]string{"/v1beta1/projects/p/locations/global/publishers/google/models/gemini-4-argon:streamGenerateContent?alt=sse", "Bearer google-token"}},
		{"mine", "AZURE_OPENAI_API_KEY=key AZURE_OPENAI_ENDPOINT=ROOT/", []string{"/openai/v1/responses", "Api-Key:[key]", `"model":"mine"`}},
		{"", "AZURE_OPENAI_ENDPOINT=ROOT", []string{"Bearer entra-token", "!Api-Key"}},
		{"", "ANTHROPIC_FOUNDRY_API_KEY=key AZURE_OPENAI_API_KEY=other ANTHROPIC_FOUNDRY_BASE_URL=ROOT/anthropic/",
			[]string{"/anthropic/v1/messages", "X-Api-Key:[key]", "!other"}},
	} {
		t.Run(test.variables[:12], func(t *testing.T) {
			m := newMockCloud(t)
			k, _ := talkTo(t, m.choice(test.model, test.variables))
			k.step()
			expect(t, fmt.Sprint(m.last().uri, m.last().header, string(m.last().body)), test.want...)
			if info := k.model.Info(); info.Price == (llm.Price{}) && test.model != "mine" {
				t.Errorf("%+v has no price", info)
			}
		})
	}
}

func TestACloudThatIsHalfSetUpSaysWhatIsMissing(t *testing.T) {
	m := newMockCloud(t)
	refused(t, m.choice("", "CLAUDE_CODE_USE_VERTEX=1"), "set GOOGLE_CLOUD_PROJECT")
	refused(t, m.choice("", "ANTHROPIC_VERTEX_PROJECT_ID=p GOOGLE_APPLICATION_CREDENTIALS="+m.home+"/bin/az"), "does not hold Google credentials")
	refused(t, m.choice("", "AZURE_OPENAI_API_KEY=key"), "set AZURE_OPENAI_ENDPOINT")
	refused(t, m.choice("", "AWS_BEARER_TOKEN_BEDROCK=key AWS_REGION=corp.test/"), "set AWS_REGION to a name")

	m.write(t, "bin/aws", "#!/bin/sh\necho 'The SSO session has expired' >&2; exit 1")
	k, _ := talkTo(t, m.choice("", "CLAUDE_CODE_USE_BEDROCK=1 ANTHROPIC_BEDROCK_BASE_URL=ROOT"))
	k.fails(llm.Permanent, "log in with the AWS CLI", "has expired")
}

func TestAKeyCommandRunsAgainOnlyWhenItsKeyIsRefused(t *testing.T) {
	m, server := newMockCloud(t), agenttest.NewServer(agenttest.Say("a"), agenttest.Say("b"), agenttest.Status(401, "expired"), agenttest.Say("c"))
	s := custom(serve(t, server), config.Profile{})
	s.CustomProviders[0].APIKeyCommand = `read -r n <runs; echo "${n}x" >runs; echo "key-${n}x"`
	c, hidden := inEnvironment(s, m.env("")...), ""
	c.Hide = func(secret string) { hidden += secret + " " }
	k, _ := talkTo(t, c)
	for range 3 {
		k.step()
	}
	var sent []string
	for _, r := range server.Requests() {
		sent = append(sent, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	}
	if strings.Join(sent, " ") != "key-x key-x key-x key-xx" || hidden != "key-x key-xx " {
		t.Errorf("sent %q and hid %q", sent, hidden)
	}

	s.CustomProviders[0].APIKeyCommand = "echo Your key is abc"
	k, _ = talkTo(t, inEnvironment(s, m.env("")...))
	k.fails(llm.Permanent, "api_key_command failed", "nothing else", "!abc")
}

func TestHeadersTakeVariablesAndStayOutOfErrors(t *testing.T) {
	server := agenttest.NewServer(agenttest.Say("a"), agenttest.Status(403, "No entry for team-secret-123"))
	s := builtIn("anthropic", "", serve(t, server))
	o := s.ProviderOverrides["anthropic"]
	o.Headers = map[string]string{"authorization": "Bearer ${TEAM_TOKEN}", "X-Team": "${TEAM:-blue}"}
	s.ProviderOverrides["anthropic"] = o
	refused(t, inEnvironment(s, ".TEAM_TOKEN=strangers"), "set TEAM_TOKEN")
	refused(t, inEnvironment(s, "TEAM_TOKEN=one\ntwo"), `"Authorization" has a line break`, "!one")

	k, _ := talkTo(t, inEnvironment(s, "TEAM_TOKEN=team-secret-123"))
	k.step()
	expect(t, fmt.Sprint(server.Requests()[0].Header), "Authorization:[Bearer team-secret-123]", "X-Team:[blue]", "!X-Api-Key")
	k.fails(llm.Permanent, "No entry", "!team-secret")
}

func TestAShortNameFindsTheModelAndItsProvider(t *testing.T) {
	c := inEnvironment(config.Settings{Agent: config.Agent{Provider: "openai", DefaultModel: "opus"}}, "OPENAI_API_KEY=a", "ANTHROPIC_API_KEY=b")
	c.AnyProvider = true
	m, notes := open(t, c)
	expect(t, m.Info().Provider+" "+notes, "anthropic ", `"opus" is taken to mean claude-opus-`)

	c.Env = append(c.Env, "OPENAI_BASE_URL="+unused)
	if m, _ := open(t, c); m.Info().Provider != "openai" {
		t.Errorf("the conversation left its gateway for %s", m.Info().Provider)
	}
}

func TestAnthropicIsAskedAboutAModelThatTheCatalogLacks(t *testing.T) {
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/models/claude-opus-9" {
			_ = json.NewEncoder(w).Encode(map[string]int{"max_input_tokens": 3_000_000, "max_tokens": 300_000})
		}
	}))
	m, notes := open(t, choose(builtIn("anthropic", "claude-opus-9", url)))
	if expect(t, notes, "taken to be like claude-opus-"); m.Info().Window != 3_000_000 || m.Info().MaxOutput != 300_000 || m.Info().Price.Input == 0 {
		t.Errorf("got %+v", m.Info())
	}
}

func TestABudgetNeedsAPrice(t *testing.T) {
	s := custom(unused, config.Profile{})
	s.Agent.Harness.MaxBudgetUSD = 1
	refused(t, choose(s), "set input_price and output_price for corp")
	s.CustomProviders[0].Prices = config.Prices{InputPrice: 1, OutputPrice: 2}
	if m, _ := open(t, choose(s)); m.Info().Price != (llm.Price{Input: 1, Output: 2}) {
		t.Errorf("got %+v", m.Info().Price)
	}
}
