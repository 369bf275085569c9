package policy

import (
	"fmt"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
)

// String returns the action's name.
func (a Action) String() string {
	names := [...]string{"Pass", "Block", "Continue", "Ask", "Deny", "Run", "WrapUp", "Compact", "Halt"}
	if a < 0 || int(a) >= len(names) {
		return fmt.Sprintf("Action(%d)", int(a))
	}
	return names[a]
}

// actionsAt returns the actions that mean something at a point.
func actionsAt(at Point) []Action {
	switch at.(type) {
	case BeforeCall:
		return []Action{Pass, Ask, Deny, WrapUp, Halt}
	case TurnEnding, Idle:
		return []Action{Pass, Block, Continue, Halt}
	}
	return []Action{Pass, Block, Continue, Ask, Run, WrapUp, Compact, Halt}
}

// check returns an error unless the loop can follow the verdict at a point.
func (v Verdict) check(at Point) error {
	if v.Action != Pass && !slices.Contains(actionsAt(at), v.Action) {
		return fmt.Errorf("it answered %v at %T, which takes one of %v", v.Action, at, actionsAt(at))
	}
	if _, call := at.(BeforeCall); v.Action == Ask && !call && len(v.Question.Questions) == 0 {
		return fmt.Errorf("it answered Ask at %T with no Question", at)
	}
	for _, r := range v.Records {
		if err := event.CheckStorable(r); err != nil {
			return err
		}
	}
	return nil
}

// nameOf names a policy by its type, unless it has a name of its own.
func nameOf(p Policy) string {
	if named, ok := p.(fmt.Stringer); ok {
		return named.String()
	}
	return fmt.Sprintf("%T", p)
}
