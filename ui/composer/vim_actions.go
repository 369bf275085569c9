package composer

import (
	"slices"
	"strings"
)

// run carries out a whole command. One that makes no sense does nothing.
func (v *Vim) run(e *Editor, c vimCommand) {
	switch c.action {
	case "":
		v.move(e, c)
	case "d", "c", "y":
		v.operate(e, c)
	case "i", "a", "I", "A", "o", "O":
		v.Normal = false
		e.startInsert(c.action)
	case "p", "P":
		v.put(e, c.action == "p", c.count)
	case "J":
		for range max(c.count-1, 1) {
			e.joinLines()
		}
	case "r":
		if end := e.cursor + c.count; end <= e.lineEnd() {
			e.replace(e.cursor, end)
			e.Insert(strings.Repeat(c.motion.argument, c.count))
			e.cursor = e.previous()
		}
	case "~":
		for range min(c.count, e.lineEnd()-e.cursor) {
			e.swapCase()
		}
	}
}

func (v *Vim) move(e *Editor, c vimCommand) {
	switch c.motion.key {
	case "j":
		for range c.count {
			e.climb(1)
		}
	case "k":
		for range c.count {
			e.climb(-1)
		}
	default:
		if to, _, ok := v.target(e, c.motion, c.count); ok {
			e.cursor = to
		}
	}
}

func (v *Vim) operate(e *Editor, c vimCommand) {
	from, to, linewise, ok := v.span(e, c)
	if !ok {
		return
	}
	if from < to || linewise {
		e.killed, v.linewise = slices.Clone(e.atoms[from:to]), linewise
	}
	switch {
	case c.action == "y":
		if !linewise {
			e.cursor = from
		}
	case c.action == "c":
		e.replace(from, to)
		v.Normal = false
	case !linewise:
		e.replace(from, to)
	default:
		// One line break goes with the lines: the one after them, or else the one before.
		if to < len(e.atoms) {
			to++
		} else {
			from = max(from-1, 0)
		}
		e.replace(from, to)
		e.cursor = e.firstNonBlank()
	}
}

func (e *Editor) startInsert(key string) {
	switch key {
	case "a":
		e.cursor = min(e.next(), e.lineEnd())
	case "I":
		e.cursor = e.firstNonBlank()
	case "A":
		e.cursor = e.lineEnd()
	case "o":
		e.cursor = e.lineEnd()
		e.Insert("\n")
	case "O":
		e.cursor = e.lineStart()
		e.Insert("\n")
		e.cursor = e.previous()
	}
}

func (v *Vim) put(e *Editor, after bool, count int) {
	if !v.linewise {
		if after {
			e.startInsert("a")
		}
		e.replace(e.cursor, e.cursor, slices.Repeat(e.killed, count)...)
		e.cursor = max(e.previous(), e.lineStart())
		return
	}
	opening := "O"
	if after {
		opening = "o"
	}
	for range count {
		e.startInsert(opening)
		e.replace(e.cursor, e.cursor, e.killed...)
	}
	e.cursor = e.firstNonBlank()
}

func (e *Editor) joinLines() {
	if end := e.lineEnd(); end < len(e.atoms) {
		e.cursor = end + 1
		e.replace(end, e.firstNonBlank())
		e.Insert(" ")
		e.cursor = e.previous()
	}
}

// swapCase changes the case of the character under the cursor, and moves on.
func (e *Editor) swapCase() {
	if e.cursor == len(e.atoms) || e.atoms[e.cursor].paste {
		e.cursor = e.next()
		return
	}
	text := e.atoms[e.cursor].text
	swapped := strings.ToUpper(text)
	if swapped == text {
		swapped = strings.ToLower(text)
	}
	e.replace(e.cursor, e.next())
	e.Insert(swapped)
}
