package core

import (
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/aside"
	"github.com/vtcode-go/vtcode/core/internal/feature/attach"
	"github.com/vtcode-go/vtcode/core/internal/feature/attempts"
	"github.com/vtcode-go/vtcode/core/internal/feature/bridges"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/feature/commands"
	"github.com/vtcode-go/vtcode/core/internal/feature/compact"
	"github.com/vtcode-go/vtcode/core/internal/feature/eventlog"
	"github.com/vtcode-go/vtcode/core/internal/feature/facts"
	"github.com/vtcode-go/vtcode/core/internal/feature/fallback"
	"github.com/vtcode-go/vtcode/core/internal/feature/filetools"
	"github.com/vtcode-go/vtcode/core/internal/feature/guard"
	"github.com/vtcode-go/vtcode/core/internal/feature/handoff"
	"github.com/vtcode-go/vtcode/core/internal/feature/help"
	"github.com/vtcode-go/vtcode/core/internal/feature/hooks"
	"github.com/vtcode-go/vtcode/core/internal/feature/instructions"
	"github.com/vtcode-go/vtcode/core/internal/feature/inventory"
	"github.com/vtcode-go/vtcode/core/internal/feature/jobs"
	"github.com/vtcode-go/vtcode/core/internal/feature/langserver"
	"github.com/vtcode-go/vtcode/core/internal/feature/longoutput"
	"github.com/vtcode-go/vtcode/core/internal/feature/mcp"
	"github.com/vtcode-go/vtcode/core/internal/feature/memory"
	"github.com/vtcode-go/vtcode/core/internal/feature/models"
	"github.com/vtcode-go/vtcode/core/internal/feature/network"
	"github.com/vtcode-go/vtcode/core/internal/feature/outputschema"
	"github.com/vtcode-go/vtcode/core/internal/feature/permissions"
	"github.com/vtcode-go/vtcode/core/internal/feature/plan"
	"github.com/vtcode-go/vtcode/core/internal/feature/probe"
	"github.com/vtcode-go/vtcode/core/internal/feature/program"
	"github.com/vtcode-go/vtcode/core/internal/feature/questions"
	"github.com/vtcode-go/vtcode/core/internal/feature/review"
	"github.com/vtcode-go/vtcode/core/internal/feature/rewind"
	"github.com/vtcode-go/vtcode/core/internal/feature/secrets"
	"github.com/vtcode-go/vtcode/core/internal/feature/sessions"
	"github.com/vtcode-go/vtcode/core/internal/feature/settings"
	"github.com/vtcode-go/vtcode/core/internal/feature/skills"
	"github.com/vtcode-go/vtcode/core/internal/feature/subagents"
	"github.com/vtcode-go/vtcode/core/internal/feature/todo"
	"github.com/vtcode-go/vtcode/core/internal/feature/verify"
	"github.com/vtcode-go/vtcode/core/internal/feature/web"
	"github.com/vtcode-go/vtcode/core/internal/feature/webmcp"
	"github.com/vtcode-go/vtcode/core/internal/feature/websearch"
)

const (
	full     = feature.Full
	subagent = feature.Subagent
	answer   = feature.AnswerOnly
)

// features lists all that a session can do, from the outside in, with the kinds of
// session that have each. Package feature says what the order decides.
var features = []feature.Entry{
	{Build: outputschema.Feature, In: full},     // before hooks, so that a stop hook hears only of an answer that fits
	{Build: hooks.Feature, In: full | subagent}, // nothing else sees a message that a hook refuses
	{Build: plan.Feature, In: full | subagent},  // before guard, so that its account of a turn's end stands
	{Build: guard.Feature, In: full | subagent | answer},
	{Build: memory.Feature, In: full | subagent},
	{Build: review.Feature, In: full | subagent},
	{Build: compact.Feature, In: full | subagent},
	{Build: facts.Feature, In: full},
	{Build: instructions.Feature, In: full | subagent},
	{Build: skills.Feature, In: full | subagent},
	{Build: rewind.Feature, In: full},
	{Build: webmcp.Feature, In: full},
	{Build: attach.Feature, In: full},
	{Build: inventory.Feature, In: full},
	{Build: aside.Feature, In: full},
	{Build: help.Feature, In: full | answer},
	{Build: sessions.Feature, In: full},
	{Build: jobs.Feature, In: full},
	{Build: mcp.Feature, In: full | subagent},
	{Build: program.Feature, In: full | subagent | answer},
	{Build: subagents.Feature, In: full},
	{Build: web.Feature, In: full | subagent},
	{Build: websearch.Feature, In: full},
	{Build: attempts.Feature, In: full},
	{Build: questions.Feature, In: full},
	{Build: handoff.Feature, In: full},
	{Build: todo.Feature, In: full},
	{Build: probe.Feature, In: full | subagent},
	{Build: verify.Feature, In: full | subagent}, // after all that may change files as a turn ends
	{Build: langserver.Feature, In: full},
	{Build: changes.Feature, In: full | subagent},
	{Build: longoutput.Feature, In: full | subagent},
	{Build: bridges.Feature, In: full | subagent | answer},
	{Build: filetools.Feature, In: full | subagent},
	{Build: commands.Feature, In: full | subagent},
	{Build: permissions.Feature, In: full | subagent},
	{Build: network.Feature, In: full | subagent},
	{Build: secrets.Feature, In: full | subagent | answer}, // innermost, so that no other feature sees a secret in a result
	{Build: fallback.Feature, In: full | subagent | answer},
	{Build: eventlog.Feature, In: full | answer},
	{Build: settings.Feature, In: full | answer},
	{Build: models.Feature, In: full | answer},
}
