package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/event"
)

const (
	maxFields = 32
	// consentID names the question of whether to answer at all.
	consentID = "consent"
	agree     = "Yes"
	leaveOut  = "Leave out"
)

// A form is what a server asks the user to fill in.
type form struct {
	Properties map[string]field
	Required   []string
}

type field struct {
	Type, Title, Description string
	Default                  any
	Enum                     []any
	OneOf, AnyOf             []struct{ Const any }
	Items                    *field
}

// elicit puts a server's form to the user, if one of its calls is running. The
// SDK checks the answers against the form.
func (s *server) elicit(ctx context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	s.pool.mu.Lock()
	call := s.call
	s.pool.mu.Unlock()
	var f form
	schema, _ := json.Marshal(request.Params.RequestedSchema) // it was decoded from JSON
	if call == nil || call.Err() != nil || request.Params.URL != "" || json.Unmarshal(schema, &f) != nil || len(f.Properties) > maxFields {
		return &sdk.ElicitResult{Action: "cancel"}, nil
	}
	call, cancel := context.WithCancel(call)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	ask := func(questions ...event.Question) map[string]event.Choice {
		return s.pool.Ask(call, event.QuestionAsked{Rule: "mcp", Questions: questions}).Answers
	}

	consent := ask(event.Question{
		ID: consentID, Header: s.Name, Text: fmt.Sprintf("The MCP server %s asks: %.2000s", s.Name, request.Params.Message),
		Options: []event.Option{{Label: agree}, {Label: "No"}}, Closed: true,
	})
	if len(consent) > 0 && consent[consentID].Selected != agree {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	answers := consent
	if len(consent) > 0 && len(f.Properties) > 0 {
		answers = ask(f.questions()...)
	}
	if len(answers) == 0 {
		return &sdk.ElicitResult{Action: "cancel"}, nil
	}
	return &sdk.ElicitResult{Action: "accept", Content: f.content(answers)}, nil
}

func (f form) questions() (questions []event.Question) {
	for _, name := range slices.Sorted(maps.Keys(f.Properties)) {
		field := f.Properties[name]
		q := event.Question{ID: name, Header: oneLine(cmp.Or(field.Title, name)), Text: oneLine(cmp.Or(field.Description, field.Title, name))}
		if field.Default != nil {
			q.Options = append(q.Options, event.Option{Label: leaveOut, Description: fmt.Sprint("The default is ", field.Default)})
		} else if !slices.Contains(f.Required, name) {
			q.Options = append(q.Options, event.Option{Label: leaveOut})
		}
		for _, value := range field.choices() {
			q.Options, q.Closed = append(q.Options, event.Option{Label: fmt.Sprint(value)}), field.Type != "array"
		}
		questions = append(questions, q)
	}
	return questions
}

func (f field) choices() []any {
	switch {
	case f.Type == "boolean":
		return []any{true, false}
	case f.Items != nil:
		return f.Items.choices()
	}
	values := f.Enum
	for _, option := range slices.Concat(f.OneOf, f.AnyOf) {
		values = append(values, option.Const)
	}
	return values
}

// content gives each answer its field's type. A list is typed with commas.
func (f form) content(answers map[string]event.Choice) map[string]any {
	content := map[string]any{}
	for name, field := range f.Properties {
		text := cmp.Or(answers[name].Other, answers[name].Selected)
		var value any = text
		switch {
		case text == "" || answers[name].Selected == leaveOut:
			value = field.Default
		case field.Type == "array":
			value = strings.Split(strings.ReplaceAll(text, ", ", ","), ",")
		case field.Type != "string":
			_ = json.Unmarshal([]byte(text), &value) // otherwise the check refuses the text
		}
		if value != nil {
			content[name] = value
		}
	}
	return content
}
