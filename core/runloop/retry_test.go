package runloop

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// waitsFor returns the waits that a request which always fails is said to be given.
func waitsFor(ctx context.Context, c RequestConfig, failure llm.Error) (waits []time.Duration, err error) {
	out := Output{Record: func(r ...event.Record) { waits = append(waits, r[0].(event.AttemptFailed).Wait) }}
	err = c.retry(ctx, out, func() error { return &failure })
	return waits, err
}

func TestRetriesBackOffWithJitterUpToACap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		due := time.Now()
		waits, err := waitsFor(t.Context(), RequestConfig{Retries: 100}, llm.Error{Fault: llm.Transient})
		most := 500 * time.Millisecond
		for i, wait := range waits {
			if wait > most || wait < most*3/4 {
				t.Errorf("wait %d is %v", i+1, wait)
			}
			due, most = due.Add(wait), min(2*most, 30*time.Second)
		}
		if err == nil || len(waits) != 100 || len(slices.Compact(waits[10:])) == 1 || !time.Now().Equal(due) {
			t.Errorf("got %v after %v", err, waits)
		}
	})
}

func TestAWaitThatIsAskedForIsKeptUpToAMinuteUnlessCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for asked, want := range map[time.Duration][]time.Duration{time.Minute: {time.Minute}, 61 * time.Second: nil} {
			if waits, _ := waitsFor(t.Context(), RequestConfig{Retries: 1}, llm.Error{Fault: llm.Transient, RetryAfter: asked}); !slices.Equal(waits, want) {
				t.Errorf("asked for %v, it waited %v", asked, waits)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		_, err := waitsFor(ctx, RequestConfig{Retries: 1}, llm.Error{Fault: llm.Transient, RetryAfter: time.Minute})
		if !errors.Is(err, ctx.Err()) || time.Since(start) != time.Second {
			t.Errorf("got %v after %v on the fake clock", err, time.Since(start))
		}
	})
}

func TestOnlyAnOutageIsWaitedOutAndOnlyForSoLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		patient := RequestConfig{Retries: 2, OutageWait: time.Hour}
		outage := func(asked time.Duration) llm.Error {
			return llm.Error{Fault: llm.Transient, Unavailable: true, RetryAfter: asked}
		}
		for _, test := range []struct {
			config      RequestConfig
			failure     llm.Error
			least, most time.Duration
		}{
			{patient, outage(0), time.Hour, time.Hour},
			{patient, outage(time.Millisecond), time.Hour, time.Hour},
			{patient, outage(40 * time.Minute), 40 * time.Minute, 40 * time.Minute},
			{patient, outage(2 * time.Hour), 0, 0},
			{patient, llm.Error{Fault: llm.Transient}, time.Second, 2 * time.Second},
			{patient, llm.Error{Unavailable: true}, 0, 0},
			{RequestConfig{OutageWait: time.Hour}, outage(0), 0, 0},
			{RequestConfig{Retries: 2}, outage(0), time.Second, 2 * time.Second},
		} {
			start := time.Now()
			waits, err := waitsFor(t.Context(), test.config, test.failure)
			if took := time.Since(start); err == nil || took < test.least || took > test.most || len(waits) > 170 {
				t.Errorf("%+v: got %v after %v and %d waits", test, err, took, len(waits))
			}
		}
	})
}
