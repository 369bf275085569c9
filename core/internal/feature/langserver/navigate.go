package langserver

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/tools/search"
)

// navigateTimeout is how long a search waits for a server, which may only just have started.
var navigateTimeout = 15 * time.Second

// navigate implements [search.Navigator].
func (p *pool) navigate(ctx context.Context, from search.Place, references bool) (places []search.Place, err error) {
	s, text := p.serverFor(from.Path), readText(from.Path)
	if s == nil || text == nil {
		return nil, errors.New("no language server is installed for it")
	}
	lines := strings.Split(*text, "\n")
	if from.Line > len(lines) || from.Column > len(lines[from.Line-1]) {
		return nil, errors.New("the file has just changed")
	}
	at := position{Line: from.Line - 1, Character: len(utf16.Encode([]rune(lines[from.Line-1][:from.Column])))}
	method, params := "textDocument/definition", documentParams{Document: documentItem{URI: fspath.ToURI(from.Path)}, Position: &at}
	if references {
		method, params.Context = "textDocument/references", &referenceContext{IncludeDeclaration: true}
	}
	var reply json.RawMessage
	done := s.enqueue(func(ctx context.Context) error {
		if err := s.catchUp(ctx, map[string]*string{from.Path: text}); err != nil {
			return err
		}
		_ = s.client.conn.Call(ctx, method, params, &reply) // a place with no symbol is no fault of the server's
		return ctx.Err()
	})
	ctx, cancel := context.WithTimeout(ctx, navigateTimeout)
	defer cancel()
	if !s.await(ctx, done) {
		return nil, errors.New(s.name() + " did not answer")
	}
	// The reply is a list, a single location or null.
	locations := make([]location, 1)
	if json.Unmarshal(reply, &locations[0]) != nil && json.Unmarshal(reply, &locations) != nil {
		locations = nil
	}
	for _, l := range locations {
		if path := pathOf(l.URI); path != "" {
			places = append(places, search.Place{Path: path, Line: l.Range.Start.Line + 1})
		}
	}
	if places == nil {
		return nil, errors.New(s.name() + " knows no such symbol there")
	}
	return places, nil
}
