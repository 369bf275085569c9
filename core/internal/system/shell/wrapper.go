package shell

import (
	"slices"
	"strings"
)

// A wrapperKind says what a program adds to the command that it runs.
type wrapperKind int

const (
	transparent wrapperKind = iota // nothing that matters
	runner                         // finds the program, and passes on its exit code
	indirect                       // anything: rights, arguments, repetition
)

// A wrapper is a program that runs its operands as a command.
type wrapper struct {
	kind     wrapperKind
	names    string
	sub      string // the words that come before the command
	valued   string // flags that have a value
	switches string // a transparent wrapper is indirect with any flag but these and the valued
	chdir    string // valued flags that change folder
	skip     int    // operands of its own
}

var wrappers = []wrapper{
	{
		kind: transparent, names: "timeout gtimeout", skip: 1,
		valued: "-k -s --kill-after --signal", switches: "--foreground --preserve-status",
	},
	{kind: transparent, names: "env", valued: "-u --unset -C --chdir", chdir: "-C --chdir"},
	{kind: transparent, names: "nice", valued: "-n --adjustment"},
	{kind: transparent, names: "time", valued: "-f --format", switches: "-p -v"},
	{kind: transparent, names: "command"},

	{kind: runner, names: "npx bunx uvx", valued: "-p --package --from --with"},
	{kind: runner, names: "npm pnpm yarn bundle", sub: "exec", valued: "-C --dir --prefix --cwd -F --filter", chdir: "-C --dir --prefix --cwd"},
	{
		kind: runner, names: "uv poetry pipenv pdm", sub: "run", chdir: "--directory",
		valued: "--directory --project --package --with --extra --group -p --python",
	},
	{kind: runner, names: "python", sub: "-m", valued: "-W -X"},

	{kind: indirect, names: "sudo doas", valued: "-u -g -h -p -C -D -R -T -U --user --group --chdir"},
	{kind: indirect, names: "xargs", valued: "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs"},
	{kind: indirect, names: "exec", valued: "-a"},
	{kind: indirect, names: "stdbuf", valued: "-i -o -e"},
	{kind: indirect, names: "watch", valued: "-n --interval"},
	{kind: indirect, names: "flock", valued: "-w -E --timeout", skip: 1},
	{kind: indirect, names: "builtin nohup setsid busybox"},
}

// A layer is a wrapper around a call.
type layer struct {
	kind  wrapperKind
	inner call
}

func unwrap(c call) (layer, bool) {
	name := program(c.args)
	i := slices.IndexFunc(wrappers, func(w wrapper) bool { return listed(w.names, name) })
	if i < 0 {
		return layer{}, false
	}
	w := wrappers[i]
	rest, ok := subcommand(c.args[1:], w.sub, w.valued)
	rest = skipFlags(rest, w.valued, "")
	if !ok || len(rest) <= w.skip {
		return layer{}, false
	}
	l := layer{kind: w.kind, inner: c.from(rest[w.skip:])}
	own := c.words[:len(c.args)-len(l.inner.args)]
	if w.kind == transparent && (highestKind(own) != literal || !w.knows(c.args[1:len(c.args)-len(rest)])) {
		l.kind = indirect
	}
	l.inner.dir = folderAfter(own, w.chdir, c.dir)
	for listed("env sudo", name) && len(l.inner.args) > 0 && strings.Contains(l.inner.args[0], "=") {
		if l.inner.words[0].kind != literal && !strings.Contains(l.inner.words[0].typed, `="`) {
			l.kind = indirect // it may split into more words, the next being the program
		}
		l.inner.env = append(l.inner.env, l.inner.words[0])
		l.inner = l.inner.from(l.inner.args[1:])
	}
	return l, len(l.inner.args) > 0
}

func (w wrapper) knows(flags []string) bool {
	for ; len(flags) > 0; flags = flags[width(flags, w.valued):] {
		if !listed(w.valued, flagName(flags[0])) && !listed(w.switches, flags[0]) {
			return false
		}
	}
	return true
}

// behind lists what args runs other than as it is spelled.
func (a *analysis) behind(args []string, dir string, layers int) (found [][]string) {
	if layers > maxLayers {
		a.Unparsed = true
		return nil
	}
	var inner [][]string
	switch name := program(args); {
	case name != args[0]:
		inner = [][]string{append([]string{name}, args[1:]...)}
	case name == "git":
		if rest := skipFlags(args[1:], gitValued, ""); len(rest) < len(args)-1 {
			inner = [][]string{append([]string{name}, rest...)}
		}
	case name == "find":
		inner = findCommands(args)
	case name == "eval":
		return a.script(strings.Join(args[1:], " "), dir, layers)
	case listed("bash sh dash zsh ksh", name):
		rest := skipFlags(args[1:], "-o +o -O --rcfile", "")
		if len(rest) > 0 && hasLetter(args[1:len(args)-len(rest)], "c", "") {
			return a.script(rest[0], dir, layers)
		}
	default:
		words := make([]word, len(args))
		for i, arg := range args {
			words[i].text = arg
		}
		if l, ok := unwrap(call{words: words, args: args}); ok {
			inner = [][]string{l.inner.args}
		}
	}
	for _, args := range inner {
		found = append(append(found, args), a.behind(args, dir, layers+1)...)
	}
	return found
}

// findCommands returns the commands among the actions of find.
func findCommands(args []string) (commands [][]string) {
	for {
		start := slices.IndexFunc(args, func(arg string) bool { return listed("-exec -execdir -ok -okdir", arg) })
		if start < 0 {
			return commands
		}
		args = args[start+1:]
		end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
		if end < 0 {
			end = len(args)
		}
		if end > 0 {
			commands = append(commands, args[:end])
		}
		args = args[end:]
	}
}

// script lists the commands of a script that is given as an argument, and
// records the files that it names.
func (a *analysis) script(source, dir string, layers int) (found [][]string) {
	s := analysis{source: source, dir: dir, budget: a.budget, depth: a.depth, layers: layers + 1}
	s.sequence(s.parse())
	a.Checks, a.Edits = a.Checks || s.Checks, a.Edits || s.Edits
	a.Paths, a.Writes = append(a.Paths, s.Paths...), append(a.Writes, s.Writes...)
	a.Unparsed = a.Unparsed || s.Unparsed
	for _, part := range s.Parts {
		found = append(append(found, part.Forms...), part.Behind...)
	}
	return found
}
