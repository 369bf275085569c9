package composer

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxCount bounds the count before a command.
const maxCount = 999

// Vim gives an [Editor] Vim's normal mode. The zero Vim is in insert mode.
type Vim struct {
	Normal bool

	pending []stroke // of a command that is not whole yet
	// change has the strokes of the last change, or of the one that is being typed.
	change    []stroke
	recording bool
	// lastFind is the last f, F, t or T with its character.
	lastFind vimMotion
	// linewise says that the editor's killed text is whole lines.
	linewise   bool
	undo, redo []version
}

// A stroke is a key's name, and the text that it types.
type stroke struct{ name, text string }

type version struct {
	atoms  []atom
	cursor int
}

func (e *Editor) version() version { return version{slices.Clone(e.atoms), e.cursor} }

// Pending reports whether a command has been begun.
func (v *Vim) Pending() bool { return len(v.pending) > 0 }

// Reset starts a new draft, in insert mode and with nothing to undo.
func (v *Vim) Reset() { *v = Vim{change: v.change, linewise: v.linewise} }

// Press is [Editor.Press] in the present mode.
func (v *Vim) Press(e *Editor, name, text string) bool {
	// A terminal sends Esc and a key that follows at once as it would send Alt and that key.
	if letter, withAlt := strings.CutPrefix(name, "Alt+"); withAlt && !v.Normal && len(letter) == 1 {
		v.Press(e, "Esc", "")
		name = strings.ToLower(letter)
		text = name
	}
	if !v.Normal {
		return v.insert(e, stroke{name, text})
	}
	defer v.rest(e)
	switch {
	case name == "Esc":
		v.pending = nil
	case name == "Ctrl+R":
		travel(e, &v.redo, &v.undo)
	case name == "Backspace":
		e.cursor = max(e.previous(), e.lineStart())
	case utf8.RuneCountInString(name) != 1: // a paste, an arrow or a readline key
		v.pending = nil
		return e.Press(name, text)
	default:
		v.pending = append(v.pending, stroke{name, text})
		v.runPending(e)
	}
	return true
}

func (v *Vim) insert(e *Editor, s stroke) bool {
	if v.recording {
		v.change = append(v.change, s)
	}
	if s.name == "Esc" {
		v.Normal, v.recording = true, false
		e.cursor = max(e.previous(), e.lineStart())
		return true
	}
	if len(v.undo) == 0 {
		v.undo = []version{e.version()}
	}
	return e.Press(s.name, s.text)
}

// rest keeps the cursor on a character in normal mode.
func (v *Vim) rest(e *Editor) {
	if v.Normal && e.cursor == e.lineEnd() {
		e.cursor = max(e.previous(), e.lineStart())
	}
}

// travel undoes or redoes a change.
func travel(e *Editor, from, to *[]version) {
	if last := len(*from) - 1; last >= 0 {
		*to = append(*to, e.version())
		e.atoms, e.cursor = (*from)[last].atoms, (*from)[last].cursor
		*from = (*from)[:last]
	}
}

func (v *Vim) runPending(e *Editor) {
	c, whole := parseVim(v.pending)
	if !whole {
		return
	}
	strokes := v.pending
	v.pending = nil
	switch c.action {
	case "u":
		for range c.count {
			travel(e, &v.undo, &v.redo)
		}
	case ".":
		for range c.count {
			v.repeat(e)
		}
	default:
		before := e.version()
		if v.run(e, c); !v.Normal || e.Text() != textOf(before.atoms) {
			v.undo, v.redo = append(v.undo, before), nil
			v.change, v.recording = strokes, !v.Normal
		}
	}
}

// repeat makes the last change again. If its command fails this time, the text
// that was typed after it must not be taken for commands.
func (v *Vim) repeat(e *Editor) {
	for _, s := range v.change {
		if v.Press(e, s.name, s.text); v.Normal && !v.Pending() {
			return
		}
	}
}

// A vimCommand is an action, an operator with a motion, or only a motion.
type vimCommand struct {
	count  int
	action string
	motion vimMotion
}

// shorthands are the commands that stand for an operator and a motion.
func shorthands() map[string]string {
	return map[string]string{"x": "dl", "X": "dh", "s": "cl", "S": "cc", "D": "d$", "C": "c$", "Y": "yy"}
}

// parseVim reads a command, and reports whether it needs no more strokes.
func parseVim(strokes []stroke) (c vimCommand, whole bool) {
	next := func() (s stroke) {
		if len(strokes) > 0 {
			s, strokes = strokes[0], strokes[1:]
		}
		return s
	}
	// key returns the next key that is not part of a count.
	key := func() string {
		name, count := next().name, 0
		for ; len(name) == 1 && "0" <= name && name <= "9" && (name != "0" || count > 0); name = next().name {
			count = min(10*count+int(name[0]-'0'), maxCount)
		}
		c.count = min(c.count*max(count, 1), maxCount)
		return name
	}

	const operatorKeys, wholeCommandKeys = "dcy", "iaIAoOpPJ~u."
	c.count = 1
	name := key()
	switch long := shorthands()[name]; {
	case name == "":
		return c, false
	case long != "":
		c.action, name = long[:1], long[1:]
	case strings.Contains(operatorKeys, name):
		c.action, name = name, key()
	case name == "r":
		c.action, c.motion.argument = name, next().text
		return c, c.motion.argument != ""
	case strings.Contains(wholeCommandKeys, name):
		c.action = name
		return c, true
	}
	c.motion.key = name
	switch name {
	case "f", "F", "t", "T":
		c.motion.argument = next().text
	case "g", "i", "a":
		c.motion.argument = next().name
	default:
		return c, name != ""
	}
	return c, c.motion.argument != ""
}
