package markup

// An element is one tag of the <invoke> family.
type element struct {
	kind    elementKind
	closing bool
	name    string
	// special tells a tag that is a model's own token from ordinary XML.
	special bool
	// typing is what a DSML parameter says of its value.
	typing typing
}

type elementKind int

const (
	wrapperElement   elementKind = iota // around calls
	invokeElement                       // around one call
	parameterElement                    // around one argument
)

func (e element) opensCalls() bool { return !e.closing && e.kind != parameterElement }

func (s *scanner) bars() (found bool) {
	for s.space(); s.take("|", "｜"); s.space() {
		found = true
	}
	return found
}

func (s *scanner) element() (e element, ok bool) {
	if !s.take("<") {
		return e, false
	}
	e.closing = s.take("/")
	e.special = s.take("minimax:tool_call>")
	if e.special {
		return e, true
	}
	e.special = s.try(func() bool { return s.bars() && s.take("DSML") && s.bars() })
	if e.special {
		e.typing = asJSON
	}
	switch {
	case s.take("tool_calls", "function_calls"):
		e.kind = wrapperElement
	case s.take("invoke"):
		e.kind = invokeElement
	case s.take("parameter"):
		e.kind = parameterElement
	default:
		return e, false
	}
	for s.space(); !s.take(">"); s.space() {
		switch {
		case s.take(`name="`):
			e.name = s.until("\"<`\n")
			if !s.take(`"`) {
				return e, false
			}
		case s.take(`string="true"`):
			e.typing = asString
		case !s.take(`string="false"`):
			return e, false
		}
	}
	return e, true
}

// nextElement takes the next tag if it is of this kind.
func (s *scanner) nextElement(kind elementKind, closing bool) (e element, ok bool) {
	s.try(func() bool {
		s.space()
		e, ok = s.element()
		ok = ok && e.kind == kind && e.closing == closing
		return ok
	})
	return e, ok
}

func (s *scanner) closes(kind elementKind) bool {
	_, ok := s.nextElement(kind, true)
	return ok
}

// readInvokes reads one call, or a wrapper with all of its calls.
func readInvokes(s *scanner) (calls []invocation, ok bool) {
	if _, wrapped := s.nextElement(wrapperElement, false); !wrapped {
		call, ok := readInvoke(s)
		return []invocation{call}, ok
	}
	for !s.closes(wrapperElement) {
		call, ok := readInvoke(s)
		if !ok {
			return nil, false
		}
		calls = append(calls, call)
	}
	return calls, true
}

func readInvoke(s *scanner) (call invocation, ok bool) {
	invoke, ok := s.nextElement(invokeElement, false)
	call.name = invoke.name
	if !ok || call.name == "" {
		return call, false
	}
	for !s.closes(invokeElement) {
		parameter, ok := s.nextElement(parameterElement, false)
		if !ok {
			return call, false
		}
		value, ok := s.value(func() bool {
			end, ok := s.nextElement(parameterElement, true)
			return ok && end.special == parameter.special && s.sees(func() bool {
				s.space()
				_, more := s.element()
				return more
			})
		})
		if !ok {
			return call, false
		}
		call.arguments = append(call.arguments, argument{parameter.name, value, parameter.typing})
	}
	return call, true
}
