package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/provider"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// A liveTest sends a few small requests, which hold nothing of the user's, to the
// user's own provider.
type liveTest struct {
	model llm.Model
	// id is this run's cache key.
	id string

	usage   event.Usage
	cost    float64
	leftOut event.LeftOut
}

// checkLive shows a line for each of the things that a session needs of a model.
func checkLive(ctx context.Context, setup *unstable.Setup, version string, show func(name string, facts []string, err error)) {
	model, _, err := setup.OpenModel(ctx)
	if err != nil {
		return // which the check of the key has shown
	}
	defer model.(io.Closer).Close()
	hosted, ok := model.(provider.Model)
	if !ok {
		show("live", nil, errors.New("this provider is a program with requests of its own; choose another with --provider"))
		return
	}
	info := model.Info()
	show("live", []string{
		fmt.Sprintf("vtcode %s on %s/%s", version, runtime.GOOS, runtime.GOARCH),
		fmt.Sprintf("%s on %s at %s, as %s, with a window of %d tokens", info.Model, info.Provider, hosted.Host, info.Format, info.Window),
	}, nil)

	test := &liveTest{model: model, id: rand.Text()}
	for i, step := range []struct {
		name string
		run  func(context.Context) (string, error)
	}{{"reply", test.reply}, {"tools", test.tools}, {"image", test.image}, {"cache", test.cache}} {
		start := time.Now()
		fact, err := step.run(ctx)
		if err != nil {
			fact = "failed"
		}
		show(step.name, []string{fmt.Sprintf("%s (%v)", fact, time.Since(start).Round(10*time.Millisecond))}, err)
		if err != nil && i == 0 {
			return // The rest would fail in the same way.
		}
	}
	show("total", test.totals(), nil)
}

func (t *liveTest) totals() []string {
	cost := "no known cost"
	if t.cost > 0 {
		cost = fmt.Sprintf("$%.4f", t.cost)
	}
	facts := []string{fmt.Sprintf("%d tokens in, %d out, %s", t.usage.Input, t.usage.Output, cost)}
	if !t.leftOut.IsZero() {
		facts = append(facts, "refused, and left out: "+t.leftOut.String())
	}
	return facts
}

func (t *liveTest) send(ctx context.Context, req llm.Request) (event.Reply, error) {
	const maxOutput = 2048 // which leaves room to reason
	req.CacheKey, req.MaxOutput = t.id, maxOutput
	if limit := t.model.Info().MaxOutput; limit > 0 {
		req.MaxOutput = min(limit, maxOutput)
	}
	reply, err := t.model.Stream(ctx, req, func(event.Delta) {})
	t.usage, t.leftOut = t.usage.Add(reply.Usage), t.leftOut.With(reply.LeftOut)
	t.cost += llm.Spend(t.model, "", reply).Cost
	return reply, err
}

func userSays(text string, before ...event.Part) []*llm.Message {
	return []*llm.Message{{Role: llm.User, Parts: append(before, event.Part{Kind: event.PartText, Text: text})}}
}

// expect sends a request whose reply must hold a word.
func (t *liveTest) expect(ctx context.Context, req llm.Request, word string) error {
	reply, err := t.send(ctx, req)
	if err == nil && !strings.Contains(strings.ToLower(reply.Text()), word) {
		err = fmt.Errorf("the reply lacks %q: %.200q (stop: %s)", word, reply.Text(), reply.Stop)
	}
	return err
}

func (t *liveTest) reply(ctx context.Context) (string, error) {
	return "the model answered", t.expect(ctx, llm.Request{Messages: userSays("Reply with only the word pong.")}, "pong")
}

func (t *liveTest) tools(ctx context.Context) (string, error) {
	if !t.model.Info().Tools {
		return "not tried: the settings say that the model takes no tools", nil
	}
	const code = "7319"
	req := llm.Request{
		System: "Use your tools to answer.", Messages: userSays(`What is the code of the door named "north"?`),
		Tools: []event.ToolSpec{{
			Name: "door_code", Description: "Look up the code of a door.",
			Schema: []byte(`{"type":"object","properties":{"door":{"type":"string"}},"required":["door"]}`),
		}},
	}
	reply, err := t.send(ctx, req)
	if err != nil {
		return "", err
	}
	if len(reply.Calls()) == 0 {
		return "", fmt.Errorf("the model made no call, and said %.200q", reply.Text())
	}
	results := &llm.Message{Role: llm.User}
	for i := range reply.Parts {
		if p := &reply.Parts[i]; p.Kind == event.PartCall {
			p.Call.ID = cmp.Or(p.Call.ID, fmt.Sprint("call_", i))
			results.Results = append(results.Results, llm.Result{Call: p.Call, Text: "The code is " + code + "."})
		}
	}
	req.Messages = append(req.Messages, &llm.Message{Role: llm.Assistant, Parts: reply.Parts, Source: t.model.Info().Source}, results)
	return "the model called a tool and read its result", t.expect(ctx, req, code)
}

func (t *liveTest) image(ctx context.Context) (string, error) {
	if !t.model.Info().Images {
		return "not tried: the model is not known to take images", nil
	}
	square := image.NewRGBA(image.Rect(0, 0, 128, 128))
	draw.Draw(square, square.Rect, image.NewUniform(color.RGBA{G: 160, A: 255}), image.Point{}, draw.Src)
	var data bytes.Buffer
	if err := png.Encode(&data, square); err != nil {
		return "", err
	}
	picture := event.Part{Kind: event.PartImage, Image: &event.Image{MediaType: "image/png", Data: data.Bytes()}}
	return "the model saw a picture", t.expect(ctx, llm.Request{Messages: userSays("What colour is this picture? Answer in one word.", picture)}, "green")
}

// cache sends one prompt again until some of it is read from the cache. It may take
// a provider a moment to store it.
func (t *liveTest) cache(ctx context.Context) (string, error) {
	// Some models cache no prompt shorter than 4,096 tokens.
	const filler, fillers, tries = "This line only makes the prompt long enough to be cached.\n", 420, 3
	info := t.model.Info()
	req := llm.Request{System: t.id + "\n" + strings.Repeat(filler, min(fillers, info.Window/32)), Messages: userSays("Reply with only the word pong.")}
	for try := range tries {
		reply, err := t.send(ctx, req)
		if err != nil {
			return "", err
		}
		if try > 0 && reply.Usage.CachedInput > 0 {
			return fmt.Sprintf("%d of %d tokens came from the cache", reply.Usage.CachedInput, reply.Usage.Input), nil
		}
	}
	if info.Price.CacheRead == 0 {
		return "no cached tokens were reported, and the model is not known to have a cache", nil
	}
	return "", fmt.Errorf("the same prompt was sent %d times and none of it came from the cache, so long sessions will cost more", tries)
}
