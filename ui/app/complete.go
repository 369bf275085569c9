package app

import (
	"path"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/match"
)

const maxSuggestions = 50

// completion is the list of commands or files that fit the word being typed.
type completion struct {
	wanted bool   // the last edit was typing
	word   string // what the list is for
	list   dialog.List

	// The files are listed afresh for each new "@", and the last list serves meanwhile.
	files   []string
	index   match.List
	listing bool
}

func (c *completion) open() bool { return len(c.list.Choices) > 0 }

func (c *completion) dismiss() { c.wanted, c.word, c.list = false, "", dialog.List{} }

// suggest brings the list up to date with the draft.
func (u *ui) suggest() {
	c := &u.completion
	word, first := u.draft.Word()
	switch {
	case !c.wanted:
		c.dismiss()
		return
	case word == c.word:
		return
	case first && strings.HasPrefix(word, "/"):
		c.list = dialog.List{Choices: u.commandsLike(word[1:])}
	case strings.HasPrefix(word, "@"):
		if !strings.HasPrefix(c.word, "@") {
			u.listFiles()
		}
		c.list = dialog.List{Choices: u.filesLike(word[1:])}
	default:
		c.list = dialog.List{}
	}
	c.word = word
}

func (u *ui) commandsLike(name string) (list []dialog.Choice) {
	var index match.List
	all := u.commands()
	for _, c := range all {
		for _, alias := range c.Aliases {
			if name != "" && strings.HasPrefix(alias, name) {
				all = append(all, command{Command: core.Command{Name: alias, Usage: c.Usage, Summary: c.Summary}})
			}
		}
	}
	for _, command := range all {
		index.Add(command.Name, "")
	}
	for _, i := range index.Best(name, maxSuggestions) {
		list = append(list, u.commandChoice(all[i]))
	}
	return list
}

func (u *ui) filesLike(query string) (list []dialog.Choice) {
	for _, i := range u.completion.index.Best(query, maxSuggestions) {
		path := u.completion.files[i]
		list = append(list, dialog.Choice{Label: path, Pick: func() { u.draft.Complete(mention(path)) }})
	}
	return list
}

func (u *ui) listFiles() {
	c := &u.completion
	if c.listing {
		return
	}
	c.listing = true
	u.term.Go(func() {
		files, err := u.session.Files(u.ctx)
		files = append(files, foldersOf(files)...)
		// Of files that fit equally well, the nearest come first.
		slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
		var index match.List
		for _, path := range files {
			index.Add(path, "")
		}
		u.post(func() {
			c.listing = false
			if !u.succeeded(err) || slices.Equal(files, c.files) {
				return
			}
			c.files, c.index = files, index
			if query, ok := strings.CutPrefix(c.word, "@"); ok {
				c.list = dialog.List{Choices: u.filesLike(query)}
			}
		})
	})
}

// foldersOf returns the folders that hold some files, each with a final slash.
func foldersOf(files []string) (folders []string) {
	seen := map[string]bool{".": true}
	for _, file := range files {
		for dir := path.Dir(file); !seen[dir]; dir = path.Dir(dir) {
			seen[dir], folders = true, append(folders, dir+"/")
		}
	}
	return folders
}

func (u *ui) complete() {
	list := u.completion.list
	u.completion.dismiss()
	list.Choices[list.Selected].Pick()
}

// completeAndSend is Enter. It sends a word that was whole already, and a
// command that was begun or moved to. A looser match is only filled in, so that
// a slip of the fingers runs nothing.
func (u *ui) completeAndSend() {
	c := u.completion
	label := c.list.Choices[c.list.Selected].Label
	switch {
	case c.word == label || c.word == "@"+label || c.word+"/" == "@"+label:
		u.completion.dismiss()
		u.send(true)
	case c.word[0] == '/' && (c.list.Selected > 0 || strings.HasPrefix(label, c.word)):
		u.complete()
		u.send(true)
	default:
		u.complete()
	}
}

func (u *ui) searchHistory() {
	var list []dialog.Choice
	history, seen := u.draft.History(), map[string]bool{}
	for i, message := range slices.Backward(history) {
		if !seen[message] {
			list = append(list, dialog.Choice{Label: message, Pick: func() { u.close(); u.draft.Recall(len(history) - i) }})
		}
		seen[message] = true
	}
	u.open("Earlier messages").Searchable().Offer(list...)
}
