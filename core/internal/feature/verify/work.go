package verify

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/policy"
)

// work folds the log into what still needs a check. It outlives turns and processes.
type work struct {
	policy.Standing
	files     classifier
	editTools []string

	// turn counts the user's turns from 1.
	turn int
	// unchecked says that code has changed since the last outcome that the user
	// accepted. The starting files are those from before the turn numbered startTurn.
	unchecked bool
	startTurn int
	// changed are the files of code among that work, and unknown says that there
	// may be others.
	changed map[string]bool
	unknown bool
	// leftovers are the files that test runs added, and nothing has edited since.
	leftovers map[string]bool
	// receipt is the last one, while no code has changed since.
	receipt event.Receipt
	// unlisted are the changed files that no receipt has named yet.
	unlisted map[string]bool
	// lost are the paths that were destroyed with no copy since the last receipt.
	lost map[string]bool

	episode episode
	naming  naming
	// calls are the effects of the calls that are running.
	calls map[string]event.Effect
	// editsCode has the edit calls of the last reply that are not known to be to documentation.
	editsCode map[string]bool
	// restoring says that the next changes are those of the user's rewind.
	restoring bool
	ownCalls  int
}

// episode is what has happened since the user's last message.
type episode struct {
	changedCode, changedAnything, triedToEdit bool
	// failedRun is the model's last test, build or lint run, if that failed.
	failedRun string
	// told lists the outcomes that the model has been told, in order.
	told []event.Verification
	// changedSinceTold says that the model has changed code since the last of them.
	changedSinceTold bool
}

// onlyTried reports whether the model meant to edit code, and changed nothing.
func (e episode) onlyTried() bool { return e.triedToEdit && !e.changedAnything }

// Observe implements [event.Observer].
func (w *work) Observe(record event.Record) {
	w.Standing.Observe(record)
	w.naming.Observe(record)
	switch r := record.(type) {
	case event.TurnStarted:
		w.restoring = false
		if !r.Auto {
			w.turn++
			w.episode = episode{}
		}
	case event.Reply:
		w.noteEditCalls(r)
	case event.Verifying:
		w.ownCalls++
	case event.CallAdmitted:
		put(&w.calls, r.CallID, r.Effect)
	case event.CallFinished:
		w.noteResult(r)
	case event.FilesRestored:
		w.restoring = true
		if r.Turn > 0 {
			w.markUnchecked()
			w.startTurn = min(w.startTurn, r.Turn)
		}
	case event.FilesChanged:
		w.noteChanges(r)
	case event.Notice:
		if outcome, ok := outcomeOfRule(r.Rule); ok {
			w.episode.told = append(w.episode.told, outcome)
			w.episode.changedSinceTold = false
		}
	case event.Receipt:
		w.noteReceipt(r)
	}
}

func (w *work) noteEditCalls(reply event.Reply) {
	w.editsCode = nil
	for _, call := range reply.Calls() {
		if !slices.Contains(w.editTools, call.Name) {
			continue
		}
		var args struct{ Path string }
		_ = json.Unmarshal([]byte(call.Args), &args) // with no path, it may be to any file
		put(&w.editsCode, call.ID, args.Path == "" || w.files.isCode(args.Path))
	}
}

func (w *work) noteResult(call event.CallFinished) {
	effect := w.calls[call.CallID]
	delete(w.calls, call.CallID)
	if call.Result.Status == event.StatusCancelled || w.Planning {
		return
	}
	if w.editsCode[call.CallID] {
		w.episode.triedToEdit = true
	}
	process := call.Result.Process
	if process == nil || process.ExitCode == nil || event.IsCheckCall(call.CallID) || effect.Command != "" && effect.Class == event.Inspection {
		return
	}
	command := shell.Analyze(process.Command, "")
	if command.Edits && slices.ContainsFunc(command.Paths, w.files.isCode) {
		w.episode.triedToEdit = true
	}
	if command.Checks {
		w.episode.failedRun = ""
		if *process.ExitCode != 0 {
			w.episode.failedRun = process.Command
		}
	}
}

func (w *work) noteChanges(r event.FilesChanged) {
	restored := w.restoring
	w.restoring = false
	byTestRun := event.IsCheckCall(r.CallID) || w.calls[r.CallID].Class == event.Verifier
	for _, path := range r.Lost {
		put(&w.lost, path, true)
	}
	changedCode := r.Unknown
	for _, change := range r.Changes {
		if !restored {
			put(&w.unlisted, change.Path, true)
		}
		if byTestRun && (isLeftover(change) || w.leftovers[change.Path]) {
			put(&w.leftovers, change.Path, true)
			continue
		}
		delete(w.leftovers, change.Path)
		w.episode.changedAnything = true
		if w.files.isCode(change.Path) {
			changedCode = true
			put(&w.changed, change.Path, true)
		}
	}
	if !changedCode {
		return
	}
	w.markUnchecked()
	w.unknown = w.unknown || r.Unknown
	w.receipt = event.Receipt{}
	if !restored {
		w.episode.changedCode = true
		w.episode.changedSinceTold = w.episode.changedSinceTold || !event.IsCheckCall(r.CallID)
	}
}

func (w *work) markUnchecked() {
	if !w.unchecked {
		w.unchecked = true
		w.startTurn = max(w.turn, 1)
	}
}

func (w *work) noteReceipt(r event.Receipt) {
	w.receipt, w.unlisted, w.lost = r, nil, nil
	if !r.Verification.Succeeded() && !r.Accepted {
		w.markUnchecked()
		return
	}
	w.unchecked, w.unknown, w.changed = false, false, nil
	w.episode.changedCode, w.episode.triedToEdit = false, false
}

func (w *work) unlistedFiles() []string { return slices.Sorted(maps.Keys(w.unlisted)) }

func (w *work) lostFiles() []string { return slices.Sorted(maps.Keys(w.lost)) }

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
