package llm

import "time"

// Fault sorts a failed request by what can be done about it.
type Fault int

// The faults.
const (
	// Permanent means that sending the request again cannot help.
	Permanent Fault = iota
	// Transient covers rate limits, overload, lost connections and cut streams.
	Transient
	// TooLong means that the request does not fit the model's window.
	TooLong
	// StaleReasoning means that the provider refused replayed reasoning.
	StaleReasoning
	// TooLarge means that the request has too many bytes, which says nothing of the window.
	TooLarge
)

// Error is a failed attempt at a request.
type Error struct {
	Fault Fault
	// Message is one line for the user that names the provider, the cause and,
	// where there is one, the fix.
	Message string
	// RetryAfter is the wait that the provider asked for, if any.
	RetryAfter time.Duration
	// Unavailable says that the model cannot be had, whatever the request. If
	// the fault is also [Transient], this is an outage that is worth waiting out.
	Unavailable bool
	// Instead, if set, is a model of the same provider that can be had.
	Instead string
	// Cause, if set, is what the message was made from.
	Cause error
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string { return e.Message }
