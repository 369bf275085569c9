package core

import (
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/guard"
	"github.com/vtcode-go/vtcode/core/internal/feature/jobs"
	"github.com/vtcode-go/vtcode/core/internal/feature/review"
	"github.com/vtcode-go/vtcode/core/internal/feature/todo"
	"github.com/vtcode-go/vtcode/core/internal/feature/webmcp"
	"github.com/vtcode-go/vtcode/core/planning"
)

// An overview is where a session stands. It serves any goroutine, where the
// loop's own observers serve only the loop and lag behind outside a turn.
type overview struct {
	cost   guard.Cost
	inbox  guard.Inbox
	jobs   jobs.Board
	plan   planning.State
	tasks  todo.List
	review review.Episode
	page   webmcp.Turn
}

func (o *overview) Observe(r event.Record) {
	for _, fold := range []event.Observer{&o.cost, &o.inbox, &o.jobs, &o.plan, &o.tasks, &o.review, &o.page} {
		fold.Observe(r)
	}
}

// folds keeps an overview from one question to the next.
type folds struct {
	mu   sync.Mutex
	seen int64
	overview
}

// overview returns the caller's own copy of where the whole log leaves the session.
func (s *Session) overview() *overview {
	s.folds.mu.Lock()
	defer s.folds.mu.Unlock()
	s.log.CatchUp(&s.folds.seen, s.folds.Observe)
	o := s.folds.overview
	o.jobs = o.jobs.Clone()
	return &o
}

// affords reports whether the budget allows a request that the loop does not make.
func (s *Session) affords(c choices) bool { return !s.overview().cost.Exhausts(&c.Config.Settings) }
