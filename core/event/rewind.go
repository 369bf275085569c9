package event

// SnapshotStarted names the snapshot that takes the changes which follow, up to
// the user's next turn. It may since have been pruned, or never been saved.
type SnapshotStarted struct {
	ID string `json:"id"`
}

// FilesRestored says that the user is having files put back. A [FilesChanged] then lists them.
type FilesRestored struct {
	// Turn is the user turn from before which they came, counted as for
	// [Rewound], or 0 where an earlier restore was reversed or a single change reverted.
	Turn int `json:"turn,omitempty"`
	// Snapshot has the files as they stood until now.
	Snapshot string `json:"snapshot"`
	// Undo says that it reverses the last restore that still stands, and Redo that
	// it reverses the last such undo.
	Undo bool `json:"undo,omitempty"`
	Redo bool `json:"redo,omitempty"`
}

// Rewound takes the conversation back to just before a user turn began. It says
// nothing of the files: a [FilesChanged] records any that were restored.
type Rewound struct {
	// Turn counts from 1 over every turn in the log that the user began,
	// including those that an earlier rewind undid. It is 0 where the
	// conversation goes back to just before the last Rewound.
	Turn int `json:"turn"`
}

// Marks lets a fold follow a rewind. It keeps the fold's state as it stood
// before each user turn and the last rewind, so that state must be safe to copy.
type Marks[State any] struct {
	before []State
	left   *State
}

// Observe is called before the fold takes in r. It saves or restores *state.
func (m *Marks[State]) Observe(r Record, state *State) {
	switch r := r.(type) {
	case TurnStarted:
		if !r.Auto {
			m.before = append(m.before, *state)
		}
	case Rewound:
		if r.Turn == 0 && m.left != nil {
			*state, *m.left = *m.left, *state
		} else if r.Turn >= 1 && r.Turn <= len(m.before) {
			*state, m.left = m.before[r.Turn-1], new(*state)
		}
	}
}
