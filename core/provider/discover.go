package provider

import (
	"context"
	"iter"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/llm"
)

// The limits of discovery.
const (
	probesAtOnce     = 4
	discoveryTimeout = 5 * time.Second
	listLifetime     = 5 * time.Minute
)

// notForChat are words in the IDs of models that cannot hold a conversation.
var notForChat = []string{"embed", "whisper", "tts", "transcribe", "dall-e", "moderation", "rerank", "realtime", "-image", "sora"}

// chatModels returns the IDs of the models that the server lists and that can chat.
func (p *Provider) chatModels(ctx context.Context, s *wire.Server, timeout time.Duration) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ids, err := connect(s, p.describe("", config.Profile{})).List(ctx)
	return slices.DeleteFunc(ids, func(id string) bool {
		return id == "" || strings.ContainsFunc(id, unicode.IsControl) ||
			slices.ContainsFunc(notForChat, func(word string) bool { return strings.Contains(strings.ToLower(id), word) })
	}), err
}

// A Listing is the models of one provider.
type Listing struct {
	Provider Provider
	Models   []llm.Info
	// Reachable says that the provider has lately answered with its own list.
	Reachable bool
	// Unused says that this is a cloud for which the user has set no variable.
	Unused bool
}

// listCache holds the lists by base URL.
type listCache = smallfile.JSON[map[string]cachedList]

// cachedList is what a provider last listed.
type cachedList struct {
	Time time.Time `json:"time"`
	IDs  []string  `json:"ids"`
}

// Discover yields each wanted provider's models as far as they are known, at once,
// and then again for each that answers. It asks the built-in providers that
// have a key or are selected, and the local servers if none is selected. Their
// answers are kept in the file cache.
func Discover(ctx context.Context, c Choice, cache string, wanted func(Provider) bool) iter.Seq[Listing] {
	return func(yield func(Listing) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		file := listCache{Path: cache, Version: 1}
		cached, err := file.Load()
		if err != nil {
			_ = os.Remove(cache) // it is rebuilt below
		}

		providers, _ := c.Providers() // opening a model reports bad settings
		var asked []Provider
		for _, p := range providers {
			if !wanted(p) {
				continue
			}
			last := cached[p.BaseURL]
			fresh := !p.Local && time.Since(last.Time).Abs() < listLifetime
			known := p.listing(last.IDs, fresh)
			known.Unused = p.cloud != nil && c.sign(&p)+c.switchedOn(p.cloud.switches...) == "" && !strings.EqualFold(p.Name, c.Settings.Agent.Provider)
			if !yield(known) {
				return
			}
			if selected := c.Settings.Agent.Provider; p.custom == nil && p.cloud == nil && !fresh &&
				(strings.EqualFold(p.Name, selected) || p.Local && selected == "" || c.key(&p) != "") {
				asked = append(asked, p)
			}
		}

		answers := c.askAll(ctx, asked, file)
		for range asked {
			if answer := <-answers; answer != nil && ctx.Err() == nil && !yield(*answer) {
				cancel()
			}
		}
	}
}

// askAll sends one answer for each provider, which is nil if it gave no list.
func (c *Choice) askAll(ctx context.Context, providers []Provider, cache listCache) <-chan *Listing {
	answers, slots := make(chan *Listing, len(providers)), make(chan struct{}, probesAtOnce)
	for _, p := range providers {
		go func() {
			var answer *Listing
			defer func() { answers <- answer }()
			defer crash.Recover(ctx)
			slots <- struct{}{}
			defer func() { <-slots }()
			ids, err := c.list(ctx, &p)
			if err != nil {
				return
			}
			answer = new(p.listing(ids, true))
			_ = cache.Update(func(all *map[string]cachedList) { // only a cache
				if *all == nil {
					*all = map[string]cachedList{}
				}
				(*all)[p.BaseURL] = cachedList{time.Now(), ids}
			})
		}()
	}
	return answers
}

func (c *Choice) list(ctx context.Context, p *Provider) ([]string, error) {
	server, err := c.server(p)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	return p.chatModels(ctx, server, discoveryTimeout)
}

func (p Provider) listing(discovered []string, reachable bool) Listing {
	p.listed = slices.Concat(p.listed, p.ids(), discovered)
	return Listing{Provider: p, Models: p.Models(), Reachable: reachable}
}
