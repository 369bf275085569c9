package guard

import (
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

const (
	evidenceRule, searchesRule = "repeated_evidence", "many_searches"
	// A turn stops after this many batches in a row that showed nothing new.
	// Plan mode allows fewer, and also caps their total.
	staleInARow, planningStaleInARow, planningStaleInAll = 12, 6, 10
	searchesToWarn                                       = 6
)

// progress stops a model whose reads and searches have stopped telling it anything.
type progress struct {
	*scope
	seen           Evidence
	inARow, inAll  int
	searches       map[string]int // by the one path searched
	repeated       bool           // some result held only lines already seen
	searchedOften  bool
	told, toldPath bool
}

func (p *progress) Observe(r event.Record) {
	switch r := r.(type) {
	case event.FilesChanged:
		p.seen, p.inARow, p.inAll = Evidence{}, 0, 0
	case event.ContextReset, event.Compacted:
		p.seen, p.searches = Evidence{}, nil
	case event.Notice:
		p.told = p.told || r.Rule == evidenceRule
		p.toldPath = p.toldPath || r.Rule == searchesRule
	}
	if !p.batch.ended {
		return
	}
	looked, learned := false, false
	for _, c := range p.batch.calls {
		switch {
		case !c.admitted || waits(c.effect):
		case c.effect.Class != event.Inspection:
			learned, p.inAll = true, 0
		case c.effect.Command != "" || len(c.effect.Reads) > 0:
			looked = true
			learned = p.weigh(c) || learned
		}
	}
	if learned {
		p.inARow = 0
	} else if looked {
		p.inARow++
		p.inAll++
	}
}

// weigh reports whether an inspection showed anything new.
func (p *progress) weigh(c outcome) bool {
	if c.effect.Search && len(c.effect.Reads) == 1 && filepath.Ext(c.effect.Reads[0]) != "" {
		if p.searches == nil {
			p.searches = map[string]int{}
		}
		path := c.effect.Reads[0]
		p.searches[path]++
		if p.searches[path] == searchesToWarn {
			p.searchedOften = true
		}
	}
	if c.result.Empty() {
		return false
	}
	fresh := p.seen.Add(c.result)
	p.repeated = p.repeated || !fresh
	return fresh
}

func (p *progress) read(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); !ok {
		return policy.Verdict{}
	}
	switch {
	case p.inARow >= staleInARow || p.Planning && p.inARow >= planningStaleInARow:
		return tripped("%d batches in a row showed nothing new", p.inARow)
	case p.Planning && p.inAll >= planningStaleInAll:
		return tripped("%d batches showed nothing new", p.inAll)
	case p.repeated && p.inARow > 1 && !p.told:
		return policy.Notify(evidenceRule, prompts.Text("repeated_evidence"))
	case p.searchedOften && !p.toldPath:
		return policy.Notify(searchesRule, prompts.Text("many_searches"))
	}
	return policy.Verdict{}
}
