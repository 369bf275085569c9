package app

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/diff"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

func (u *ui) approvalDialog(request event.ApprovalRequested) *dialog.Dialog {
	answer := func(decision event.Decision, message string) {
		u.spend(message)
		u.answer(core.Answer{CallID: request.CallID, Decision: decision, Message: message})
	}
	deciding := func(label string, decision event.Decision) dialog.Choice {
		return withYesOrNo(dialog.Choice{Label: label, Pick: func() { answer(decision, "") }})
	}
	deny := deciding("Deny", event.Deny)
	title := approvalTitle(request)
	if event.Delegated(request.CallID) {
		title = "Subagent: " + title // the reason says which
	}
	d := u.newRequest(title, approvalBody(request, u.status.Workspace, *u.transcript.Diffs), deny.Pick)
	d.Unmatched = func(message string) { answer(event.Deny, message) }

	granted := shortGrant(request.Grants)
	list := []dialog.Choice{deciding("Allow once", event.AllowOnce), deciding("Allow"+granted+" for this session", event.AllowSession)}
	if len(request.Grants) > 0 {
		list = append(list, deciding("Always allow"+granted+" here", event.AllowAlways))
	}
	return d.Offer(append(list, deny, dialog.Choice{Label: "Deny with a message", Pick: func() {
		d.Ask("Say what to do instead", d.Unmatched)
	}})...)
}

// withYesOrNo lets y or n select a choice that plainly agrees or refuses.
func withYesOrNo(c dialog.Choice) dialog.Choice {
	switch c.Label {
	case "Allow once", "Yes":
		c.Label, c.Words = c.Label+" (y)", []string{"y", "yes"}
	case "Deny", "No":
		c.Label, c.Words = c.Label+" (n)", []string{"n", "no"}
	}
	return c
}

// shortGrant returns a space and what the rules would allow, such as " `git push *`",
// if a label can show all of it on the narrowest screen. Otherwise it returns "".
func shortGrant(rules []string) string {
	const room = 20
	if len(rules) != 1 {
		return ""
	}
	_, pattern, found := strings.Cut(strings.TrimSuffix(rules[0], ")"), "(")
	if !found || len(pattern) > room || strconv.QuoteToASCII(pattern) != `"`+pattern+`"` {
		return ""
	}
	return " `" + pattern + "`"
}

func approvalTitle(request event.ApprovalRequested) string {
	switch effect := request.Effect; {
	case effect.Escalate != "":
		return "Allow this outside the sandbox?"
	case effect.Input != "":
		return "Type this into a running command?"
	case effect.Command != "":
		return "Run this command?"
	case len(request.Changes) > 0:
		return "Make this edit?"
	}
	return "Allow this?"
}

// approvalBody shows everything that the call would do, down to the characters
// that are normally invisible.
func approvalBody(request event.ApprovalRequested, workspace string, diffs diff.Format) (body pager.Blocks) {
	exact := func(label, text string, style theme.Style) { body = append(body, labelled(label, text, style)...) }
	say := func(style theme.Style, text string) { body = append(body, pager.Indented(style, text)...) }

	effect := request.Effect
	exact("$ ", effect.Command, theme.Bold)
	exact("input ", effect.Input, theme.Bold)
	if dir := relative(workspace, effect.Dir); dir != "." {
		exact("in ", dir, theme.Plain)
	}
	if effect.Command == "" && len(request.Changes) == 0 {
		say(theme.Bold, cmp.Or(effect.Title, request.Tool))
		for _, path := range effect.Reads {
			if path = relative(workspace, path); effect.Title != "Read "+path {
				exact("reads ", path, theme.Plain)
			}
		}
	}
	for _, path := range effect.Writes {
		path = relative(workspace, path)
		if !slices.ContainsFunc(request.Changes, func(c event.FileChange) bool { return c.Path == path }) {
			exact("writes ", path, theme.Plain)
		}
	}
	say(theme.Plain, sentence(reasonsBesideEscalation(request)))
	if effect.Escalate != "" {
		say(theme.Plain, "The model says: "+effect.Escalate)
	}
	if shortGrant(request.Grants) == "" {
		for _, rule := range request.Grants {
			exact("2 and 3 allow ", rule, theme.Code)
		}
	}
	return append(body, changeBlocks(request.Changes, diffs)...)
}

// reasonsBesideEscalation leaves out the reason that only repeats the title and the model's words.
func reasonsBesideEscalation(request event.ApprovalRequested) string {
	before, after, found := strings.Cut(request.Reason, "the model wants to run this outside the sandbox: "+request.Effect.Escalate)
	if !found {
		return request.Reason
	}
	return strings.TrimSuffix(before+strings.TrimPrefix(after, "; "), "; ")
}

// sentence starts a reason with a capital.
func sentence(reason string) string {
	first, size := utf8.DecodeRuneInString(reason)
	return strings.Replace(reason, reason[:size], string(unicode.ToUpper(first)), min(size, 1))
}

func labelled(label, text string, style theme.Style) pager.Blocks {
	lead := styled.Text("  "+label, theme.Muted)
	return pager.Format{Style: style, Lead: lead, Margin: styled.Spaces(lead.Width()), Exact: true}.Blocks(text)
}

// changeBlocks shows each file's diff under its name.
func changeBlocks(changes []event.FileChange, diffs diff.Format) (body pager.Blocks) {
	diffs.Exact = true
	for _, c := range changes {
		body = append(body, pager.Row(nil))
		body = append(body, labelled(string(c.Kind)+" ", c.Path+diff.Totals(c).String(), theme.Bold)...)
		body = append(body, diffs.Blocks(c.Path, c.Diff)...)
	}
	return body
}

// relative shortens a path that is inside the workspace.
func relative(workspace, path string) string {
	if inside, err := filepath.Rel(workspace, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}
