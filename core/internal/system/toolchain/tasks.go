package toolchain

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	makefiles = "GNUmakefile makefile Makefile"
	justfiles = "justfile Justfile .justfile"
	taskfiles = "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml"
	taskFiles = makefiles + " " + justfiles + " " + taskfiles + " *.mk *.just"
)

// A task is a rule of make, a recipe of just, a task of Task or a script of a manifest.
type task struct {
	// needs are the tasks or files that it depends on.
	needs  []string
	script string
	// needsArguments says that it cannot run by its name alone.
	needsArguments bool
}

// A taskList is what a folder defines for one task runner.
type taskList struct {
	tasks map[string]task
	// files are the files that define it, as paths from the folder.
	files     []string
	variables map[string]string
}

// tasksOf returns what the folder defines for a program. It is empty for a program
// that is not a task runner.
func (f folder) tasksOf(program string) *taskList {
	if matches("pnpm yarn bun npm-run-all run-s run-p", program) {
		program = "npm"
	}
	key := path.Join(f.dir, program)
	if list, known := f.taskLists[key]; known {
		return list
	}
	list := &taskList{tasks: map[string]task{}, variables: map[string]string{}}
	switch program {
	case "make":
		list.readMakefile(f, f.first(makefiles))
	case "just":
		list.readJustfile(f, f.first(justfiles))
	case "task":
		list.readTaskfile(f, f.first(taskfiles))
	case "npm":
		list.files = f.all("package.json")
		for name, script := range readPackage(f).Scripts {
			list.tasks[name] = task{script: script, needs: []string{"pre" + name, "post" + name}}
		}
	case "composer":
		list.readComposer(f)
	default:
		return list
	}
	f.taskLists[key] = list
	return list
}

// named returns the tasks that an argument names. Some runners take a pattern.
func (l *taskList) named(arg string) (names []string) {
	if _, found := l.tasks[arg]; found {
		return []string{arg}
	}
	if prefix, isPattern := strings.CutSuffix(arg, ":*"); isPattern {
		for name := range l.tasks {
			if strings.HasPrefix(name, prefix+":") {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// open returns the lines of a file that has not been read into the list yet.
func (l *taskList) open(f folder, name string) []string {
	if name == "" || slices.Contains(l.files, name) || len(l.files) > 20 || !f.isFile(name) {
		return nil
	}
	l.files = append(l.files, name)
	return strings.Split(strings.ReplaceAll(f.read(name), "\\\n", " "), "\n")
}

func (l *taskList) readMakefile(f folder, name string) {
	var targets []string
	inDefine := false
	for _, line := range l.open(f, name) {
		if inDefine || strings.HasPrefix(line, "define ") {
			inDefine = !strings.HasPrefix(line, "endef")
			continue
		}
		if recipe, ok := strings.CutPrefix(line, "\t"); ok {
			l.addLine(targets, recipe)
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		colon, equals := strings.IndexByte(line, ':'), strings.IndexByte(line, '=')
		directive, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case matches("include -include sinclude", directive):
			for included := range strings.FieldsSeq(l.expand(rest, 0)) {
				l.readMakefile(f, path.Clean(included))
			}
		case equals >= 0 && (colon < 0 || equals <= colon+2 && strings.Trim(line[min(colon, equals):equals], ":") == ""):
			l.assign(line[:equals], line[equals+1:])
			targets = nil
		case colon >= 0:
			targets = l.addRule(line[:colon], strings.TrimLeft(line[colon:], ":"))
		}
	}
}

func (l *taskList) assign(left, value string) {
	names := strings.Fields(strings.TrimRight(left, ":?+! \t"))
	if len(names) == 0 {
		return
	}
	name := names[len(names)-1] // after "export" or "override"
	if strings.HasSuffix(left, "+") {
		value = l.variables[name] + " " + value
	}
	l.variables[name] = strings.TrimSpace(value)
}

// addRule adds the head of a rule of make, and returns its targets.
func (l *taskList) addRule(left, right string) []string {
	needs, recipe, _ := strings.Cut(right, ";")
	if strings.Contains(needs, "=") {
		return nil // a variable for the target
	}
	targets := strings.Fields(l.expand(left, 0))
	for _, name := range targets {
		t := l.tasks[name]
		t.needs = append(t.needs, strings.Fields(l.expand(needs, 0))...)
		l.tasks[name] = t
	}
	l.addLine(targets, recipe)
	return targets
}

func (l *taskList) addLine(names []string, line string) {
	line = strings.TrimLeft(line, "@-+ \t")
	if line == "" {
		return
	}
	for _, name := range names {
		t := l.tasks[name]
		t.script += line + "\n"
		l.tasks[name] = t
	}
}

// expand replaces the variables of make, just and Task in a text. One that is not
// set stands for the program of that name, as $(MAKE) and $(CC) do.
func (l *taskList) expand(text string, depth int) string {
	if depth > 4 || len(text) > 1<<14 {
		return text
	}
	var out strings.Builder
	for out.Len() < 1<<14 {
		before, name, after, found := cutVariable(text)
		out.WriteString(before)
		if !found {
			break
		}
		if value, set := l.variables[name]; set {
			out.WriteString(l.expand(value, depth+1))
		} else if strings.ContainsAny(name, " $") {
			out.WriteString("function-result")
		} else if after == "" || !isNameLetter(rune(after[0])) { // a prefix such as $(Q) is left out
			out.WriteString(strings.ToLower(name))
		}
		text = after
	}
	return out.String()
}

// cutVariable cuts a text around its first $(NAME), ${NAME} or {{NAME}}.
func cutVariable(text string) (before, name, after string, found bool) {
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "$$":
			i++
		case "{{":
			name, after, found = strings.Cut(text[i+2:], "}}")
			if found {
				return text[:i], strings.Trim(name, " ."), after, true
			}
		case "$(", "${":
			if end := closingBracket(text, i+1); end >= 0 {
				return text[:i], text[i+2 : end], text[end+1:], true
			}
		}
	}
	return text, "", "", false
}

// closingBracket returns the index of the bracket that closes the one at start, or -1.
func closingBracket(text string, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

func (l *taskList) readJustfile(f folder, name string) {
	var current []string
	for _, line := range l.open(f, name) {
		if line == "" || line[0] == ' ' || line[0] == '\t' {
			l.addLine(current, line)
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		if left, value, ok := strings.Cut(line, ":="); ok {
			value = strings.Trim(value, ` "'`)
			if alias, ok := strings.CutPrefix(left, "alias "); ok {
				l.tasks[strings.TrimSpace(alias)] = task{needs: []string{value}}
			} else {
				l.assign(left, value)
			}
		} else if imported, ok := strings.CutPrefix(line, "import"); ok && !strings.Contains(line, ":") {
			l.readJustfile(f, path.Clean(strings.Trim(imported, `? "'`)))
		} else if colon := strings.LastIndexByte(line, ':'); colon > 0 && line[0] != '[' {
			current = l.addRecipe(line[:colon], line[colon+1:])
		}
	}
}

// addRecipe adds the head of a recipe of just, and returns its name as a list.
func (l *taskList) addRecipe(left, right string) []string {
	head := strings.Fields(strings.TrimPrefix(left, "@"))
	if len(head) == 0 {
		return nil
	}
	l.tasks[head[0]] = task{
		needs: strings.FieldsFunc(right, func(r rune) bool { return strings.ContainsRune(" \t()&", r) }),
		// Parameters that have a default, or may be empty, come last.
		needsArguments: len(head) > 1 && head[1][0] != '*' && !strings.Contains(head[1], "="),
	}
	return head[:1]
}

func (l *taskList) readTaskfile(f folder, name string) {
	if l.open(f, name) == nil {
		return
	}
	var file struct{ Tasks map[string]yaml.Node }
	_ = yaml.Unmarshal([]byte(f.read(name)), &file) // a broken file has no tasks
	for name, node := range file.Tasks {
		var t task
		t.addSteps(&node, "cmds")
		l.tasks[name] = t
	}
}

// addSteps adds what a node of a Taskfile says, given the key that it is under.
func (t *task) addSteps(node *yaml.Node, key string) {
	switch node.Kind {
	case yaml.ScalarNode:
		switch key {
		case "deps", "task":
			t.needs = append(t.needs, node.Value)
		case "cmds", "cmd":
			t.script += node.Value + "\n"
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			t.addSteps(item, key)
		}
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			t.addSteps(node.Content[i+1], node.Content[i].Value)
		}
	}
}
