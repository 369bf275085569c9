package event

import (
	"fmt"
	"slices"
	"strings"
)

// FilesChanged lists what was found changed on disk, whatever changed it.
type FilesChanged struct {
	// CallID is the call that made the changes, if one did. The record then
	// precedes that call's [CallFinished].
	CallID string `json:"call_id,omitempty"`
	// Changes have diffs only where a user is watching, and no edit tool of the
	// session itself reported them.
	Changes []FileChange `json:"changes"`
	// Unknown says that something ran whose changes could not be found, so any
	// file may have changed.
	Unknown bool `json:"unknown,omitempty"`
	// Lost are the paths that were destroyed with no copy, so no rewind brings them back.
	Lost []string `json:"lost,omitempty"`
}

// CheckCall starts the ID of a call that vtcode makes by itself, to run the
// project's suite or to wait for it.
const CheckCall = "vtcode_check_"

// IsCheckCall reports whether a call is part of vtcode's own check.
func IsCheckCall(callID string) bool { return strings.HasPrefix(callID, CheckCall) }

// Verifying says that vtcode is about to make the call CallID as part of its check.
type Verifying struct {
	CallID string `json:"call_id"`
}

// VerificationSet turns the final check on or off for the session.
type VerificationSet struct {
	On bool `json:"on"`
}

// VerifierRequired names the suite for the rest of the session, as --verify does.
// An empty Command leaves that to the settings again.
type VerifierRequired struct {
	Command string `json:"command"`
}

// Verification is the outcome of the final check.
type Verification string

// The outcomes.
const (
	VerificationPassed Verification = "passed"
	NotNeeded          Verification = "not_needed"    // no code changed
	NoVerifier         Verification = "no_verifier"   // the project shows no sign of tests
	VerificationFailed Verification = "failed"        // something fails that did not before
	FailedBefore       Verification = "failed_before" // the suite fails just as it did before the change
	TestsChanged       Verification = "tests_changed" // the suite passes only with the changed tests
	Unverified         Verification = "unverified"    // the suite could not run
)

// Succeeded reports whether the outcome is a success without the user's leave.
func (v Verification) Succeeded() bool {
	return !slices.Contains([]Verification{VerificationFailed, FailedBefore, TestsChanged, Unverified}, v)
}

// Receipt is what a turn really did, whatever the model said. It precedes the
// [TurnEnded]. A check that the user asks for between turns has one too.
type Receipt struct {
	Verification Verification `json:"verification"`
	// Verifier is the suite's command, and Source is where that came from. Under
	// [NotNeeded] it is a check of the model's that failed, if one did.
	Verifier string `json:"verifier,omitempty"`
	Source   string `json:"source,omitempty"`
	// Reason says why the suite could not run and what would help, or qualifies a pass.
	Reason       string   `json:"reason,omitempty"`
	ChangedFiles []string `json:"changed_files,omitempty"`
	// LostFiles are the paths that were destroyed with no copy.
	LostFiles []string `json:"lost_files,omitempty"`
	// ChangedTests are the tests and runner settings without whose changes the suite fails.
	ChangedTests []string `json:"changed_tests,omitempty"`
	// Waived says that the check is off, so unchecked work is no failure for now.
	Waived bool `json:"waived,omitempty"`
	// Accepted says that the user takes this outcome as a success.
	Accepted bool `json:"accepted,omitempty"`
}

// Empty reports whether nothing changed and nothing was checked, as in a chat.
func (r Receipt) Empty() bool {
	return len(r.ChangedFiles)+len(r.LostFiles) == 0 && (r.Verification == "" || r.Verification == NotNeeded)
}

// Unchecked reports whether work stands that needed a passing check and has none.
func (r Receipt) Unchecked() bool { return !r.Verification.Succeeded() && !r.Waived && !r.Accepted }

// String returns the receipt as one line for a person.
func (r Receipt) String() string {
	var parts []string
	if len(r.ChangedFiles) > 0 {
		parts = append(parts, "Changed "+nameSome(r.ChangedFiles, 3))
	}
	if len(r.LostFiles) > 0 {
		parts = append(parts, "No undo for "+nameSome(r.LostFiles, 3))
	}
	if len(parts) == 0 {
		parts = []string{"No files changed"}
	}
	return strings.ReplaceAll(strings.Join(append(parts, r.Verdict()), " · "), "\n", " ")
}

// Verdict returns the part of the receipt that says how the check went.
func (r Receipt) Verdict() string {
	var verdict string
	switch r.Verification {
	case VerificationPassed:
		verdict = r.Verifier + " passed"
	case VerificationFailed:
		verdict = r.Verifier + " failed"
	case FailedBefore:
		verdict = r.Verifier + " failed, as it did before the changes"
	case TestsChanged:
		verdict = r.Verifier + " does not pass without the changes to " + nameSome(r.ChangedTests, 10)
	case Unverified:
		verdict = "unverified"
		if r.Verifier != "" {
			verdict += ": run " + r.Verifier
		}
	case NoVerifier:
		verdict = "not checked: this project shows no sign of tests"
	default:
		verdict = "no check needed"
		if r.Verifier != "" {
			verdict += ", but " + r.Verifier + " failed"
		}
	}
	if r.Source != "" {
		verdict += " (" + r.Source + ")"
	}
	if r.Reason != "" {
		verdict += " · " + r.Reason
	}
	return verdict
}

// nameSome lists the first few names, and counts the rest.
func nameSome(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
