package runloop

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// The waits between attempts double from firstWait up to longestWait.
const (
	firstWait   = 500 * time.Millisecond
	longestWait = 30 * time.Second
)

// retry is the only place that sends a request again after a transient failure.
// An outage is waited out for a time. Any other failure may be the request's own
// doing, and gets a number of retries.
func (c RequestConfig) retry(ctx context.Context, out Output, try func() error) error {
	var outageEnd time.Time // when waiting stops
	for attempt, countedFailures := 1, 0; ctx.Err() == nil; attempt++ {
		err := try()
		failure, ok := errors.AsType[*llm.Error](err)
		if !ok || ctx.Err() != nil || failure.Fault != llm.Transient {
			return err
		}
		next := event.AttemptFailed{Cause: err.Error(), Attempt: attempt, Retries: c.Retries, Wait: backoff(attempt)}
		// Once the retries are used up, a provider that keeps asking for a moment gets longer.
		if asked := failure.RetryAfter; asked > next.Wait || asked > 0 && attempt <= c.Retries {
			next.Wait = asked
		}
		longest := time.Minute
		if failure.Unavailable && c.OutageWait > 0 && c.Retries > 0 && !out.HasFallback {
			if outageEnd.IsZero() {
				outageEnd = time.Now().Add(c.OutageWait)
			}
			longest = time.Until(outageEnd)
			if longest <= 0 {
				return fmt.Errorf("%w (gave up after %v)", err, c.OutageWait)
			}
			next.Wait = min(next.Wait, longest)
		} else {
			countedFailures++
			if countedFailures > c.Retries && failure.RetryAfter <= longest {
				return fmt.Errorf("%w (attempts: %d)", err, attempt)
			}
		}
		if failure.RetryAfter > longest {
			return fmt.Errorf("%w; it asks to wait %v, so try again then", err, failure.RetryAfter.Round(time.Second))
		}
		out.Record(next)
		select {
		case <-time.After(next.Wait):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func backoff(attempt int) time.Duration {
	wait := min(firstWait<<min(attempt-1, 10), longestWait)
	return wait - rand.N(wait/4)
}
