package wire

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// retryAfter returns the wait that the headers ask for, or 0.
func retryAfter(h http.Header) time.Duration {
	if date, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0)
	}
	return seconds(cmp.Or(Loose(h.Get("Retry-After-Ms")).number()/1000, Loose(h.Get("Retry-After")).number()))
}

// limitReset returns the wait until the usage limits that have run out are
// reset, as far as the headers say.
func limitReset(h http.Header) (wait time.Duration) {
	for name, values := range h {
		name = strings.ToLower(name)
		if !strings.Contains(name, "ratelimit") || !strings.Contains(name, "reset") {
			continue
		}
		if h.Get(strings.Replace(name, "reset", "remaining", 1)) == "0" || name == "anthropic-ratelimit-unified-reset" {
			wait = max(wait, untilReset(Loose(values[0])))
		}
	}
	return wait
}

// untilReset reads a date, a duration, or a number that counts seconds from now,
// or seconds or milliseconds from 1970.
func untilReset(reset Loose) time.Duration {
	if date, err := time.Parse(time.RFC3339, string(reset)); err == nil {
		return max(time.Until(date), 0)
	}
	if wait, err := time.ParseDuration(string(reset)); err == nil {
		return max(wait, 0)
	}
	const epochSeconds, epochMilliseconds = 1e8, 1e11
	switch n := reset.number(); {
	case n > epochMilliseconds:
		return max(time.Until(time.UnixMilli(int64(n))), 0)
	case n > epochSeconds:
		return max(time.Until(time.Unix(int64(n), 0)), 0)
	default:
		return seconds(n)
	}
}

// statedWait reads a wait from words such as "Please try again in 6m12.5s".
func statedWait(message string) time.Duration {
	if !says(message, "try again in", "retry in", "retry after") {
		return 0
	}
	match := regexp.MustCompile(`(?i)(?:again in|retry in|retry after) ((?:[\d.]+ ?(?:ms|s|m|h))+)`).FindStringSubmatch(message)
	if match == nil {
		return 0
	}
	return untilReset(Loose(strings.ReplaceAll(match[1], " ", "")))
}

func seconds(n float64) time.Duration {
	const year = 365 * 24 * 60 * 60 // Keeps the product within a Duration.
	return time.Duration(min(n, year) * float64(time.Second))
}
