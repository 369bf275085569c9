package permit

import (
	"github.com/vtcode-go/vtcode/core/event"
)

// A subject is the exact thing that an approval is for.
type subject struct {
	family    family
	name      string // a command, typed text, a path, a host or a tool
	place     string // the command's folder, or the session that is typed into
	escalated bool
}

func subjectOf(tool string, e event.Effect) subject {
	escalated := e.Escalate != ""
	switch {
	case e.Input != "":
		return subject{typing, e.Input, e.Session, escalated}
	case e.Command != "":
		return subject{running, e.Command, e.Dir, escalated}
	case e.Host != "":
		return subject{fetching, e.Host, "", escalated}
	case len(e.Writes) > 0:
		return subject{editing, "", "", escalated}
	default:
		return subject{other, tool, "", escalated}
	}
}

// memory is what the policy has learned from the log.
type memory struct {
	asked    map[string]event.ApprovalRequested // by call, until it finishes
	starting map[string]event.Effect            // commands by call, until it finishes
	sessions map[string]event.Effect            // commands that outlived their calls, until they end

	approved map[subject]bool
	granted  rules
	edits    bool // ordinary edits are approved
}

func newMemory() memory {
	return memory{
		asked:    map[string]event.ApprovalRequested{},
		starting: map[string]event.Effect{},
		sessions: map[string]event.Effect{},
		approved: map[subject]bool{},
	}
}

func (m *memory) observe(r event.Record, s *snapshot) {
	switch r := r.(type) {
	case event.ApprovalRequested:
		m.asked[r.CallID] = r
	case event.ApprovalResolved:
		if request, ok := m.asked[r.CallID]; ok && (r.Decision == event.AllowSession || r.Decision == event.AllowAlways) {
			m.approve(request, s)
		}
		delete(m.asked, r.CallID)
	case event.CallAdmitted:
		if r.Effect.Command != "" && r.Effect.Session == "" {
			m.starting[r.CallID] = r.Effect
		}
	case event.CallFinished:
		if e, ok := m.starting[r.CallID]; ok && r.Result.Process != nil && r.Result.Process.Session != "" {
			m.sessions[r.Result.Process.Session] = e
		}
		delete(m.starting, r.CallID)
	case event.ApprovalsWithdrawn:
		m.approved, m.granted, m.edits = map[subject]bool{}, nil, false
	case event.JobEnded:
		delete(m.sessions, r.ID)
	}
}

func (m *memory) approve(request event.ApprovalRequested, s *snapshot) {
	e := request.Effect
	m.approved[subjectOf(request.Tool, e)] = true
	if fed, ok := m.sessions[e.Session]; ok {
		m.approved[subjectOf(request.Tool, fed)] = true
	}
	for _, path := range e.Reads {
		m.approved[subject{family: reading, name: path}] = true
	}
	for _, path := range e.Writes {
		m.approved[subject{family: editing, name: path}] = true
		m.edits = m.edits || s.writable(path) && s.protection(path) == ""
	}
	for _, grant := range request.Grants {
		// A grant that does not parse can only come from an altered log.
		if r, err := parseRule(grant, s.Config); err == nil {
			m.granted = append(m.granted, r)
		}
	}
}
