package composer

import "strings"

// A vimMotion is a motion or a text object: a key, and for some the character after it.
type vimMotion struct{ key, argument string }

// A reach says what an operator takes of the way to a motion's target.
type reach int

const (
	exclusive reach = iota
	inclusive
	wholeLines
)

// target returns where a motion leads.
func (v *Vim) target(e *Editor, m vimMotion, count int) (to int, r reach, ok bool) {
	to, big := e.cursor, m.key == strings.ToUpper(m.key)
	repeated := func(step func(from int, big bool) int) int {
		for range count {
			to = step(to, big)
		}
		return to
	}
	switch m.key {
	case "h":
		return max(to-count, e.lineStart()), exclusive, true
	case "l", " ":
		return min(to+count, e.lineEnd()), exclusive, true
	case "0":
		return e.lineStart(), exclusive, true
	case "^":
		return e.firstNonBlank(), exclusive, true
	case "$":
		return e.lineEnd(), exclusive, true
	case "w", "W":
		return repeated(e.nextWord), exclusive, true
	case "b", "B":
		return repeated(e.previousWord), exclusive, true
	case "e", "E":
		return repeated(e.endOfWord), inclusive, true
	case "j":
		return e.linesDown(count), wholeLines, e.lineEnd() < len(e.atoms)
	case "k":
		return e.linesDown(-count), wholeLines, e.lineStart() > 0
	case "G":
		return e.linesDown(len(e.atoms)), wholeLines, true
	case "g":
		return 0, wholeLines, m.argument == "g"
	case "f", "F", "t", "T":
		v.lastFind = m
		return e.find(m, count)
	case ";":
		return e.find(v.lastFind, count)
	case ",":
		opposite := map[string]string{"f": "F", "F": "f", "t": "T", "T": "t"}
		return e.find(vimMotion{opposite[v.lastFind.key], v.lastFind.argument}, count)
	}
	return to, exclusive, false
}

// span returns the atoms that an operator acts on. Whole lines come without their last break.
func (v *Vim) span(e *Editor, c vimCommand) (from, to int, linewise, ok bool) {
	var r reach
	byWord := strings.EqualFold(c.motion.key, "w")
	switch {
	case c.motion.key == "i" || c.motion.key == "a":
		from, to, ok = e.object(c.motion)
		return from, to, false, ok
	case c.motion.key == c.action:
		to, r, ok = e.linesDown(c.count-1), wholeLines, true
	case byWord && c.action == "c" && e.classAt(e.cursor, false) != blank: // it leaves the space after the word
		to, r, ok = e.cursor-1, inclusive, true
		for range c.count {
			to = e.endOfWord(to, c.motion.key == "W")
		}
	default:
		to, r, ok = v.target(e, c.motion, c.count)
		if byWord && c.count == 1 {
			to = min(to, e.lineEnd())
		}
	}
	from, to = min(e.cursor, to), max(e.cursor, to)
	switch r {
	case inclusive:
		to = min(to+1, len(e.atoms))
	case wholeLines:
		from, to = e.before(from, atom.isBreak, false), e.after(to, atom.isBreak, false)
	}
	return from, to, r == wholeLines, ok
}

func (e *Editor) firstNonBlank() int {
	return min(e.after(e.lineStart(), atom.isSpace, true), e.lineEnd())
}

// linesDown returns the start of the line that is n below the cursor's, or the nearest that exists.
func (e *Editor) linesDown(n int) int {
	at := e.lineStart()
	for ; n < 0 && at > 0; n++ {
		at = e.before(at-1, atom.isBreak, false)
	}
	for ; n > 0 && e.after(at, atom.isBreak, false) < len(e.atoms); n-- {
		at = e.after(at, atom.isBreak, false) + 1
	}
	return at
}

// A class is a kind of character. A word is a run of one class, and a big word any run that is not blank.
type class int

const (
	blank class = iota
	letter
	symbol
)

func (e *Editor) classAt(i int, big bool) class {
	switch {
	case i < 0 || i >= len(e.atoms) || e.atoms[i].isSpace():
		return blank
	case big || e.atoms[i].inWord():
		return letter
	}
	return symbol
}

// run returns the bounds of the run of one class around i, within its line.
func (e *Editor) run(i int, big bool) (from, to int) {
	belongs := func(j int) bool {
		return 0 <= j && j < len(e.atoms) && !e.atoms[j].isBreak() && e.classAt(j, big) == e.classAt(i, big)
	}
	from, to = i, i
	for belongs(from - 1) {
		from--
	}
	for belongs(to) {
		to++
	}
	return from, to
}

func (e *Editor) nextWord(i int, big bool) int {
	_, end := e.run(i, big)
	return e.after(end, atom.isSpace, true)
}

func (e *Editor) previousWord(i int, big bool) int {
	start, _ := e.run(max(e.before(i, atom.isSpace, true)-1, 0), big)
	return start
}

func (e *Editor) endOfWord(i int, big bool) int {
	_, end := e.run(e.after(min(i+1, len(e.atoms)), atom.isSpace, true), big)
	return max(end-1, i, 0)
}

// find goes to a character of the cursor's line, or for t and T next to it.
func (e *Editor) find(m vimMotion, count int) (to int, r reach, ok bool) {
	step, r := 1, inclusive
	if m.key == "F" || m.key == "T" {
		step, r = -1, exclusive
	}
	start, end := e.lineStart(), e.lineEnd()
	for to = e.cursor + step; start <= to && to < end; to += step {
		if e.atoms[to].text != m.argument {
			continue
		}
		if count--; count > 0 {
			continue
		}
		if strings.EqualFold(m.key, "t") {
			to -= step
		}
		return to, r, true
	}
	return e.cursor, r, false
}

// object returns the word, quotation or brackets around the cursor.
func (e *Editor) object(m vimMotion) (from, to int, ok bool) {
	around := m.key == "a"
	if strings.EqualFold(m.argument, "w") {
		from, to = e.run(e.cursor, m.argument == "W")
		if trailing := min(e.after(to, atom.isSpace, true), e.lineEnd()); around && trailing > to {
			to = trailing
		} else if around {
			from = max(e.before(from, atom.isSpace, true), e.lineStart())
		}
		return from, to, true
	}
	const quoteMarks = "\"'`"
	if strings.Contains(quoteMarks, m.argument) {
		from, to, ok = e.quotes(m.argument)
	}
	for _, pair := range []string{"()b", "{}B", "[]", "<>"} {
		if strings.Contains(pair, m.argument) {
			from, to, ok = e.brackets(pair[:1], pair[1:2])
		}
	}
	if around {
		return from, to + 1, ok
	}
	return from + 1, to, ok
}

// quotes returns the first pair of marks in the line that does not end before the cursor.
func (e *Editor) quotes(mark string) (first, last int, ok bool) {
	first = -1
	for i, end := e.lineStart(), e.lineEnd(); i < end; i++ {
		switch {
		case e.atoms[i].text != mark:
		case first < 0:
			first = i
		case i >= e.cursor:
			return first, i, true
		default:
			first = -1
		}
	}
	return 0, 0, false
}

// brackets returns the innermost pair that has the cursor in it or on it.
func (e *Editor) brackets(opening, closing string) (first, last int, ok bool) {
	var open []int
	for i, a := range e.atoms {
		if a.text == opening {
			open = append(open, i)
		} else if a.text == closing && len(open) > 0 {
			first, open = open[len(open)-1], open[:len(open)-1]
			if first <= e.cursor && e.cursor <= i {
				return first, i, true
			}
		}
	}
	return 0, 0, false
}
