package provider_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/provider"
)

var nodeModules = flag.String("node-modules", os.Getenv("VTCODE_TEST_NODE_MODULES"), "the `folder` that holds the vendors' SDKs")

func TestEachCloudGetsWhatItsVendorsSDKWouldSend(t *testing.T) {
	if _, err := os.Stat(filepath.Join(*nodeModules, "@anthropic-ai/vertex-sdk")); err != nil {
		testenv.Missing(t, "the vendors' SDKs in $VTCODE_TEST_NODE_MODULES")
	}
	node := testenv.StrictProgram(t, "node")
	if !testenv.Offline(t, "-node-modules="+*nodeModules) {
		return
	}
	m := newMockCloud(t)
	script, err := os.ReadFile("testdata/sdks.mjs")
	if m.write(t, "sdks.mjs", string(script)); err != nil || os.Symlink(*nodeModules, filepath.Join(m.home, "node_modules")) != nil {
		t.Fatal("cannot set the script up:", err)
	}
	sdk := func(t *testing.T, variables string, input []byte, args ...string) string {
		cmd := exec.CommandContext(t.Context(), node, append([]string{"--no-warnings", "sdks.mjs"}, args...)...)
		cmd.Dir, cmd.Env, cmd.Stdin = m.home, m.env(variables+" AWS_EC2_METADATA_DISABLED=true METADATA_SERVER_DETECTION=none"), bytes.NewReader(input)
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return strings.TrimSpace(string(output))
	}

	const awsKeys = "CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=eu-west-1 AWS_ACCESS_KEY_ID=ID AWS_SECRET_ACCESS_KEY=secret AWS_SESSION_TOKEN=session"
	const claudeOnVertex, geminiOnVertex = "ANTHROPIC_VERTEX_PROJECT_ID=p GOOGLE_CLOUD_QUOTA_PROJECT=q", "GOOGLE_GENAI_USE_VERTEXAI=true GOOGLE_CLOUD_PROJECT=p"
	for _, test := range []struct {
		client, model, account, mock string
		// places choose the cloud's own hosts, which are compared and never contacted.
		places []string
	}{
		{"bedrock-messages", "", "AWS_BEARER_TOKEN_BEDROCK=key AWS_REGION=us-west-2", "ANTHROPIC_BEDROCK_BASE_URL=ROOT", []string{""}},
		{"bedrock-responses", "global.openai.gpt-6.1-sol", awsKeys, "AWS_BEDROCK_BASE_URL=ROOT/openai/v1", []string{""}},
		{"vertex-messages", "", claudeOnVertex, "CLOUD_ML_REGION=us-east5 ANTHROPIC_VERTEX_BASE_URL=ROOT/v1",
			[]string{"CLOUD_ML_REGION=global", "CLOUD_ML_REGION=eu", "CLOUD_ML_REGION=us-east5"}},
		{"vertex-gemini", "", geminiOnVertex, "GOOGLE_CLOUD_LOCATION=us-central1 GOOGLE_VERTEX_BASE_URL=ROOT",
			[]string{"GOOGLE_CLOUD_LOCATION=global", "GOOGLE_CLOUD_LOCATION=us-central1"}},
		{"azure-messages", "", "ANTHROPIC_FOUNDRY_API_KEY=key", "ANTHROPIC_FOUNDRY_BASE_URL=ROOT/anthropic/", []string{"ANTHROPIC_FOUNDRY_RESOURCE=corp"}},
		{"azure-responses", "", "AZURE_OPENAI_API_KEY=key", "AZURE_OPENAI_ENDPOINT=ROOT/", nil},
	} {
		t.Run(test.client, func(t *testing.T) {
			variables := test.account + " " + test.mock
			k, _ := talkTo(t, m.choice(test.model, variables))
			k.step()
			ours := m.last()
			sdk(t, variables, ours.body, test.client, k.model.Info().Model)
			if diff := cmp.Diff(m.last().essence(t), ours.essence(t)); diff != "" {
				t.Errorf("-SDK +vtcode:\n%s", diff)
			}
			if signature := ours.header.Get("Authorization"); strings.HasPrefix(signature, "AWS4") {
				if want := sdk(t, variables, ours.signedPart(t), "signature"); signature != want {
					t.Errorf("got  %s\nwant %s", signature, want)
				}
			}
			for _, place := range test.places {
				model, _ := open(t, m.choice(test.model, test.account+" "+place))
				if want, err := url.Parse(sdk(t, test.account+" "+place, nil, test.client)); err != nil || model.(provider.Model).Host != want.Host {
					t.Errorf("%s: got %s, want %v", place, model.(provider.Model).Host, want)
				}
			}
		})
	}
}

// essence returns a request without what only describes its client or its moment.
func (h heard) essence(t *testing.T) map[string]any {
	var body map[string]any
	if err := json.Unmarshal(h.body, &body); err != nil {
		t.Fatal(err)
	}
	if system, ok := body["systemInstruction"].(map[string]any); ok {
		delete(system, "role") // which is optional
	}
	essence := map[string]any{"address": h.uri, "body": body}
	incidental := regexp.MustCompile(`^(Accept|User-Agent|Connection|Content-Length|Sec-Fetch|X-Stainless|X-Goog-Api-Client|X-Amz-Date|X-Amz-Content-Sha256)`)
	for name, values := range h.header {
		if !incidental.MatchString(name) {
			essence[name] = regexp.MustCompile(`/\d{8}/|, SignedHeaders.*`).ReplaceAllString(values[0], "")
		}
	}
	return essence
}

// signedPart returns what an AWS signature covers, as the script reads it.
func (h heard) signedPart(t *testing.T) []byte {
	headers := map[string]string{}
	signed := regexp.MustCompile(`SignedHeaders=([^,]+)`).FindStringSubmatch(h.header.Get("Authorization"))[1]
	for name := range strings.SplitSeq(signed, ";") {
		headers[name] = h.header.Get(name)
	}
	headers["host"] = h.host
	date, err := time.Parse("20060102T150405Z", h.header.Get("X-Amz-Date"))
	if err != nil {
		t.Fatal(err)
	}
	data, _ := json.Marshal(map[string]any{"path": h.uri, "headers": headers, "body": string(h.body), "date": date})
	return data
}
