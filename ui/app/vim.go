package app

import (
	"strconv"

	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/terminal"
	"github.com/vtcode-go/vtcode/ui/theme"
)

func (u *ui) toggleVim(string) {
	u.save(false, setting{"ui.vim_mode", strconv.FormatBool(!u.settings.UI.VimMode)})
}

// normalMode reports whether letters are Vim's commands.
func (u *ui) normalMode() bool { return u.composing() && u.settings.UI.VimMode && u.vim.Normal }

// vimTakesEsc reports whether Esc is for Vim. With nothing typed, it still cancels a turn.
func (u *ui) vimTakesEsc() bool {
	if !u.composing() || !u.settings.UI.VimMode {
		return false
	}
	return u.vim.Pending() || !u.vim.Normal && (!u.draft.Empty() || !u.state.working())
}

// edit gives a key to the draft, and reports whether it meant anything.
func (u *ui) edit(in terminal.Input) bool {
	if u.settings.UI.VimMode {
		return u.vim.Press(&u.draft, in.Name, in.Text)
	}
	return u.draft.Press(in.Name, in.Text)
}

// lowerRule is the line under the composer, which names Vim's mode.
func (u *ui) lowerRule(width int) styled.Line {
	switch {
	case u.normalMode():
		return styled.Rule(styled.Text("NORMAL", theme.Primary|theme.Bold), width)
	case u.settings.UI.VimMode:
		return styled.Rule(styled.Text("INSERT", theme.Muted), width)
	}
	return styled.Repeat("─", width, theme.Border)
}
