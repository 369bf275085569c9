package cli

import (
	"encoding/json"
	"io"
	"iter"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

func (p *program) sessionsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List, export or delete this workspace's sessions",
		Long:  "List the sessions of this workspace and of its repository's other worktrees, the newest first.\nWherever an ID is wanted, a unique prefix or the session's name will do.",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return p.listSessions(asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as a JSON array")
	var format string
	export := &cobra.Command{
		Use:   "export ID",
		Short: "Print a session as Markdown or JSON",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return p.exportSession(args[0], format) },
	}
	export.Flags().StringVar(&format, "format", "markdown", "print this `FORMAT`: markdown, atif or open-responses")
	cmd.AddCommand(export, &cobra.Command{
		Use:   "delete ID",
		Short: "Delete a session, with its spools, snapshots, plans and typed lines",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return p.deleteSession(args[0]) },
	})
	return cmd
}

func (p *program) listSessions(asJSON bool) error {
	setup, err := p.load()
	if err != nil {
		return err
	}
	archive := unstable.ArchiveOf(setup)
	list, err := archive.ListRepository()
	switch {
	case err != nil:
		return err
	case asJSON:
		return json.NewEncoder(p.out).Encode(list)
	case len(list) == 0:
		printf(p.stderr, "This workspace has no saved session.\n")
		return nil
	}
	return table(p.out, func(w io.Writer) {
		printf(w, "ID\tUPDATED\tTURNS\tTITLE\n")
		for _, s := range list {
			title := s.Label()
			if where := archive.Elsewhere(s); where != "" {
				title += " (" + where + ")"
			}
			printf(w, "%s\t%s\t%d\t%s\n", s.ID, s.Updated.Local().Format("2006-01-02 15:04"), s.Turns, title)
		}
	})
}

func (p *program) exportSession(name, format string) error {
	render, known := map[string]func(iter.Seq[event.Entry]) string{
		"markdown":       unstable.Markdown,
		"atif":           func(log iter.Seq[event.Entry]) string { return indented(unstable.ATIF(log, p.Version)) },
		"open-responses": func(log iter.Seq[event.Entry]) string { return indented(unstable.OpenResponses(log)) },
	}[format]
	if !known {
		return usagef("--format %q: use markdown, atif or open-responses", format)
	}
	setup, err := p.load()
	if err != nil {
		return err
	}
	var text string
	if err := unstable.ArchiveOf(setup).Holding(name).Read(name, func(entries iter.Seq[event.Entry]) { text = render(entries) }); err != nil {
		return err
	}
	_, err = io.WriteString(p.out, unstable.Printable(text))
	return err
}

// indented returns an export as JSON.
func indented[T any](export T) string {
	data, _ := json.MarshalIndent(export, "", "  ") // what was read from JSON encodes
	return string(data) + "\n"
}

func (p *program) deleteSession(name string) error {
	setup, err := p.load()
	if err != nil {
		return err
	}
	id, err := unstable.ArchiveOf(setup).Holding(name).Delete(name)
	if err == nil {
		printf(p.out, "Deleted session %s.\n", id)
	}
	return err
}
