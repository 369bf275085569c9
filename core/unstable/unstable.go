// Package unstable is what vtcode's own terminal session and command line need beyond
// the library. Anything in it may change in any release.
package unstable

import (
	"context"
	"io"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/mcp"
	"github.com/vtcode-go/vtcode/core/internal/feature/review"
	"github.com/vtcode-go/vtcode/core/internal/front/acp"
	"github.com/vtcode-go/vtcode/core/internal/front/exec"
	reviewfront "github.com/vtcode-go/vtcode/core/internal/front/review"
	"github.com/vtcode-go/vtcode/core/internal/front/webmcp"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// The front ends other than the terminal session.
type (
	// Output says where and how [Exec] and [Review] print.
	Output = exec.Output
	// A ReviewTarget chooses the changes to review.
	ReviewTarget = review.Target
	// ACPConfig configures [ServeACP].
	ACPConfig = acp.Config
	// PageOptions configure [ServePages].
	PageOptions = webmcp.Options
	// An OriginsError says that [PageOptions] name a malformed origin, or none.
	OriginsError = webmcp.OriginsError
)

// Exec gives a session one prompt, after [Session.Expand], prints what happens, and closes it.
func Exec(ctx context.Context, s *Session, prompt core.Prompt, out Output) (event.SessionEnded, error) {
	if mcp.NamesPrompt(ctx, s.Host(), prompt.Text) {
		return exec.Run(ctx, s.Session, core.Typed(prompt), out)
	}
	return exec.Run(ctx, s.Session, s.Expand(prompt), out)
}

// Review has a session review changes, prints as [Exec] does, and closes it.
func Review(ctx context.Context, s *Session, target ReviewTarget, out Output) (event.SessionEnded, error) {
	return reviewfront.Run(ctx, s.Session, target, out)
}

// ServeACP serves sessions to an editor over the Agent Client Protocol.
func ServeACP(ctx context.Context, in io.Reader, out io.Writer, c ACPConfig) error {
	return acp.Serve(ctx, in, out, c)
}

// ServePages serves a workspace to paired web pages, with no session.
func ServePages(ctx context.Context, o PageOptions) error { return webmcp.Serve(ctx, o) }

// Printable returns text that cannot command a terminal.
func Printable(text string) string { return plain.Text(text) }
