package provider_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/provider"
)

const testKey = "sk-test-0123456789"

var formats = []event.Format{event.FormatChat, event.FormatResponses, event.FormatMessages, event.FormatGemini}

func choose(s config.Settings) provider.Choice {
	return provider.Choice{Settings: s, Env: []string{}, Key: func(string) string { return testKey }}
}

func custom(url string, profile config.Profile) config.Settings {
	return config.Settings{
		Agent:           config.Agent{Provider: "corp"},
		CustomProviders: []config.CustomProvider{{Name: "corp", BaseURL: url, APIKeyEnv: "CORP_KEY", Model: "m", Profile: profile}},
	}
}

func builtIn(name, model, url string) config.Settings {
	return config.Settings{
		Agent:             config.Agent{Provider: name, DefaultModel: model},
		ProviderOverrides: map[string]config.ProviderOverride{name: {BaseURL: url}},
	}
}

func open(t *testing.T, c provider.Choice) (llm.Model, string) {
	t.Helper()
	m, notes, err := provider.Open(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.(io.Closer).Close() })
	return m, strings.Join(notes, "\n")
}

func serve(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

// expect checks that got has each wanted piece, and none that starts with "!".
func expect(t *testing.T, got string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if absent, ok := strings.CutPrefix(piece, "!"); ok == strings.Contains(got, absent) {
			t.Errorf("want %s in\n%s", piece, got)
		}
	}
}

// A talk is a conversation with a model.
type talk struct {
	*testing.T
	model llm.Model
	req   llm.Request
	shown map[bool]string // by whether it is reasoning
}

func newTalk(t *testing.T, s config.Settings) *talk {
	m, _ := open(t, choose(s))
	const schema = `{"type":"object","properties":{"deep":{"type":"boolean"}},"required":["deep"],"additionalProperties":false}`
	return &talk{T: t, model: m, req: llm.Request{
		System: "Be brief.", CacheKey: "session",
		Tools:    []event.ToolSpec{{Name: "look", Description: "Looks.", Schema: json.RawMessage(schema)}},
		Messages: []*llm.Message{{Role: llm.User, Parts: []event.Part{{Kind: event.PartText, Text: "Look <around>."}}}},
	}}
}

func (k *talk) try() (event.Reply, error) {
	k.shown = map[bool]string{}
	return k.model.Stream(k.Context(), k.req, func(d event.Delta) { k.shown[d.Reasoning] += d.Text })
}

// step gets a reply, and adds it to the history with an answer.
func (k *talk) step() event.Reply {
	k.Helper()
	reply, err := k.try()
	if err != nil {
		k.Fatal(err)
	}
	parts, answer := slices.Clone(reply.Parts), &llm.Message{Role: llm.User}
	for i := range parts {
		if call := &parts[i].Call; parts[i].Kind == event.PartCall {
			if call.ID == "" {
				call.ID = "minted_" + strings.Repeat("x", len(k.req.Messages)) + string(rune('a'+i))
			}
			answer.Results = append(answer.Results, llm.Result{Call: *call, Text: "all quiet"})
		}
	}
	if answer.Results == nil {
		answer.Parts = []event.Part{{Kind: event.PartText, Text: "Go on."}}
	}
	k.req.Messages = append(k.req.Messages, &llm.Message{Role: llm.Assistant, Parts: parts, Source: k.model.Info().Source}, answer)
	return reply
}

func (k *talk) fails(want llm.Fault, pieces ...string) llm.Error {
	k.Helper()
	reply, err := k.try()
	failed, ok := errors.AsType[*llm.Error](err)
	if !ok || failed.Fault != want || reply.Parts != nil {
		k.Fatalf("got %+v and %#v, want fault %d", reply, err, want)
	}
	expect(k.T, failed.Message, pieces...)
	return *failed
}

// rewrite replaces the history with copies that edit has changed.
func (k *talk) rewrite(edit func(*llm.Message)) {
	for i, m := range k.req.Messages {
		changed := *m
		changed.Parts = slices.Clone(m.Parts)
		edit(&changed)
		k.req.Messages[i] = &changed
	}
}

// A rig is a talk with a strict scripted server.
type rig struct {
	*talk
	*agenttest.Server
	settings config.Settings
}

func (r rig) last() agenttest.Request { return r.Requests()[len(r.Requests())-1] }

var (
	look     = agenttest.Call("look", `{"deep":true}`)
	thinking = agenttest.Join(agenttest.Think("I should <look>."), agenttest.Say("Looking, twice — ✓."), look, look)
	picture  = event.Image{MediaType: "image/png", Data: []byte("\x89PNG\r\n\x1a\npixels")}
)

func conform(t *testing.T, test func(r rig)) {
	for _, format := range formats {
		t.Run(string(format), func(t *testing.T) {
			r := rig{Server: agenttest.NewServer()}
			r.Key = testKey
			r.settings = custom(serve(t, r.Server)+"/", config.Profile{APIFormat: string(format), SupportsImages: new(true), SupportsReasoning: new(true)})
			r.talk = newTalk(t, r.settings)
			test(r)
			if err := r.Err(); err != nil || r.Remaining() > 0 {
				t.Errorf("got %v with %d replies left", err, r.Remaining())
			}
		})
	}
}

func TestAReplyArrivesAsItWasStreamed(t *testing.T) {
	conform(t, func(r rig) {
		script := thinking
		script.Usage = event.Usage{Input: 900, CachedInput: 600, Output: 70}
		r.Add(script)
		reply := r.step()
		if reply.Text() != script.Text || r.shown[false] != script.Text || reply.Reasoning() != script.Reasoning || r.shown[true] != script.Reasoning {
			r.Errorf("got %+v after showing %v", reply, r.shown)
		}
		calls := reply.Calls()
		if len(calls) != 2 || calls[1].Name != "look" || calls[1].Args != `{"deep":true}` || reply.Usage != script.Usage || reply.Stop != event.StopEnd {
			r.Errorf("got %+v", reply)
		}
		if got := r.last(); got.Model != "m" || got.System != "Be brief." || got.LastUserText() != "Look <around>." || !slices.Equal(got.Tools, []string{"look"}) {
			r.Errorf("sent %s", got.Body)
		}
	})
}

func TestRequestsOnlyAppendEvenAfterResuming(t *testing.T) {
	conform(t, func(r rig) {
		unnamed := look
		unnamed.NoIDs = true
		r.Add(thinking, unnamed, agenttest.Join(agenttest.Think("Enough."), agenttest.Say("Done.")), thinking)
		for range 3 {
			r.step()
		}
		saved, _ := json.Marshal(r.req.Messages)
		r.step()
		for i, req := range r.Requests()[1:] {
			if !req.Extends(r.Requests()[i]) {
				r.Errorf("%s does not extend %s", req.Body, r.Requests()[i].Body)
			}
		}

		live := r.last()
		r.talk = newTalk(r.T, r.settings)
		if err := json.Unmarshal(saved, &r.req.Messages); err != nil {
			r.Fatal(err)
		}
		r.Add(look)
		if r.step(); !bytes.Equal(r.last().Body, live.Body) {
			r.Errorf("resumed as %s\nand was %s", r.last().Body, live.Body)
		}
	})
}

func TestARequestIsValidWithItsReasoningStripped(t *testing.T) {
	conform(t, func(r rig) {
		r.Add(thinking, look)
		r.step()
		r.rewrite(func(m *llm.Message) {
			m.Parts = slices.DeleteFunc(m.Parts, func(p event.Part) bool { return p.Kind == event.PartReasoning || p.Kind == event.PartOpaque })
			for i := range m.Parts {
				m.Parts[i].Wire = nil
			}
		})
		r.step()
		expect(r.T, string(r.last().Body), "!I should", "Looking, twice")
	})
}

func TestImagesAreSentOrReplacedByANote(t *testing.T) {
	conform(t, func(r rig) {
		r.Add(thinking, look, look)
		r.step()
		results := r.req.Messages[2].Results
		results[0].Images, results[1].Images, results[1].Failed = []event.Image{picture}, []event.Image{picture}, true
		r.req.Messages[2].Parts = []event.Part{{Kind: event.PartImage, Image: &picture}}
		history := slices.Clone(r.req.Messages)
		if r.step(); !reflect.DeepEqual(r.last().Messages[2].Images, []event.Image{picture, picture, picture}) {
			r.Errorf("sent %s", r.last().Body)
		}

		r.settings.CustomProviders[0].SupportsImages = nil
		r.talk = newTalk(r.T, r.settings)
		r.req.Messages = history
		if r.step(); r.last().Messages[2].Images != nil || strings.Count(r.last().LastUserText(), "image was left out") != 3 {
			r.Errorf("sent %s", r.last().Body)
		}
	})
}

func TestForbiddingCallsKeepsTheDefinitions(t *testing.T) {
	conform(t, func(r rig) {
		r.Add(agenttest.Say("Done."))
		r.req.NoTools = true
		if r.step(); !r.last().NoTools || len(r.last().Tools) != 1 {
			r.Errorf("sent %s", r.last().Body)
		}
	})
}

func TestShortAndEmptyRepliesSayWhyTheyStopped(t *testing.T) {
	conform(t, func(r rig) {
		for _, script := range []agenttest.Reply{{Stop: event.StopEnd}, {Text: "Half", Stop: event.StopLength}, {Text: "No.", Stop: event.StopRefusal}} {
			r.Add(script)
			if reply, err := r.try(); err != nil || reply.Stop != script.Stop || reply.Text() != script.Text {
				r.Errorf("got %v and %+v, want %+v", err, reply, script)
			}
		}
	})
}

func TestFailuresAreSorted(t *testing.T) {
	conform(t, func(r rig) {
		for _, fault := range []agenttest.Fault{agenttest.Cut, agenttest.Garble, agenttest.StreamError} {
			r.Add(agenttest.Join(look, agenttest.Reply{Fault: fault, Message: "Overloaded"}))
			r.fails(llm.Transient, "corp: ")
		}
		r.Add(agenttest.Status(401, "no"), agenttest.Status(404, "no such model"), agenttest.Status(400, "prompt is too long"),
			agenttest.Status(400, "Invalid `signature` in `thinking` block"), agenttest.Status(400, "bad field"),
			agenttest.Reply{Status: 429, Message: "slow down", Header: http.Header{"Retry-After": {"3"}}})
		r.fails(llm.Permanent, "CORP_KEY")
		r.fails(llm.Permanent, "--model", "vtcode models")
		r.fails(llm.TooLong)
		r.fails(llm.StaleReasoning)
		r.fails(llm.Permanent, "bad field")
		if wait := r.fails(llm.Transient, "slow down").RetryAfter; wait != 3*time.Second {
			r.Errorf("got a wait of %v", wait)
		}
	})
}

func TestAHistoryCanMoveThroughEveryBuiltInProvider(t *testing.T) {
	server := agenttest.NewServer()
	url := serve(t, server)
	providers, _ := provider.List(config.Settings{})
	var history []*llm.Message
	for _, p := range providers {
		if p.Name == "vertex" { // which takes no key, and speaks only the formats of others
			continue
		}
		k := newTalk(t, builtIn(p.Name, "", url))
		if history != nil {
			k.req.Messages = history
		}
		server.Add(thinking, thinking)
		k.step()
		k.step()
		history = k.req.Messages
	}
	if err := server.Err(); err != nil {
		t.Error(err)
	}
}
