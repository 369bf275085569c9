package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/attach"
	"github.com/vtcode-go/vtcode/core/internal/feature/skills"
)

// The limits on the resources of one message.
const (
	maxAttached = 32
	maxResource = 100_000 // bytes of each
)

// commands returns /mcp, and a command for each of the servers' prompts.
func (s servers) commands() []feature.Command {
	commands := []feature.Command{{
		Name: "mcp", Usage: "[restart|login NAME]", Summary: "Show the MCP servers and their tools, or restart or sign in to one",
		Run: s.command,
	}}
	for _, p := range s.catalog.Prompts() {
		commands = append(commands, feature.Command{
			Name: p.Name, Usage: fmt.Sprintf("%.40s", p.Usage), Summary: fmt.Sprintf("%.100s", p.Description), UserDefined: true,
			Run: func(ctx context.Context, argument string) error { return s.send(ctx, p, argument) },
		})
	}
	return commands
}

func (s servers) command(ctx context.Context, argument string) (err error) {
	switch words := strings.Fields(argument); {
	case len(words) == 2 && words[0] == "restart":
		err = s.catalog.Restart(words[1])
	case len(words) == 2 && words[0] == "login":
		err = s.login(ctx, words[1])
	case len(words) > 0:
		err = errors.New("type /mcp, /mcp restart NAME or /mcp login NAME")
	}
	if err != nil {
		return err
	}
	return s.host.Say("%s", cmp.Or(s.catalog.Status(), `There are no MCP servers; "vtcode mcp add" adds one.`))
}

func (s servers) login(ctx context.Context, name string) error {
	server, err := ServerOf(&s.host.Env().Setup, name)
	if err != nil {
		return err
	}
	err = Login(ctx, s.catalog.Config, server, func(address string) {
		s.host.Record(event.Note{Text: "To sign in to " + name + ", open this address:\n" + address})
	})
	if err != nil {
		return err
	}
	err = s.catalog.Restart(name)
	s.catalog.Wait(ctx, attendedStartWait)
	return err
}

// send fetches a prompt, and sends it as the user's message.
func (s servers) send(ctx context.Context, p Prompt, argument string) error {
	got, err := p.Get(ctx, skills.SplitArguments(argument))
	if err != nil {
		return err
	}
	message, err := attach.Compose(s.host, event.UserMessage{Text: got.Output, Images: got.Images}, nil)
	if err != nil {
		return err
	}
	return s.host.Send(message, false)
}

// NamesPrompt reports whether a line starts with the command of a server's prompt.
// If it may, the servers are waited for, since a run that has just begun knows none.
func NamesPrompt(ctx context.Context, h *feature.Host, line string) bool {
	pool, ok := feature.Find[*Pool](h)
	name, _, isCommand := feature.ParseCommand(line)
	if !ok || !isCommand || !strings.HasPrefix(name, "mcp__") {
		return false
	}
	pool.WaitForExtras(ctx)
	return true
}

// attachResources returns records in which each message has the resources that it mentions.
func (s servers) attachResources(ctx context.Context, records []event.Record) []event.Record {
	for i, r := range records {
		message, ok := r.(event.UserMessage)
		if !ok || message.Origin != "" { // a web page reads nothing on the user's behalf
			continue
		}
		names := s.catalog.Mentions(message.Text)
		if len(names) == 0 {
			continue
		}
		for _, name := range names[:min(len(names), maxAttached)] {
			got, err := s.catalog.Read(ctx, name)
			if err != nil {
				s.host.Warn(fmt.Sprintf("@%.200s is not attached: %v", name, err))
				got.Output = "[not attached: " + err.Error() + "]"
			}
			got.Output = s.host.Screen(got.Output) // before the cut, which could leave a part of a key
			if len(got.Output) > maxResource {
				got.Output = strings.ToValidUTF8(got.Output[:maxResource], "") + "\n[the rest is cut]"
			}
			message.Images = append(slices.Clip(message.Images), got.Images...)
			message.Attachments = append(slices.Clip(message.Attachments), event.Attachment{Path: name, Text: got.Output})
		}
		records = slices.Clone(records)
		records[i] = message
	}
	return records
}
