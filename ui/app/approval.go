package app

import (
	"cmp"
	"path/filepath"
	"slices"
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
	deciding := func(label string, decision event.Decision, words ...string) dialog.Choice {
		return dialog.Choice{Label: label, Words: words, Pick: func() { answer(decision, "") }}
	}
	deny := deciding("Deny (n)", event.Deny, "n", "no")
	title := approvalTitle(request)
	if event.Delegated(request.CallID) {
		title = "Subagent: " + title // the reason says which
	}
	d := u.newRequest(title, approvalBody(request, u.status.Workspace, *u.transcript.Diffs), deny.Pick)
	d.Unmatched = func(message string) { answer(event.Deny, message) }

	list := []dialog.Choice{deciding("Allow once (y)", event.AllowOnce, "y", "yes"), deciding("Allow for this session", event.AllowSession)}
	if len(request.Grants) > 0 {
		list = append(list, deciding("Always allow", event.AllowAlways))
	}
	return d.Offer(append(list, deny, dialog.Choice{Label: "Deny with a message", Pick: func() {
		d.Ask("Say what to do instead", d.Unmatched)
	}})...)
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
			exact("reads ", relative(workspace, path), theme.Plain)
		}
	}
	for _, path := range effect.Writes {
		path = relative(workspace, path)
		if !slices.ContainsFunc(request.Changes, func(c event.FileChange) bool { return c.Path == path }) {
			exact("writes ", path, theme.Plain)
		}
	}
	say(theme.Plain, sentence(request.Reason))
	if effect.Escalate != "" && !strings.Contains(request.Reason, effect.Escalate) {
		say(theme.Warning, "The model says: "+effect.Escalate)
	}
	for _, rule := range request.Grants {
		exact("Always saves ", rule, theme.Code)
	}
	return append(body, changeBlocks(request.Changes, diffs)...)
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
