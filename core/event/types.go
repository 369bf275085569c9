package event

// stored lists the records that reach the file.
var stored = []decoder{
	as[SessionStarted](), as[SessionNamed](), as[SegmentStarted](), as[Bridged](), as[SessionEnded](),
	as[TurnStarted](), as[TurnEnded](),
	as[UserMessage](), as[MessageQueued](), as[MessageWithdrawn](), as[SettingsReloaded](), as[ApprovalsWithdrawn](), as[Notice](), as[Note](),
	as[TokenBudget](), as[AttemptFailed](), as[ReasoningDropped](), as[Reply](), as[Spent](),
	as[ApprovalRequested](), as[ApprovalResolved](), as[CallAdmitted](), as[CallFinished](),
	as[ToolsStopped](), as[Refusals](), as[HandoffWritten](), as[QuestionAsked](), as[QuestionAnswered](),
	as[AgentChanged](), as[PlanProposed](), as[PlanResolved](), as[ContextReset](), as[TrackerUpdated](),
	as[FilesChanged](), as[Verifying](), as[VerificationSet](), as[VerifierRequired](), as[Receipt](),
	as[Rewound](), as[SnapshotStarted](), as[FilesRestored](),
	as[CompactionRequested](), as[Compacting](), as[Compacted](), as[CompactionFailed](), as[WindowLearnt](),
	as[JobStarted](), as[JobEnded](), as[JobSeen](),
	as[Custom](),
}

// These names are part of the stored format and never change.

// Type implements [Record].
func (SessionStarted) Type() string { return "session_started" }

// Type implements [Record].
func (SessionNamed) Type() string { return "session_named" }

// Type implements [Record].
func (SegmentStarted) Type() string { return "segment_started" }

// Type implements [Record].
func (SessionEnded) Type() string { return "session_ended" }

// Type implements [Record].
func (TurnStarted) Type() string { return "turn_started" }

// Type implements [Record].
func (TurnEnded) Type() string { return "turn_ended" }

// Type implements [Record].
func (UserMessage) Type() string { return "user_message" }

// Type implements [Record].
func (MessageQueued) Type() string { return "message_queued" }

// Type implements [Record].
func (Notice) Type() string { return "notice" }

// Type implements [Record].
func (Note) Type() string { return "note" }

// Type implements [Record].
func (TokenBudget) Type() string { return "token_budget_breakdown" }

// Type implements [Record].
func (AttemptFailed) Type() string { return "attempt_failed" }

// Type implements [Record].
func (ReasoningDropped) Type() string { return "reasoning_dropped" }

// Type implements [Record].
func (Reply) Type() string { return "reply" }

// Type implements [Record].
func (Spent) Type() string { return "spent" }

// Type implements [Record].
func (Delta) Type() string { return "delta" }

// Type implements [Record].
func (ApprovalRequested) Type() string { return "approval_requested" }

// Type implements [Record].
func (ApprovalResolved) Type() string { return "approval_resolved" }

// Type implements [Record].
func (CallAdmitted) Type() string { return "call_admitted" }

// Type implements [Record].
func (CallProgress) Type() string { return "call_progress" }

// Type implements [Record].
func (CallFinished) Type() string { return "call_finished" }

// Type implements [Record].
func (ToolsStopped) Type() string { return "tools_stopped" }

// Type implements [Record].
func (QuestionAsked) Type() string { return "question_asked" }

// Type implements [Record].
func (QuestionAnswered) Type() string { return "question_answered" }

// Type implements [Record].
func (AgentChanged) Type() string { return "agent_changed" }

// Type implements [Record].
func (PlanProposed) Type() string { return "plan_proposed" }

// Type implements [Record].
func (PlanResolved) Type() string { return "plan_resolved" }

// Type implements [Record].
func (ContextReset) Type() string { return "context_reset" }

// Type implements [Record].
func (TrackerUpdated) Type() string { return "tracker_updated" }

// Type implements [Record].
func (FilesChanged) Type() string { return "files_changed" }

// Type implements [Record].
func (Verifying) Type() string { return "verifying" }

// Type implements [Record].
func (VerificationSet) Type() string { return "verification_set" }

// Type implements [Record].
func (VerifierRequired) Type() string { return "verifier_required" }

// Type implements [Record].
func (Receipt) Type() string { return "receipt" }

// Type implements [Record].
func (HandoffWritten) Type() string { return "handoff_written" }

// Type implements [Record].
func (Refusals) Type() string { return "refusals" }

// Type implements [Record].
func (MessageWithdrawn) Type() string { return "message_withdrawn" }

// Type implements [Record].
func (SettingsReloaded) Type() string { return "settings_reloaded" }

// Type implements [Record].
func (ApprovalsWithdrawn) Type() string { return "approvals_withdrawn" }

// Type implements [Record].
func (EditorChanged) Type() string { return "editor_changed" }

// Type implements [Record].
func (SnapshotStarted) Type() string { return "snapshot_started" }

// Type implements [Record].
func (FilesRestored) Type() string { return "files_restored" }

// Type implements [Record].
func (Rewound) Type() string { return "rewound" }

// Type implements [Record].
func (CompactionRequested) Type() string { return "compaction_requested" }

// Type implements [Record].
func (Compacting) Type() string { return "compacting" }

// Type implements [Record].
func (Compacted) Type() string { return "compacted" }

// Type implements [Record].
func (CompactionFailed) Type() string { return "compaction_failed" }

// Type implements [Record].
func (WindowLearnt) Type() string { return "window_learnt" }

// Type implements [Record].
func (JobStarted) Type() string { return "job_started" }

// Type implements [Record].
func (JobEnded) Type() string { return "job_ended" }

// Type implements [Record].
func (JobSeen) Type() string { return "job_seen" }

// Type implements [Record].
func (Bridged) Type() string { return "bridged" }

// Type implements [Record].
func (Custom) Type() string { return "custom" }
