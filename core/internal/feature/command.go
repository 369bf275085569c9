package feature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// ShellCommand is the name of the command that a line starting with "!" runs.
const ShellCommand = "!"

// A Command is a slash command. It has either Run or Expand.
type Command struct {
	// Name has no slash. Usage shows the argument, if there is one.
	Name, Usage, Summary string
	// Aliases are other names for it, which lists leave out.
	Aliases []string

	// Run carries the command out. Commands run one at a time, and ctx ends if the
	// user cancels. What takes long, or asks the user, belongs in [Owner.Enqueue].
	Run func(ctx context.Context, argument string) error
	// WaitsForIdle, if set, reports whether Run must wait until no work is running.
	WaitsForIdle func(argument string) bool
	// AtOnce has Run called as the line is submitted, even while another command runs.
	// It must then wait for nothing.
	AtOnce bool
	// Expand returns a message, which is sent as if the user had typed it.
	Expand func(argument string) Draft

	// UserDefined marks a command that gives way to a built-in one of the same name.
	UserDefined bool
}

// A Draft is the message that a command sends.
type Draft struct {
	Text string
	// Files are attached, and Commands run before the model answers.
	Files, Commands []string
}

// Always is the [Command.WaitsForIdle] of a command that never runs during a turn.
func Always(string) bool { return true }

// Commands returns the [Feature.Commands] of a feature whose commands never change.
func Commands(commands ...Command) func() []Command {
	return func() []Command { return commands }
}

func (c Command) isNamed(name string) bool { return c.Name == name || slices.Contains(c.Aliases, name) }

// Commands lists the built-in slash commands by name, and then the user's own.
func (h *Host) Commands() []Command {
	return slices.DeleteFunc(h.allCommands(), func(c Command) bool { return c.Name == ShellCommand })
}

func (h *Host) allCommands() []Command {
	var commands, userDefined []Command
	for _, f := range h.builtFeatures() {
		if f.Commands == nil {
			continue
		}
		for _, c := range f.Commands() {
			if c.UserDefined {
				userDefined = append(userDefined, c)
			} else {
				commands = append(commands, c)
			}
		}
	}
	slices.SortStableFunc(commands, func(a, b Command) int { return cmp.Compare(a.Name, b.Name) })
	var clashes []string
	for _, c := range userDefined {
		// The alias of one must not hide the name of another.
		c.Aliases = slices.DeleteFunc(c.Aliases, func(alias string) bool {
			return alias == c.Name || slices.ContainsFunc(userDefined, func(other Command) bool { return other.Name == alias })
		})
		if !slices.ContainsFunc(commands, func(earlier Command) bool { return earlier.isNamed(c.Name) }) {
			commands = append(commands, c)
		} else {
			clashes = append(clashes, "A skill or command named "+c.Name+" is not offered as /"+c.Name+", since another command has that name")
		}
	}
	h.NameOnce(clashes...)
	return commands
}

// ParseCommand splits "/name argument" or "!command". A line that starts with a
// path, such as "/etc/hosts is wrong", is not a command.
func ParseCommand(line string) (name, argument string, ok bool) {
	if command, ok := strings.CutPrefix(line, ShellCommand); ok {
		return ShellCommand, strings.TrimSpace(command), true
	}
	line, ok = strings.CutPrefix(strings.TrimSpace(line), "/")
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	name = strings.ToLower(line[:end])
	return name, strings.TrimSpace(line[end:]), ok && !strings.ContainsAny(name, "/.*!")
}

// FindCommand returns the command with a name.
func (h *Host) FindCommand(name string) (Command, error) {
	for _, c := range h.allCommands() {
		if c.isNamed(name) {
			return c, nil
		}
	}
	if name == ShellCommand {
		return Command{}, errors.New("this session runs no commands")
	}
	return Command{}, fmt.Errorf("there is no command /%s; /help lists them", name)
}
