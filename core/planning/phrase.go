package planning

import (
	"slices"
	"strings"
	"unicode"
)

// Intent is what a message asks of plan mode.
type Intent int

// The intents.
const (
	Feedback Intent = iota // nothing: the message is for the model
	Approve
	Stay
	Cancel
)

// A table is phrases in lower case, separated by commas.
type table string

const (
	approvals table = "approve,approved,accept,accepted,lgtm,looks good,looks great,ship it,go,start,implement,implement now," +
		"start implementing,start implementation,start coding,execute plan," +
		"approve it,approve the plan,approve this plan,accept it,accept the plan,accept this plan," +
		"implement it,implement the plan,implement this plan,execute it,execute the plan,execute this plan"
	// assents approve a plan too, but could as well answer any other question.
	assents  table = "yes,y,yeah,yep,ok,okay,sure,go ahead,go for it,proceed,do it,let s do it,let s go,sounds good,sounds great"
	fillers  table = "please,thanks,thank you,and,now,to me,that,with it,with the plan"
	stays    table = "no,keep planning,continue planning,stay in planning,do not implement,edit the plan,revise the plan"
	cancels  table = "cancel,abandon plan,exit planning workflow,plan off"
	requests table = "make a plan,create a plan,write a plan,come up with a plan,plan this"
)

// maxPhrase is how many bytes of a message are searched for phrases.
const maxPhrase = 200

// match returns the length in words of the longest phrase that starts words.
func (t table) match(words []string) (n int) {
	for phrase := range strings.SplitSeq(string(t), ",") {
		if p := strings.Fields(phrase); len(p) <= len(words) && slices.Equal(p, words[:len(p)]) {
			n = max(n, len(p))
		}
	}
	return n
}

// has reports whether words are one of the phrases.
func (t table) has(words []string) bool { return len(words) > 0 && t.match(words) == len(words) }

// split returns the words of text in lower case, without punctuation.
func split(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) || r == '`' })
}

// statement returns the words of a short message that asks nothing, or none.
func statement(message string) []string {
	if len(message) > maxPhrase || strings.ContainsAny(message, "?？¿؟‽") {
		return nil
	}
	return split(message)
}

// Interpret returns the intent of a message that is one phrase, or is made wholly of
// approving phrases and fillers, as "Looks good, go ahead" is. Case and punctuation
// other than a question mark are ignored.
func Interpret(message string) Intent {
	words := statement(message)
	explicit, assent := agreement(words)
	switch {
	case explicit || assent:
		return Approve
	case stays.has(words):
		return Stay
	case cancels.has(words):
		return Cancel
	}
	return Feedback
}

// agreement reports which kinds of approving phrase words hold, if they hold nothing
// else but fillers.
func agreement(words []string) (explicit, assent bool) {
	for len(words) > 0 {
		length := max(approvals.match(words), assents.match(words), fillers.match(words))
		if length == 0 {
			return false, false
		}
		explicit = explicit || approvals.has(words[:length])
		assent = assent || assents.has(words[:length])
		words = words[length:]
	}
	return explicit, assent
}

// Requested reports whether a message starts by asking for a plan.
func Requested(message string) bool {
	// Punctuation inside a word stays, so "create a plan.md" asks for a file.
	words := strings.Fields(strings.ToLower(message[:min(len(message), maxPhrase)]))
	for i, word := range words {
		words[i] = strings.TrimFunc(word, unicode.IsPunct)
	}
	return requests.match(words) > 0
}
