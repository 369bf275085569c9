package app

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/ui/dialog"
)

// A command is a slash command. Those with no run belong to core.
type command struct {
	core.Command
	run func(u *ui, argument string)
}

// screenCommands are those that only concern the screen. Each takes the place
// of core's command of the same name.
func screenCommands() []command {
	row := func(name, usage, summary string, run func(*ui, string)) command {
		return command{core.Command{Name: name, Usage: usage, Summary: summary}, run}
	}
	return []command{
		row("help", "", "List the commands", (*ui).showCommands),
		row("model", "[MODEL [EFFORT]]", "Choose the model and its effort", (*ui).chooseModel),
		row("effort", "[LEVEL]", "Have the model reason more or less", (*ui).chooseEffort),
		row("diff", "[turn|session|branch]", "Read the changes, revert hunks and comment on lines", (*ui).showDiff),
		row("jobs", "[stop|kill ID]", "Watch or end subagents and background commands", (*ui).showJobs),
		row("context", "", "Show what fills the context window", (*ui).showContext),
		row("copy", "", "Copy the last reply as it was written", (*ui).copyReply),
		row("edit", "[FILE]", "Open a file in your editor", (*ui).editFile),
		row("config", "", "Search and change the settings", (*ui).showSettings),
		row("theme", "", "Choose the colours", (*ui).chooseTheme),
		row("statusline", "", "Choose what the last row shows", (*ui).editStatusLine),
		row("vim", "", "Turn Vim's keys on or off", (*ui).toggleVim),
		row("secret", "", "Save a provider's key", (*ui).chooseKey),
	}
}

func (u *ui) commands() []command {
	all := screenCommands()
	for _, c := range u.session.Commands() {
		if !slices.ContainsFunc(all, func(own command) bool { return own.Name == c.Name }) {
			all = append(all, command{Command: c})
		}
	}
	return all
}

// screenCommand returns the function that a line calls, or nil if it is for core.
func screenCommand(line string) (run func(*ui, string), argument string) {
	line = strings.TrimSpace(line)
	word := line[:strings.IndexAny(line+" ", " \t\n")]
	for _, c := range screenCommands() {
		if argument = strings.TrimSpace(line[len(word):]); strings.EqualFold(word, "/"+c.Name) {
			// Core knows best what is wrong with a model, an effort or a job that is named.
			if argument == "" || !slices.Contains([]string{"model", "effort", "jobs"}, c.Name) {
				return c.run, argument
			}
		}
	}
	return nil, ""
}

// commandChoice puts a command in the draft.
func (u *ui) commandChoice(c command) dialog.Choice {
	return dialog.Choice{Label: "/" + c.Name, Detail: dotted(c.Summary, c.Usage), Pick: func() {
		u.close()
		u.draft.Complete("/" + c.Name + " ")
	}}
}

func (u *ui) showCommands(string) {
	var list []dialog.Choice
	for _, c := range u.commands() {
		list = append(list, u.commandChoice(c))
	}
	u.open("Commands", prose("@ attaches a file, ! runs a shell command, and ? lists the keys.")...).Offer(list...)
}

func (u *ui) copyReply(string) {
	u.hint = "There is no reply to copy yet"
	u.copy(u.state.reply)
}

func (u *ui) editFile(place string) {
	if place != "" {
		u.openFile(strings.Trim(strings.TrimPrefix(place, "@"), `"`))
		return
	}
	d := u.open("Open a file").Searchable()
	var list []dialog.Choice
	u.background(func() error {
		files, err := u.session.Files(u.ctx)
		list = choices(files, func(path string) { u.close(); u.openFile(path) })
		return err
	}, func() { d.Offer(list...) })
}
