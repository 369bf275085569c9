package wire_test

import (
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/llm"
)

func said(message string) string { return `{"error":{"message":"` + message + `"}}` }

func TestRefusalsNameTheirCauseAndFix(t *testing.T) {
	for _, test := range []struct {
		status int
		body   string
		fault  llm.Fault
		want   string
	}{
		{401, said("Incorrect API key provided: " + testKey + "."), llm.Permanent, "acme: Incorrect API key provided: [redacted key] (HTTP 401); check the key in ACME_KEY"},
		{400, `[{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`, llm.Permanent, "ACME_KEY"},
		{400, `{"code":"Client specified an invalid argument","error":"Incorrect API key provided"}`, llm.Permanent, "ACME_KEY"},
		{404, `{"type":"error","error":{"type":"not_found_error","message":"model: m"}}`, llm.Permanent, `--model ("vtcode models"`},
		{400, said("m is not a valid model ID"), llm.Permanent, "--model"},
		{404, "404 page not found\n", llm.Permanent, "404 page not found (HTTP 404); check base_url"},
		{429, `{"error":{"message":"You exceeded your quota.","type":"insufficient_quota"}}`, llm.Permanent, "add credit"},
		{413, "<html>", llm.TooLarge, "HTTP 413"},
		{400, said("Request payload size exceeds the limit: 20971520 bytes."), llm.TooLarge, "payload"},
		{429, `{"error":{"message":"Over the cap.","details":{"error_code":"enforced_spend_limit_reached"}}}`, llm.Permanent, "enforced_spend_limit_reached: Over the cap"},
		{429, said("Quota exceeded for metric: x, limit: 0, model: m"), llm.Permanent, "turn on billing"},
		{429, `{"error":{"message":"Quota.","details":[{"violations":[{"quotaId":"RequestsPerDayPerModel"}]}]}}`, llm.Permanent, "no quota left"},
		{402, "", llm.Permanent, "Payment Required"},
		{429, said("Slow down."), llm.Transient, "Slow down (HTTP 429)"},
		{429, said("Too many compaction requests."), llm.Transient, "compaction"},
		{409, said("Lock timeout."), llm.Transient, "HTTP 409"},
		{400, `{"error":{"message":"Failed to call a function.","code":"tool_use_failed"}}`, llm.Transient, "call a function"},
		{529, said("Overloaded"), llm.Transient, "Overloaded"},
		{502, "<html><body>Bad gateway</body></html>", llm.Transient, "web page (HTTP 502)"},
		{400, said("messages.1.content.0: Invalid `signature` in `thinking` block"), llm.StaleReasoning, "signature"},
		{400, `{"error":{"message":"Could not verify.","code":"invalid_encrypted_content"}}`, llm.StaleReasoning, "verify"},
		{400, said("Corrupted thought signature."), llm.StaleReasoning, "Corrupted"},
		{404, said("Item with id 'rs_1' not found."), llm.StaleReasoning, "rs_1"},
		{422, `{"object":"error","message":{"detail":[{"msg":"Extra inputs"}]}}`, llm.Permanent, "Extra inputs"},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, llm.TooLong, "too long"},
		{400, said(`a\u001b[2J\r\nb\u202e`), llm.Permanent, "acme: a [2J b (HTTP 400)"},
		{400, said(strings.Repeat("é", 5000)), llm.Permanent, " " + strings.Repeat("é", 400) + " (HTTP"},
		{200, "<!DOCTYPE html>\n<p>Sign in</p>\n", llm.Permanent, "not answer with an event stream (the answer is a web page); check base_url"},
		{200, `{"status":"ok","error":null}`, llm.Permanent, "not answer with an event stream"},
		{200, `{"error":{"type":"overloaded_error","message":"Overloaded"}}`, llm.Transient, "Overloaded"},
	} {
		t.Run(test.want[:min(len(test.want), 30)], func(t *testing.T) {
			f := newFake(inChat).answering(test.body)
			f.status = test.status
			_, err := f.ask()
			expect(t, failure(t, err, test.fault).Message, test.want)
		})
	}
}

func TestOverflowIsKnownUnderAnyStatus(t *testing.T) {
	for _, phrase := range []string{
		"Prompt is too long", "prompt too long", "exceeds the context window", "model's maximum context length", "maximum prompt length",
		"input token count", "available context size", "configured context size", "Input is too long", "exceed context limit",
		"tokens to keep from the initial prompt is greater than the context length", "Please reduce the length of the messages",
	} {
		for _, status := range []int{200, 400, 503} {
			f := newFake(inChat).answering(said(phrase + ": 9000 > 8192"))
			f.status = status
			_, err := f.ask()
			expect(t, failure(t, err, llm.TooLong).Message, "8192")
		}
	}
}

func TestTheWaitThatAProviderAsksForIsPassedOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, test := range []struct {
			header, value, body string
			want                time.Duration
		}{
			{"Retry-After", "7", "", 7 * time.Second},
			{"Retry-After", "Sat, 01 Jan 2000 00:01:30 GMT", "", 90 * time.Second},
			{"Retry-After", "Fri, 31 Dec 1999 00:00:00 GMT", "", 0},
			{"Retry-After", "-3", "", 0},
			{"Retry-After", "NaN", "", 0},
			{"Retry-After", "99999999999999", "", 365 * 24 * time.Hour},
			{"Retry-After-Ms", "250", "", 250 * time.Millisecond},
			{"Anthropic-Ratelimit-Unified-Reset", "946685400", "", 10 * time.Minute},
			{"X-Ratelimit-Reset-Tokens", "6m", "", 0},
			{"X-Ratelimit-Reset-Requests", "6m", "", 6 * time.Minute},
			{"Other", "", `{"error":{"resets_in_seconds":1200}}`, 20 * time.Minute},
			{"Other", "", `{"error":{"metadata":{"headers":{"X-RateLimit-Reset":"946684860000"}}}}`, time.Minute},
			{"Other", "", said("Please try again in 7m12.5s. Need more?"), 432500 * time.Millisecond},
			{"Other", "", `{"error":{"details":[{"reason":"x"},{"retryDelay":"41s"}]}}`, 41 * time.Second},
		} {
			f := newFake(inChat).answering(test.body)
			f.status = 429
			if test.header == "Retry-After-Ms" {
				f.header.Set("Retry-After", "1") // the same wait, rounded up
			}
			f.header.Set(test.header, test.value)
			f.header.Set("X-Ratelimit-Remaining-Requests", "0")
			_, err := f.ask()
			if got := failure(t, err, llm.Transient).RetryAfter; got != test.want {
				t.Errorf("%+v: got %v", test, got)
			}
		}
	})
}

func TestOnlyAProvidersOwnTroubleIsAnOutage(t *testing.T) {
	for status, want := range map[int]bool{429: true, 502: true, 503: true, 529: true, 402: true, 500: false, 408: false, 400: false, 401: false} {
		f := newFake(inChat)
		f.status = status
		_, err := f.ask()
		if failed, _ := errors.AsType[*llm.Error](err); failed.Unavailable != want {
			t.Errorf("%d: got %+v", status, failed)
		}
	}
}

func TestAKeyWithNoBillingIsPointedToTheFreeModel(t *testing.T) {
	for free, want := range map[string]string{"flash": "flash", "m": ""} {
		f := newFake(inGemini, with(wire.Quirks{FreeModel: free})).answering(said("Quota exceeded for metric: generate_content_free_tier_requests, limit: 0"))
		f.status = 429
		_, err := f.ask()
		if got := failure(t, err, llm.Permanent).Instead; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAProviderThatSaysWhetherToRetryIsObeyed(t *testing.T) {
	for _, test := range []struct {
		status      int
		retry, body string
		want        llm.Fault
	}{
		{500, "false", "", llm.Permanent}, {429, "false", "", llm.Permanent}, {400, "true", "", llm.Transient},
		{400, "false", said("prompt is too long"), llm.TooLong},
	} {
		f := newFake(inChat).answering(test.body)
		f.status = test.status
		f.header.Set("X-Should-Retry", test.retry)
		_, err := f.ask()
		failure(t, err, test.want)
	}
}

func TestALocalServerIsNotSentWhatItWouldTruncate(t *testing.T) {
	f := newFake(inChat, func(c *wire.Config) { c.Window = 1000 }).answering(samples[inChat].end)
	f.server.Widen = "raise it"
	long := strings.Repeat("word ", 1000)
	_, err := f.stream(offer(user(long)))
	expect(t, failure(t, err, llm.Permanent).Message, "window of 1000; raise it")
	_, err = f.stream(offer(after(foreign("a"), text(long))...))
	if failure(t, err, llm.TooLong); f.sent.Len() > 0 {
		t.Error("a request was sent")
	}

	image := event.Image{MediaType: "image/png", Data: []byte(long)}
	history := after(foreign("a"), event.Part{Kind: event.PartImage, Image: &image})
	history[2].Results[0].Images = []event.Image{image}
	if _, err := f.stream(offer(history...)); err != nil {
		t.Errorf("images were counted as text: %v", err)
	}
}

func FuzzFailure(f *testing.F) {
	f.Add(`[{"error":{"code":429,"message":"a","metadata":{"raw":"b"},"details":[{"retryDelay":"1s"}]}}]`)
	f.Add(`{"error":"` + testKey + `\n","detail":[1]}`)
	f.Fuzz(func(t *testing.T, body string) {
		m := newFake(inChat).answering(body)
		m.status = 400
		_, err := m.ask()
		expect(t, err.Error(), "acme: ", "!\n", "!\x1b", "!"+testKey)
	})
}

type failing struct{ err error }

func (f failing) RoundTrip(*http.Request) (*http.Response, error) { return nil, f.err }

func TestAnUnknownHostIsRetriedOnlyIfItOnceAnswered(t *testing.T) {
	unknown := failing{&net.OpError{Op: "dial", Err: &net.DNSError{Err: "no such host", Name: "acme.test", IsNotFound: true}}}
	f := newFake(inChat)
	f.server.UseTransport(unknown)
	_, err := f.ask()
	expect(t, failure(t, err, llm.Permanent).Message, "cannot connect to acme.test", "no such host", "base_url")

	f.server.UseTransport(f)
	f.reply(t, finish("stop"))
	f.server.UseTransport(unknown)
	_, err = f.ask()
	failure(t, err, llm.Transient)
}
