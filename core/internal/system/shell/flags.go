package shell

import (
	"path"
	"strings"
)

const (
	digits     = "0123456789"
	plainBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" + digits + "_-./:"
)

// listed reports whether item is in a list that spaces separate. The tables
// are such strings because those cost nothing at start-up.
func listed(list, item string) bool {
	if item == "" || !strings.Contains(list, item) {
		return false
	}
	for entry := range strings.SplitSeq(list, " ") {
		if entry == item {
			return true
		}
	}
	return false
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func isNumber(arg string) bool { return arg != "" && strings.TrimLeft(arg, digits) == "" }

// flagName returns a flag without its "=value".
func flagName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	return name
}

// program returns the base name of the program in args, without the version
// in the likes of python3.12.
func program(args []string) string {
	name := path.Base(args[0])
	if bare := strings.TrimRight(name, digits+"."); bare == "python" || bare == "pip" {
		return bare
	}
	return name
}

// width returns how many arguments the flag args[0] takes up, given the flags
// that have a value. In a bundle such as -Eu, the first of those has the rest.
func width(args []string, valued string) int {
	flag := args[0]
	if listed(valued, flag) {
		return min(2, len(args))
	}
	for i := 1; i < len(flag) && flag[0] == '-' && flag[1] != '-'; i++ {
		if listed(valued, "-"+flag[i:i+1]) {
			if i == len(flag)-1 {
				return min(2, len(args))
			}
			break
		}
	}
	return 1
}

// skipFlags returns args from the first that is an operand, or is the flag until.
func skipFlags(args []string, valued, until string) []string {
	for len(args) > 0 && args[0] != until && (isFlag(args[0]) || strings.HasPrefix(args[0], "+") || listed(valued, args[0])) {
		args = args[width(args, valued):]
	}
	return args
}

// subcommand returns what follows the words of sub in args, if they come first
// but for flags.
func subcommand(args []string, sub, valued string) (rest []string, ok bool) {
	for want := range strings.FieldsSeq(sub) {
		args = skipFlags(args, valued, want)
		if len(args) == 0 || args[0] != want {
			return nil, false
		}
		args = args[1:]
	}
	return args, true
}

// folderAfter returns where the flags that change folder lead from dir.
func folderAfter(words []word, flags, dir string) string {
	for i := 0; i < len(words); i++ {
		arg := words[i].text
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return dir
		case joined && listed(flags, name):
		case listed(flags, arg) && i+1 < len(words):
			i++
			value = words[i].text
		case len(arg) > 2 && listed(flags, arg[:2]):
			value = arg[2:]
		default:
			continue
		}
		dir = locate(dir, value)
		if words[i].kind != literal {
			dir = ""
		}
	}
	return dir
}
