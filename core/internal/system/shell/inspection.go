package shell

import (
	"slices"
	"strings"
)

// An inspection is a program that only reads, unless it has an unsafe flag: one
// that writes a file, runs a program or sets a variable.
type inspection struct {
	names string
	short string // unsafe letters, alone or in a bundle
	long  string // unsafe long flags, whole or abbreviated
	// valued are letters that take the rest of their bundle as a value. Listing
	// one is optional, and spares a value that holds an unsafe letter.
	valued string
	// only, if set, lists every argument that is safe.
	only string
	safe func(c call) bool
}

var inspections = []inspection{
	{names: "ls cat head tail wc grep egrep fgrep cd pwd echo seq sleep true false nl tac rev cut tr paste fold column"},
	{names: "comm cmp diff stat du df realpath readlink basename dirname which type jq od hexdump"},
	{names: "md5sum sha1sum sha256sum sha512sum shasum cksum uname whoami id nproc"},
	{names: "rg", short: "z", long: "pre hostname-bin search-zip", valued: "egtTr"},
	{names: "sort", short: "oT", long: "output compress-program temporary-directory", valued: "kt"},
	{names: "tree", short: "oR", long: "output"},
	{names: "file", short: "CpzZ", long: "compile preserve-date uncompress uncompress-noreport"},
	{names: "base64", short: "o", long: "output"},
	{names: "gofmt", short: "wc", long: "w cpuprofile"},
	{names: "set", only: "-e -u -x -o -eu -ex -eux -eo -uo -euo -euxo pipefail"},
	{names: "test [", safe: safeTest},
	{names: "command", safe: func(c call) bool { return len(c.args) > 1 && listed("-v -V", c.args[1]) }},
	{names: "printf", safe: safePrintf},
	{names: "uniq", safe: safeUniq},
	{names: "date", safe: safeDate},
	{names: "find", safe: safeFind},
	{names: "sed", safe: safeSed},
	{names: "git", safe: safeGit},
}

// gitValued are the flags of git itself that have a value.
const gitValued = "-C -c --git-dir --work-tree --namespace --config-env"

// gitUnsafe holds --help because that opens a viewer, which can be any program.
const gitUnsafe = "output ext-diff textconv filters show-signature open-files-in-pager help"

var gitInspections = []inspection{
	{names: "status log diff show blame shortlog describe rev-parse rev-list merge-base", long: gitUnsafe},
	{names: "ls-files ls-tree cat-file show-ref check-ignore", long: gitUnsafe},
	{names: "grep", short: "O", long: gitUnsafe},
	{names: "branch", only: "-a -r -v -vv -av -avv --all --remotes --verbose --list --show-current"},
	{names: "tag", only: "-l -n --list"},
	{names: "remote", only: "-v --verbose"},
	{names: "stash worktree", safe: func(c call) bool { return len(c.args) == 2 && c.args[1] == "list" }},
}

// isInspection reports whether a call provably only reads, given that its
// patterns yield no flag. A program named by a path could be anything.
func isInspection(c call) bool {
	kind := highestKind(c.words)
	return (kind <= pattern || kind == status && c.args[0] == "echo") && c.words[0].kind == literal && permits(inspections, c)
}

func permits(table []inspection, c call) bool {
	i := slices.IndexFunc(table, func(row inspection) bool { return listed(row.names, c.args[0]) })
	if i < 0 {
		return false
	}
	row, args := table[i], c.args[1:]
	// Arguments after "--" are searched too, since that may be a flag's value.
	return !hasLetter(args, row.short, row.valued) && !hasLong(args, row.long) &&
		(row.only == "" || !slices.ContainsFunc(args, func(arg string) bool { return !listed(row.only, arg) })) &&
		(row.safe == nil || row.safe(c))
}

func hasLetter(args []string, letters, valued string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		if !isFlag(arg) || arg[1] == '-' {
			return false
		}
		if end := strings.IndexAny(arg, valued); end >= 0 {
			arg = arg[:end]
		}
		// A glob in a bundle, as in -k=*, could add any letter.
		return strings.ContainsAny(arg, letters) || letters != "" && strings.ContainsAny(arg, "*?[{")
	})
}

func hasLong(args []string, names string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		start, ok := strings.CutPrefix(flagName(arg), "--")
		return ok && start != "" && (strings.HasPrefix(names, start) || strings.Contains(names, " "+start))
	})
}

// safeGit allows no flag of git's own that sets its config or picks its programs.
func safeGit(c call) bool {
	args := c.args[1:]
	for len(args) > 0 && listed("-C -P --no-pager --no-optional-locks", args[0]) {
		args = args[width(args, "-C"):]
	}
	return len(args) > 0 && highestKind(c.words[:len(c.args)-len(args)]) == literal && permits(gitInspections, c.from(args))
}

// safeTest refuses the tests of variables, which evaluate a[$(command)].
func safeTest(c call) bool { return !slices.Contains(c.args, "-v") && !slices.Contains(c.args, "-R") }

// safePrintf refuses -v and %n, with which bash assigns to a variable.
func safePrintf(c call) bool {
	if len(c.args) < 2 || c.words[1].kind != literal {
		return false
	}
	format := c.args[1]
	if format == "--" {
		return safePrintf(c.from(c.args[1:]))
	}
	for _, verb := range strings.Split(format, "%")[1:] {
		if strings.HasPrefix(strings.TrimLeft(verb, digits+"#'-+ .*hjlLtz"), "n") {
			return false
		}
	}
	return !isFlag(format)
}

// safeUniq refuses a second operand, which uniq overwrites. Some versions take
// even a flag for that, once they have seen the first.
func safeUniq(c call) bool {
	args := c.args[1:]
	for len(args) > 0 && isFlag(args[0]) && args[0] != "--" {
		args = args[width(args, "-f -s -w"):]
	}
	return len(args) <= 1 && highestKind(c.words) == literal
}

// safeDate refuses whatever could set the clock.
func safeDate(c call) bool {
	return !slices.ContainsFunc(c.args[1:], func(arg string) bool { return arg != "-u" && !strings.HasPrefix(arg, "+") })
}

func safeFind(c call) bool {
	return !slices.ContainsFunc(c.args, func(arg string) bool {
		return listed("-exec -execdir -ok -okdir -delete -fls -fprint -fprint0 -fprintf -rm", arg)
	})
}
