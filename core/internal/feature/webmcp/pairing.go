package webmcp

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	codeLife  = 300 * time.Second
	tokenIdle = 300 * time.Second
	maxTries  = 5
)

var errLapsed = errors.New("the token has lapsed")

// pairings holds the codes and the tokens, which never leave memory.
type pairings struct {
	mu sync.Mutex
	// codes has an entry for each origin that may connect.
	codes  map[string]code
	grants []*grant
}

// A code buys one token. It is void once it has no tries left.
type code struct {
	text    string
	expires time.Time
	tries   int
}

// A grant is one page's right to make requests. Its context ends with it.
type grant struct {
	origin, token string
	// since is the last event from before the page paired.
	since int64
	ctx   context.Context
	idle  *time.Timer
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// issue allows an origin, and returns a code that replaces its last one.
func (p *pairings) issue(origin string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	text := rand.Text()[:8]
	p.codes[origin] = code{text, time.Now().Add(codeLife), maxTries}
	return text[:4] + "-" + text[4:]
}

func (p *pairings) allows(origin string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, ok := p.codes[origin]
	return ok
}

// redeem spends an origin's code on a grant, which ends with ctx at the latest.
func (p *pairings) redeem(ctx context.Context, origin, typed string, since int64) (*grant, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.codes[origin]
	switch {
	case c.tries == 0 || !time.Now().Before(c.expires):
		return nil, unauthorized.errorf("no code is open for %s; get a new one in the terminal", origin)
	case !same(c.text, strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(typed), "-", ""))):
		c.tries--
		p.codes[origin] = c
		return nil, unauthorized.errorf("that is not the code for %s; tries left: %d", origin, c.tries)
	}
	p.codes[origin] = code{}
	ctx, end := context.WithCancelCause(ctx)
	g := &grant{origin, rand.Text(), since, ctx, time.AfterFunc(tokenIdle, func() { end(errLapsed) })}
	p.grants = append(p.live(), g)
	return g, nil
}

// resume returns the grant that a token stands for.
func (p *pairings) resume(origin, token string) (*grant, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, g := range p.live() {
		if g.origin == origin && g.use(token) {
			return g, nil
		}
	}
	return nil, unauthorized.errorf("the token is unknown or has lapsed; pair with a new code")
}

// paired returns the origin of each grant.
func (p *pairings) paired() (origins []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, g := range p.live() {
		origins = append(origins, g.origin)
	}
	return origins
}

func (p *pairings) live() []*grant {
	p.grants = slices.DeleteFunc(p.grants, func(g *grant) bool { return g.ctx.Err() != nil })
	return p.grants
}

// use reports whether token is the grant's and still good, and if so renews it.
func (g *grant) use(token string) bool {
	return same(g.token, token) && g.ctx.Err() == nil && g.idle.Reset(tokenIdle)
}
