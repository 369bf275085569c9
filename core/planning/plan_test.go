package planning

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

const oneStep = "1. Add the flag -> files: [cli.go] -> verify: [go test ./...]"

func planWith(steps string) string {
	return "# Add a flag\n## Summary\nOne flag.\n## Implementation Steps\n" + steps +
		"\n## Test Cases and Validation\nUnit tests.\n## Assumptions and Defaults\nOff by default."
}

func tagged(plan string) string { return "<proposed_plan>\n" + plan + "\n</proposed_plan>" }

func TestStepsAreReadInTheFormsThatModelsWrite(t *testing.T) {
	step := func(text, verify string, files ...string) event.Step {
		return event.Step{Text: text, Status: event.StepPending, Files: files, Verify: verify}
	}
	flag := step("Add the flag", "go test ./...", "cli.go")
	for steps, want := range map[string][]event.Step{
		oneStep: {flag},
		strings.ReplaceAll(oneStep, " ", "\u00a0"):                                               {flag},
		"1.\u202fAdd the flag\r   files: cli.go\r   verify: go test ./...":                       {flag},
		"1) **Add the flag** → **Files:** `cli.go` → **Verify**: `go test ./...`":                {flag},
		"1. Add the flag\n   - files: cli.go\n   - verify: go test ./...\n\nThen we are done.":   {flag},
		"### Step 1: Add the flag\nfiles: cli.go\nverify:\n```\ngo test ./...\n```":              {flag},
		"1. Add the flag\n   1. parse it\n   2. use it\n   files: cli.go; verify: go test ./...": {flag},
		"1. Add the flag\n   files:\n   - `cli.go`\n   verify: go test ./...":                    {flag},
		"1. Change `Parse` -> verify: go vet":                                                    {step("Change `Parse`", "go vet")},
		"1. Edit src/file:12 -> verify: `a` and `b`":                                             {step("Edit src/file:12", "`a` and `b`")},
		oneStep + "\n2. Route -> files: [`app/[id]/page.tsx`, b.go:Run] -> verify: ls *": {
			flag, step("Route", "ls *", "app/[id]/page.tsx", "b.go:Run"),
		},
	} {
		plan, err := Parse(planWith(steps))
		if err != nil || plan.Title != "Add a flag" || !reflect.DeepEqual(plan.Steps, want) {
			t.Errorf("%q gave %q, %+v, %v", steps, plan.Title, plan.Steps, err)
		}
	}
}

func TestValidPlans(t *testing.T) {
	plan := planWith(oneStep)
	for name, text := range map[string]string{
		"short headings in any case": "## SUMMARY\na\n## steps\n" + oneStep + "\n## Validation:\nb\n## assumptions\nc",
		"bold headings":              "**Summary**\na\n**Steps:**\n" + oneStep + "\n**Test Cases & Validation**\nb\n**Assumptions**\nc",
		"mixed levels":               "# Summary\na\n## Steps\n" + oneStep + "\n### Validation\nb\n## Assumptions\nc",
		"an extra section":           plan + "\n## Risks\n1. None worth a step.",
		"CRLF":                       strings.ReplaceAll(plan, "\n", "\r\n"),
		"placeholders in code":       plan + "\nRemove `TBD` and\n```\n[todo]\nOpen question: why\n# comment\n```",
		"settled questions":          plan + "\n- **Open question:** None.\nNext open decision: n/a",
	} {
		if got, err := Parse(text); err != nil || len(got.Steps) != 1 || got.Title == "" {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	plan := planWith(oneStep)
	for _, c := range []struct{ text, fault string }{
		{strings.Replace(plan, "One flag.", " ", 1), `"## Summary" is missing or empty`},
		{strings.Replace(plan, "## Assumptions and Defaults", "## Notes", 1), "Assumptions"},
		{planWith("- a bullet"), "no numbered step"},
		{planWith(oneStep + "\n2. Think -> verify: look"), "step 2 names no target"},
		{planWith("1. Do -> files: [] -> verify: look"), "step 1 names no target"},
		{planWith("1. Do -> files: a.go -> verify: []"), "step 1 names no check"},
		{planWith("1. files: a.go -> verify: look"), "does not say what to do"},
		{planWith("1. Action -> files: [path] -> verify: [check]"), `placeholder "[check]"`},
		{plan + " tbd", "placeholder"},
		{plan + " [TODO]", "placeholder"},
		{plan + " [step]", "placeholder"},
		{plan + " [decision needed]", "placeholder"},
		{strings.Replace(plan, "Unit tests.", "", 1), "Validation"},
		{plan + "\n- Open question: which database?", "which database"},
		{plan + "\nNext open decision: 数据库", "数据库"},
		{plan + strings.Repeat("x", maxPlan), "over 256 KiB"},
	} {
		if _, err := Parse(c.text); err == nil || !strings.Contains(err.Error(), c.fault) {
			t.Errorf("want %q, got %v", c.fault, err)
		}
	}
}

func TestOnlyOneWholeBlockInAFinalReplyIsProposed(t *testing.T) {
	plan := planWith(oneStep)
	withCall, cutOff := said(tagged(plan)), said(tagged(plan))
	withCall.Parts, cutOff.Stop = append(withCall.Parts, event.Part{Kind: event.PartCall}), event.StopLength
	for i, c := range []struct {
		reply event.Reply
		want  bool
	}{
		{said("Here is the `<proposed_plan>`: " + tagged(plan) + " Done."), true},
		{said("<plan>" + plan + "</plan>"), true},
		{said(plan), false},
		{said("<plan>" + plan), false},
		{said(tagged(plan) + tagged(plan)), false},
		{withCall, false},
		{cutOff, false},
	} {
		if got, ok := Proposed(c.reply); ok != c.want || ok && got.Text != plan {
			t.Errorf("reply %d: %v, %q", i, ok, got.Text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(planWith(oneStep))
	f.Add(planWith("### Step 1: a\n**files:**`b`verify:files: c\n```\n2. d"))
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := Parse(text)
		if err != nil {
			if faults, _ := errors.AsType[faultList](err); len(faults) == 0 {
				t.Fatalf("an error with no faults: %v", err)
			}
			return
		}
		for _, step := range plan.Steps {
			if step.Text == "" || step.Verify == "" || strings.Contains(step.Text, "\n") {
				t.Fatalf("accepted the step %+v", step)
			}
		}
		// Approval reads the saved file, and must find the plan that was shown.
		if again, err := Parse(plan.Text + "\n"); err != nil || len(plan.Steps) == 0 || !reflect.DeepEqual(again, plan) {
			t.Fatalf("%+v came back as %+v, %v", plan, again, err)
		}
	})
}

func TestReadablePlanListsEachStepsFilesAndCheck(t *testing.T) {
	for written, want := range map[string]string{
		"1. Add it -> files: [a.go, b/*.go] -> verify: [go test ./...]\n": "1. Add it\n   - Files: `a.go`, `b/*.go`\n   - Check: `go test ./...`\n",
		"10. Edit `a.go` → verify: run `make` twice":                      "10. Edit `a.go`\n    - Check: run `make` twice\n",
		"1. Rename a -> b\n   - files: a.go\n":                            "1. Rename a -> b\n   - files: a.go\n",
		"```\n1. Do -> files: [x]\n```\n":                                 "```\n1. Do -> files: [x]\n```\n",
	} {
		if got := Readable(written); got != want {
			t.Errorf("%q gave %q, want %q", written, got, want)
		}
	}
}
