package planning

import "strings"

// Readable returns a plan for a person. A step that is written on one line, as in
// "1. Add it -> files: [a.go] -> verify: [go test]", gets its files and its check
// as a list under it.
func Readable(plan string) string {
	var out strings.Builder
	fenced := false
	for line := range strings.Lines(plan) {
		if isFence(line) {
			fenced = !fenced
		}
		if !fenced {
			line = readableStep(line)
		}
		out.WriteString(line)
	}
	return out.String()
}

// readableStep returns any line that is no such step as it is.
func readableStep(line string) string {
	at := numberPattern().FindStringSubmatchIndex(line)
	if at == nil || !strings.Contains(line, "->") && !strings.Contains(line, "→") {
		return line
	}
	number := line[:at[4]]
	step, _ := parseStep(line[at[4]:])
	if step.Text == "" || step.Verify == "" && len(step.Files) == 0 {
		return line
	}
	// parseStep drops the marks of bold text, so one that opens before the number goes too.
	number = strings.ReplaceAll(number, "**", "")
	indent := strings.Repeat(" ", len(number))
	if strings.Contains(number, "#") || strings.Contains(strings.ToLower(number), "step") {
		indent = ""
	}
	out := number + step.Text + "\n"
	if len(step.Files) > 0 {
		for i, name := range step.Files {
			step.Files[i] = asCode(name)
		}
		out += indent + "- Files: " + strings.Join(step.Files, ", ") + "\n"
	}
	if step.Verify != "" {
		out += indent + "- Check: " + asCode(step.Verify) + "\n"
	}
	return out
}

// asCode keeps a name or a command from being read as Markdown, unless it has code of its own.
func asCode(text string) string {
	if strings.Contains(text, "`") {
		return text
	}
	return "`" + text + "`"
}
