package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/llm"
)

// A Failure is an error that a provider reported, by status or inside a stream.
type Failure struct {
	message string
	status  int    // the HTTP status, or 0 if a stream gave none
	codes   string // the provider's names for the error
	param   string // the field that it blames, if any
	quota   string // the names of the quotas that have run out
	wait    time.Duration
	retry   string // "true" or "false" if the provider says whether to
	// declared says that the JSON had an error in it, and was not just unexpected.
	declared bool
}

func (f *Failure) Error() string { return f.message }

// text is all that the provider said.
func (f *Failure) text() string { return f.param + " " + f.message + " " + f.codes }

// Ended returns the failure of a reply that the provider gave up for this reason.
func Ended(reason string) *Failure { return &Failure{message: "the reply ended with " + reason} }

// report is an error in any provider's shape.
type report struct {
	Error                       json.RawMessage
	Message, Detail, Type, Code Loose
	Status, Param               Loose
	Metadata                    struct {
		Raw     Loose
		Headers map[string]Loose
	}
	// Details is Google's list, or Anthropic's object.
	Details  json.RawMessage
	ResetsAt Loose `json:"resets_at"`
	ResetsIn Loose `json:"resets_in_seconds"`
}

// readDetails adds what a report says beside its message.
func (f *Failure) readDetails(r *report) {
	f.wait = cmp.Or(untilReset(cmp.Or(r.ResetsIn, r.ResetsAt, r.Metadata.Headers["X-RateLimit-Reset"])), statedWait(f.message))
	var google []struct {
		RetryDelay Loose
		Violations []struct{ QuotaID string }
	}
	var anthropic struct {
		Code string `json:"error_code"`
	}
	_ = json.Unmarshal(r.Details, &google) // at most one of these fits
	_ = json.Unmarshal(r.Details, &anthropic)
	for _, detail := range google {
		f.wait = cmp.Or(untilReset(detail.RetryDelay), f.wait)
		for _, violation := range detail.Violations {
			f.quota += violation.QuotaID + " "
		}
	}
	if anthropic.Code != "" {
		f.message = anthropic.Code + ": " + f.message
	}
}

// ParseFailure reads an error body or an error event.
func ParseFailure(data []byte) *Failure {
	data = bytes.Trim(data, "[] \r\n") // Gemini may send a list of one.
	if !json.Valid(data) {
		if bytes.HasPrefix(data, []byte("<")) {
			return &Failure{message: "the answer is a web page"}
		}
		return &Failure{message: string(data)}
	}
	// A field of an unexpected type is only left empty.
	var r report
	_ = json.Unmarshal(data, &r)
	if bytes.HasPrefix(r.Error, []byte(`"`)) && r.Message == "" {
		_ = json.Unmarshal(r.Error, &r.Message)
	} else {
		_ = json.Unmarshal(bytes.Clone(r.Error), &r)
	}
	f := &Failure{
		message: strings.TrimSpace(string(cmp.Or(r.Message, r.Detail, Loose(data)) + " " + r.Metadata.Raw)),
		codes:   string(r.Type + " " + r.Code + " " + r.Status),

		param: string(r.Param),

		declared: len(r.Error) > len("null"),
	}
	if code := r.Code.number(); code >= 400 && code < 600 {
		f.status = int(code)
	}
	f.readDetails(&r)
	return f
}

// A cause is a kind of failure, known by its status or by a phrase in it.
type cause struct {
	fault    llm.Fault
	statuses []int
	phrases  []string
	fix      string
}

// keyFix stands for advice that depends on where the key came from.
const keyFix = "check the key"

// causes are tried in order, and the first match decides.
var causes = []cause{
	{llm.Permanent, []int{402}, []string{"insufficient_quota", "credit balance", "insufficient balance", "exceeded_current_quota", "billing_error"}, creditFix},
	{llm.Permanent, nil, []string{"spend_limit"}, spendFix},
	{llm.TooLong, nil, []string{
		"prompt is too long", "prompt too long", "exceeds the context window", "maximum context length",
		"maximum prompt length", "input token count", "available context size", "configured context size",
		"input is too long", "exceed context limit", "context_length_exceeded", "exceeded model token limit",
		"context window exceeds limit", "context length of only", "prompt exceeds max length",
		"greater than the context length", "longer than the model's context length", "reduce the length of the messages",
		"maximum allowed input length", "range of input length", "context window exceeded",
	}, ""},
	{llm.TooLarge, []int{413}, []string{"request_too_large", "payload size exceeds", "request entity too large"}, ""},
	// The phrases are Groq's for a call that the model got wrong.
	{llm.Transient, []int{408, 409, 429}, []string{"tool_use_failed", "output_parse_failed"}, ""},
	{llm.StaleReasoning, nil, []string{
		"invalid_encrypted_content", "encrypted_content", "`signature`", "thinking signature", "thinking.signature",
		"signature in thinking", "thought signature", "thought_signature", "`redacted_thinking` blocks",
		"required following item", "required 'reasoning' item", "item with id 'rs_", "compaction",
	}, ""},
	{llm.Permanent, []int{401}, []string{"api key not valid", "incorrect api key", "invalid api key", "authentication_error"}, keyFix},
	{llm.Permanent, nil, []string{
		"model_not_found", "model not found", "invalid model", "unknown model", "not a valid model", "model not exist",
	}, modelFix},
	{llm.Permanent, []int{403}, nil, keyFix},
	{llm.Permanent, []int{404, 405, 501}, nil, urlFix},
}

const (
	modelFix  = `choose another with --model ("vtcode models" lists them)`
	urlFix    = "check base_url and api_format"
	creditFix = "add credit to the account or choose another --provider"
	spendFix  = "raise the account's spend limit or choose another --provider"
	quotaFix  = "the key has no quota left for this model today, so turn on billing or choose another --model"
)

// refusals are words in the codes of errors that the request is to blame for.
// Inside a stream, where there is no status, any other error may pass.
var refusals = []string{"invalid", "policy", "image", "permission", "not_found", "residency"}

func (f *Failure) cause() cause {
	text := f.message + " " + f.codes
	if f.outOfQuota() {
		return cause{fault: llm.Permanent, fix: quotaFix}
	}
	if f.status == http.StatusNotFound && says(text, "model") && !says(text, "'rs_") {
		return cause{fault: llm.Permanent, fix: modelFix}
	}
	for _, c := range causes {
		if slices.Contains(c.statuses, f.status) || says(text, c.phrases...) {
			return c
		}
	}
	if f.retry == "true" || f.status >= 500 || f.status == 0 && !says(f.codes, refusals...) {
		return cause{fault: llm.Transient}
	}
	return cause{fault: llm.Permanent}
}

// outOfQuota reports whether Google has refused for a quota that is daily, or is
// none at all. It asks for a short wait even then.
func (f *Failure) outOfQuota() bool {
	return f.status == http.StatusTooManyRequests && (strings.Contains(f.quota, "PerDay") || says(f.message, "limit: 0") && matches(`limit: 0($|[^.\d]|\.\D)`, f.message))
}

// needsBilling reports whether a key with no billing has asked for more than it gets.
func (f *Failure) needsBilling() bool {
	return f.outOfQuota() && says(f.message+f.quota, "free_tier", "freetier")
}

// unavailable reports whether no request to this model would fare better. A plain
// 500 does not show that, since one request can cause it time after time.
func (f *Failure) unavailable(c cause) bool {
	if c.fault != llm.Transient {
		return slices.Contains([]string{creditFix, spendFix, quotaFix, modelFix}, c.fix)
	}
	return f.status == http.StatusTooManyRequests || f.status > http.StatusNotImplemented ||
		says(f.text(), "overloaded", "rate_limit", "rate limit", "capacity", "throttl")
}

// says reports whether text has one of the phrases, in any letter case.
func says(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

const maxQuoted = 400 // characters of a provider's message

func (s *Server) explain(f *Failure) *llm.Error {
	c := f.cause()
	unavailable := f.unavailable(c)
	if c.fault == llm.Transient && f.retry == "false" {
		c.fault = llm.Permanent
	}
	if c.fix == keyFix {
		c.fix = cmp.Or(s.KeyAdvice, "name the variable that holds its key in api_key_env")
	}
	text := fmt.Sprintf("%.*s", maxQuoted, strings.TrimRight(s.line(cmp.Or(f.message, http.StatusText(f.status))), "."))
	if f.status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", f.status)
	}
	if c.fix != "" {
		text += "; " + c.fix
	}
	err := s.errorf(c.fault, "%s", text)
	err.RetryAfter, err.Unavailable, err.Cause = f.wait, unavailable, f
	return err
}

func (s *Server) errorf(fault llm.Fault, format string, args ...any) *llm.Error {
	return &llm.Error{Fault: fault, Message: s.Name + ": " + s.line(fmt.Sprintf(format, args...))}
}

// line makes a server's words one line that is safe to print.
func (s *Server) line(text string) string {
	text = secret.NewMask(append(s.Secrets[:len(s.Secrets):len(s.Secrets)], s.Key)...).Hide(strings.ToValidUTF8(text, " "))
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}
