package core

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

// A Command is a slash command.
type Command struct {
	// Name has no slash. Usage shows the argument, if there is one.
	Name, Usage, Summary string
	// run is called with s.mu held.
	run func(s *Session, argument string) error
}

// NewCommand returns a slash command for [Options.Commands]. Its function must
// return at once, and leave any use of the session to another goroutine.
func NewCommand(name, usage, summary string, run func(argument string) error) Command {
	return Command{name, usage, summary, func(_ *Session, argument string) error { return run(argument) }}
}

// Commands lists the built-in slash commands.
func Commands() []Command {
	return slices.Concat(planCommands(), compactCommands(), rewindCommands(), archiveCommands(), memoryCommands(),
		reviewCommands(), jobCommands(), mcpCommands(), webMCPCommands(), []Command{
			{"model", "[PROVIDER:]MODEL [EFFORT]", "Use another model from the next request", (*Session).switchModel},
			{"verify", "[COMMAND|reset|on|off]", "Run the suite now, save its command, or turn checks on or off", (*Session).verify},
			{"help", "", "List the commands", (*Session).help},
			{"init", "", "Have the model write an AGENTS.md for this project", func(s *Session, _ string) error { return s.prompt(Prompt{Text: prompts.Text("write_agents_md")}) }},
			{"status", "", "Show the session, model, agent, sandbox and suite", (*Session).showStatus},
			{"stop", "", "Cancel the running turn", func(s *Session, _ string) error { return s.submit(Cancel{}) }},
			{"exit", "", "Save the session and leave", (*Session).exit},
		})
}

// Commands lists the built-in slash commands, and then the session's own.
func (s *Session) Commands() []Command {
	return slices.Concat(Commands(), s.rig.current().Options.Commands, s.ownCommands())
}

// parseCommand splits "/name argument". A line that starts with a path, such as
// "/etc/hosts is wrong", is not a command.
func parseCommand(line string) (name, argument string, ok bool) {
	line, ok = strings.CutPrefix(strings.TrimSpace(line), "/")
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	name, argument = strings.ToLower(line[:end]), strings.TrimSpace(line[end:])
	return name, argument, ok && !strings.ContainsAny(name, "/.*")
}

func (s *Session) command(name, argument string) error {
	commands := s.Commands()
	i := slices.IndexFunc(commands, func(c Command) bool { return c.Name == name })
	if i < 0 {
		return fmt.Errorf("there is no command /%s; /help lists them", name)
	}
	return commands[i].run(s, argument)
}

// needsIdle reports whether a line is a command that cannot run during a turn.
// A bare /mode is left to be refused, as the agent that comes next may change.
func needsIdle(line string) bool {
	name, argument, ok := parseCommand(line)
	if !ok {
		return strings.HasPrefix(line, "!")
	}
	if name == "verify" {
		return !strings.EqualFold(argument, "on") && !strings.EqualFold(argument, "off")
	}
	return name == "mode" && argument != "" || slices.Contains([]string{"plan", "review", "new", "resume", "fork", "rewind"}, name)
}

// queuedCommand starts the ID of a command that waits among the messages.
const queuedCommand = "command_"

// ownCommand starts the ID of one that was typed since the session was opened.
func (s *Session) ownCommand() string { return fmt.Sprintf("%s%d_", queuedCommand, s.opened) }

func (s *Session) queueCommand(line string) error {
	return s.enqueue(event.MessageQueued{Message: event.UserMessage{Text: line, QueueID: s.ownCommand() + rand.Text()}})
}

// runQueuedCommands runs the commands at the head of the queue as an episode
// ends. It reports whether one took over, by starting another episode or by
// closing the session. The caller holds s.mu.
func (s *Session) runQueuedCommands() (tookOver bool) {
	ending := s.episode
	for _, q := range s.queued() {
		line, id := q.Message.Text, q.Message.QueueID
		if !strings.HasPrefix(id, queuedCommand) {
			break
		}
		s.episode = nil
		if s.log.Append(event.MessageWithdrawn{QueueID: id}) != nil {
			return true // the next turn meets the same error
		}
		if !strings.HasPrefix(id, s.ownCommand()) {
			s.warn(line + " was queued before the session was reopened, so it was not run.")
		} else if err := s.typed(Typed{Text: line}); err != nil {
			s.warn(line + ": " + err.Error())
		}
		if s.episode != nil || s.ctx.Err() != nil {
			return true
		}
		s.episode = ending
	}
	return false
}

// say answers a command.
func (s *Session) say(format string, args ...any) error {
	return s.log.Append(event.Note{Text: fmt.Sprintf(format, args...)})
}

func (s *Session) help(string) error {
	var lines []string
	for _, c := range s.Commands() {
		lines = append(lines, fmt.Sprintf("%-36s %s", "/"+c.Name+" "+c.Usage, c.Summary))
	}
	return s.say("%s", strings.Join(lines, "\n"))
}

func (s *Session) showStatus(string) error {
	now := s.Status()
	return s.say("Session    %s\nWorkspace  %s\nModel      %s on %s\nAgent      %s\nSandbox    %s\nSuite      %s",
		now.ID, now.Workspace, now.Model.Model, now.Model.Provider, now.Agent, now.Sandbox, s.describeSuite())
}

func (s *Session) exit(string) error {
	go s.close() //nolint:errcheck // the owner's own Close returns the same result
	return nil
}
