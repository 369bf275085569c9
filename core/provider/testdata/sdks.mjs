// Sends, through a vendor's own SDK, the request that vtcode sent. The SDK reads
// its address and credentials from the environment, as it would for a user.
//
//   node sdks.mjs CLIENT MODEL < request.json    sends the request
//   node sdks.mjs CLIENT                         prints the client's address, and sends nothing
import { readFileSync } from "node:fs";

const [name, model] = process.argv.slice(2);

// Google's clients get the token that the mock would issue, so that they look for no other.
async function googleClient() {
  const { OAuth2Client } = await import("google-auth-library");
  const client = new OAuth2Client({ quotaProjectId: process.env.GOOGLE_CLOUD_QUOTA_PROJECT });
  client.setCredentials({ access_token: "google-token" });
  return client;
}

const messages = (client) => ({ url: client.baseURL, send: (body) => client.messages.create({ ...body, model }) });
const responses = (client) => ({ url: client.baseURL, send: (body) => client.responses.create(body) });

const clients = {
  async "bedrock-messages"() {
    const { AnthropicBedrock, AnthropicBedrockMantle } = await import("@anthropic-ai/bedrock-sdk");
    // The first client knows the host, and the second speaks the Messages API on it.
    return messages(new AnthropicBedrockMantle({ baseURL: `${new AnthropicBedrock().baseURL}/anthropic` }));
  },
  async "bedrock-responses"() {
    const { OpenAI } = await import("openai");
    const { bedrock } = await import("openai/providers/bedrock/aws");
    return responses(new OpenAI({ provider: bedrock({ endpoint: "runtime" }) }));
  },
  async "vertex-messages"() {
    const { AnthropicVertex } = await import("@anthropic-ai/vertex-sdk");
    return messages(new AnthropicVertex({ authClient: await googleClient() }));
  },
  async "vertex-gemini"() {
    const { GoogleGenAI } = await import("@google/genai");
    const client = new GoogleGenAI({ googleAuthOptions: { authClient: await googleClient() } });
    const send = ({ contents, generationConfig, ...rest }) =>
      client.models.generateContentStream({ model, contents, config: { ...generationConfig, ...rest } });
    return { url: client.apiClient.getBaseUrl(), send };
  },
  async "azure-messages"() {
    const { AnthropicFoundry } = await import("@anthropic-ai/foundry-sdk");
    return messages(new AnthropicFoundry());
  },
  async "azure-responses"() {
    const { AzureOpenAI } = await import("openai");
    // The v1 API takes no version.
    return responses(new AzureOpenAI({ apiVersion: "v1", baseURL: `${process.env.AZURE_OPENAI_ENDPOINT}openai/v1` }).withOptions({ fetch: withoutQuery }));
  },
  // Prints the signature that AWS's signer gives a request that vtcode signed.
  async signature() {
    const { SignatureV4 } = await import("@smithy/signature-v4");
    const { Hash } = await import("@smithy/hash-node");
    const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN: sessionToken } = process.env;
    const signer = new SignatureV4({
      service: "bedrock", region: process.env.AWS_REGION, applyChecksum: false,
      credentials: { accessKeyId, secretAccessKey, sessionToken }, sha256: Hash.bind(null, "sha256"),
    });
    const { date, ...request } = JSON.parse(readFileSync(0, "utf8"));
    const signed = await signer.sign({ method: "POST", ...request }, { signingDate: new Date(date) });
    return { url: signed.headers.authorization };
  },
};

const withoutQuery = (url, options) => fetch(String(url).split("?")[0], options);

const client = await clients[name]();
if (model) {
  for await (const _ of await client.send(JSON.parse(readFileSync(0, "utf8"))));
} else {
  console.log(client.url);
}
